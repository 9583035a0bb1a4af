import html
import re

import pytest
from markdown_it import MarkdownIt

from textclust.report.formatting import escape_markdown, format_list, format_parameter


@pytest.mark.parametrize("text", ["<script>x</script>", "*a* _b_ `c`", "[a](b) {ref}`c`", "a &amp; b | c"])
def test_escaped_text_renders_as_itself(text):
    (content,) = re.findall(r"^<p>([^<]*)</p>$", MarkdownIt().render(escape_markdown(text)))
    assert html.unescape(content) == text


def test_lists_and_ranges_are_formatted_as_they_are_typed():
    assert [format_list("abc"), format_list("a"), format_list("")] == ["a, b and c", "a", "none"]
    assert [
        format_parameter(range(2, 31)),
        format_parameter([1.2, 2.0]),
        format_parameter(["re0", "wap"]),
    ] == ["2..30", "1.2, 2", "re0, wap"]
