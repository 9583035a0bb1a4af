"""A small notebook that uses every feature that a chapter may use."""

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

PROSE = """# Demo

Twice $k_1$ is {glue:text}`twice`, say {cite:t}`whissell2011`. Go to [the front](../../book/index.md).
"""
CODE = """import os, sys, warnings
from myst_nb import glue
from textclust.validation import validate_integer
from textclust.publishing.parameters import check_parameters
from textclust.report.style import show, subplots

check_parameters()
glue("twice", 2 * validate_integer(k1, "k1"), display=False)
warnings.warn("demo " + "warning")
print(repr(corpus), os.path.exists(corpus))
figure, axes = subplots()
axes.plot([0, 1], [0, float(os.environ.get("DEMO_HEIGHT", 1))])
show(figure, 'A "rising" line')
object()
"""


def write_demo_notebook(path, code=CODE):
    defaults = new_code_cell('k1 = 20\ncorpus = "tr41"', metadata={"tags": ["parameters"]})
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=[new_markdown_cell(PROSE), defaults, new_code_cell(code)]), path)


def snapshot_directory(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}
