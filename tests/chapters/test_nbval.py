"""nbval fails when the data or the code behind a chapter changes."""

import os
import re
import shutil
import subprocess
import sys

import nbformat
import pytest

from tests.chapters.harness import ROOT, write_corpus
from textclust.publishing.execution import execute, read_notebook


@pytest.fixture
def clone(tmp_path):
    shutil.copytree(ROOT / "textclust", tmp_path / "textclust", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "notebooks" / "conftest.py", tmp_path)
    return tmp_path


def run_nbval(directory):
    command = [sys.executable, "-m", "pytest", "-qx", "--nbval", "--nbval-current-env", "chapter.ipynb"]
    environment = {**os.environ, "PYTHONPATH": str(directory)}
    return subprocess.run(command, cwd=directory, env=environment, capture_output=True, text=True).stdout


def replace_once(path, pattern, replacement):
    text, count = re.subn(pattern, replacement, path.read_text(encoding="utf-8"), count=1)
    assert count == 1
    path.write_text(text, encoding="utf-8")


def increment_last_digit(match):
    return f"{match[1]}{(int(match[2]) + 1) % 10}"


@pytest.mark.parametrize(
    ("chapter", "path", "pattern", "replacement"),
    [
        ("idf", "study/recorded/clustering/re0.csv", r"(,tf,,,PAM,,7,)[\d.]+", r"\g<1>0.9"),
        # Only the figure shows r = 15.
        ("neighbours", "study/recorded/neighbours/re0.csv", r"(,tf,,,15,\d+\.\d)(\d)", increment_last_digit),
        ("bm25", "weighting.py", r"normalization = fitted.k1", "normalization = 0.5 * fitted.k1"),
    ],
    ids=["a recorded score", "the data of a figure", "a weighting's formula"],
)
def test_nbval_fails_after_a_change_to(clone, chapter, path, pattern, replacement):
    notebook = read_notebook(ROOT / "notebooks" / "whissell" / f"{chapter}.ipynb")
    if path == "weighting.py":
        # A new formula has no recorded scores, so the run must be small.
        parameters = {"corpora": write_corpus(clone, "own"), "algorithms": "UPGMA", "ks": "2..9"}
        notebook = execute(notebook, chapter, clone, parameters)
    nbformat.write(notebook, clone / "chapter.ipynb")
    assert re.search(r"^\d+ passed", run_nbval(clone), re.MULTILINE)
    replace_once(clone / "textclust" / path, pattern, replacement)
    assert "Cell outputs differ" in run_nbval(clone)
