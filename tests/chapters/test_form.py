"""The rules that make every chapter literate."""

import ast
import re

import nbformat
import pytest

from tests.chapters.harness import ROOT

CHAPTERS = [
    path for part in ("whissell", "balbi", "beyond") for path in (ROOT / "notebooks" / part).glob("*.ipynb")
]
for_each_chapter = pytest.mark.parametrize(
    "path", sorted(CHAPTERS), ids=lambda path: f"{path.parent.name}/{path.stem}"
)


def read_code_cells(path):
    return [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]


@for_each_chapter
def test_every_cell_is_visible_and_executed(path):
    cells = read_code_cells(path)
    assert {tag for cell in cells for tag in cell.metadata.get("tags", [])} == {"parameters"}
    assert all(cell.execution_count for cell in cells)


@for_each_chapter
def test_every_imported_name_is_documented(path):
    source = "\n".join(cell.source for cell in read_code_cells(path))
    imports = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.ImportFrom)]
    names = {
        alias.name for node in imports if node.module.split(".")[0] == "textclust" for alias in node.names
    }
    names.update(re.findall(r"\b(?:tc|experiments|validity|cross_validation|recipe)\.([a-zA-Z_]\w+)", source))
    pages = [(ROOT / "book" / name).read_text(encoding="utf-8") for name in ("api.md", "chapter-api.md")]
    assert names - set(re.findall(r"\w+", " ".join(pages))) == set()
