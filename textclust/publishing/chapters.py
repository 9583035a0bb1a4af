"""Execute a chapter in this process, and collect its verdicts."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import nbformat
import pandas as pd
from IPython.utils.capture import capture_output

from textclust.publishing.source_files import find_notebook, get_source_directory
from textclust.validation import validate_choice


class ChapterRun(NamedTuple):
    variables: dict[str, Any]  # Such as the chapter's tables.
    outputs: list[Any]  # Each has `data` and `metadata`.
    verdicts: pd.DataFrame  # A row per claim.


def run_chapter(name: str, **parameters: object) -> ChapterRun:
    """In IPython, execute the chapter `name`, such as "whissell/idf", without displaying its outputs."""
    variables: dict[str, Any] = {}
    with capture_output(stderr=False) as captured:
        for cell in nbformat.read(find_notebook(name, get_source_directory())[1], as_version=4).cells:
            if cell.cell_type == "code":
                exec(compile(cell.source, f"{name}, {cell.id}", "exec"), variables)
            if "parameters" in cell.metadata.get("tags", []):
                names = sorted(variables.keys() - {"__builtins__"})
                variables |= {validate_choice(key, names, "parameter"): parameters[key] for key in parameters}
    verdicts = read_verdicts(name, (output.metadata for output in captured.outputs))
    return ChapterRun(variables, captured.outputs, verdicts)


def read_verdicts(chapter: str, output_metadata: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """Return the verdicts that `show_verdict` left in the metadata of a chapter's outputs."""
    rows = [{"chapter": chapter, **output["verdict"]} for output in output_metadata if "verdict" in output]
    return pd.DataFrame(rows, columns=["chapter", "claim", "verdict", "reason", "is_headline"])
