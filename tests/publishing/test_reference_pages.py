import html
import re
from pathlib import Path

from textclust.cli.main import app
from textclust.publishing.build import build_book


def test_generated_sections_reflect_the_code(source_directory):
    placeholders = "\n\n".join(
        f"% generated: {name}" for name in ("commands", "parameters", "versions", "provenance")
    )
    (source_directory / "book" / "index.md").write_text(f"# Front\n\n## Reference\n\n{placeholders}\n")
    page = build_book(source_directory, Path("site")).read_text(encoding="utf-8")
    for command in app.registered_commands:
        assert f"textclust {command.name} [OPTIONS]" in page
    assert "--fresh" in page
    assert "–only" not in page
    assert 'corpus = "tr41"' in html.unescape(re.sub("<.*?>", "", page))
    assert 'href="../notebooks/part/demo.html"' in page
    assert "<p>papermill</p>" in page
    assert "<p>pytest</p>" not in page
    assert "878 × 7,454" in page
