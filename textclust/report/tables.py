"""Tables for notebook pages: untruncated, escaped, and identical on every run."""

from collections.abc import Hashable, Mapping
from html import escape

import pandas as pd
from IPython.display import HTML, display
from pandas.io.formats.style import Styler

#: One format string for all numeric columns, or one per column.
Formats = str | Mapping[Hashable, str]


def create_styler(table: pd.DataFrame, formats: Formats = "{:z.3f}", caption: str = "") -> Styler:
    """Return a Styler that escapes the cells, the labels and the caption."""
    if isinstance(formats, str):
        formats = dict.fromkeys(table.select_dtypes("number"), formats)
    # The default uuid is random, which nbval would report as a change.
    styler = Styler(table, uuid="book", cell_ids=False).format(dict(formats), na_rep="–", escape="html")
    styler = styler.format_index(escape="html", axis=0).format_index(escape="html", axis=1)
    return styler.set_caption(escape(caption)) if caption else styler


def show_table(table: pd.DataFrame, formats: Formats = "{:z.3f}", caption: str = "") -> None:
    """Display all of `table`. `formats` is one format string for all numbers, or one per column."""
    display(HTML(create_styler(table, formats, caption).to_html(exclude_styles=True)))


def show_comparison(
    comparison: pd.DataFrame, number_format: str, large_difference: float, caption: str
) -> None:
    """Display `compare_with_published`'s result, shading each difference by its sign and size.

    The three shades start at a quarter, a half and the whole of `large_difference`.
    """
    classes = pd.DataFrame("", comparison.index, comparison.columns)
    formats = dict.fromkeys(comparison.select_dtypes("number"), number_format)
    for column in comparison:
        if column[1] == "diff":
            classes[column] = (comparison[column] / large_difference).map(_get_shade_class)
            formats[column] = number_format.replace("{:", "{:+")
        elif column[1] == "paper":
            classes[column] = "published"
    key = f"diff is ours minus the paper's: blue if at least {large_difference / 4:g} above, orange if below."
    styler = create_styler(comparison, formats, f"{caption}. {key}").set_td_classes(classes)
    display(HTML(styler.set_table_attributes('class="comparison"').to_html()))


def _get_shade_class(relative_difference: float) -> str:
    """Return one of the classes that book.css colours."""
    level = sum(abs(relative_difference) >= threshold for threshold in (0.25, 0.5, 1))
    return f"{'above' if relative_difference > 0 else 'below'}-{level}" if level else ""
