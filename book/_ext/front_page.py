"""The front page's verdicts, read from the outputs of the chapters."""

from collections.abc import Iterator
from pathlib import Path

import nbformat
import pandas as pd
import yaml

from textclust.published.comparison import FAILS, HOLDS, HOLDS_IN_PART, UNTESTABLE
from textclust.publishing.chapters import read_verdicts
from textclust.publishing.source_files import get_source_directory
from textclust.report.formatting import format_list
from textclust.report.verdicts import format_verdict_table

#: The authors of each paper, by the directory of its chapters.
AUTHORS = {"whissell": "Whissell and Clarke", "balbi": "Balbi, Misuraca and Spano"}
BASE_URL = "../notebooks/"
PLURALS = {HOLDS: "hold", HOLDS_IN_PART: "hold in part", FAILS: "do not hold", UNTESTABLE: UNTESTABLE}


def render_headline_verdicts(source_directory: Path) -> Iterator[str]:
    for paper, authors in AUTHORS.items():
        verdicts = load_verdicts(source_directory, paper)
        yield format_verdict_table(verdicts[verdicts["is_headline"]], BASE_URL, authors)


def render_all_verdicts(source_directory: Path) -> Iterator[str]:
    for paper, authors in AUTHORS.items():
        verdicts = load_verdicts(source_directory, paper)
        counts = verdicts["verdict"].value_counts().reindex(list(PLURALS)).dropna().astype(int)
        summary = format_list(
            f"{n} {verdict if n == 1 else PLURALS[verdict]}" for verdict, n in counts.items()
        )
        yield f"```{{dropdown}} {authors}: of {len(verdicts)} claims, {summary}"
        yield format_verdict_table(verdicts, BASE_URL)
        yield "```"


def load_verdicts(source_directory: Path, paper: str) -> pd.DataFrame:
    """Return a paper's verdicts, in the order of the complete contents, which a partial build replaces."""
    contents = yaml.safe_load((get_source_directory() / "_toc.yml").read_text(encoding="utf-8"))
    tables = []
    for page in (Path(chapter["file"]) for part in contents["parts"] for chapter in part["chapters"]):
        if page.parent.name == paper:
            cells = nbformat.read(source_directory / page.with_suffix(".ipynb"), as_version=4).cells
            metadata = (output.get("metadata", {}) for cell in cells for output in cell.get("outputs", ()))
            tables.append(read_verdicts(f"{paper}/{page.name}", metadata))
    return pd.concat([table for table in tables if len(table)], ignore_index=True)
