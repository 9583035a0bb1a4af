import json
import subprocess
import sys

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from tests.publishing.samples import write_demo_notebook
from textclust.errors import InputError
from textclust.publishing.execution import execute, execute_in_place, read_notebook


def test_outputs_are_reproducible_and_nbval_detects_changed_plot_data(source_directory, monkeypatch):
    first, second = source_directory / "notebooks" / "part" / "demo.ipynb", source_directory / "again.ipynb"
    write_demo_notebook(second)
    execute_in_place({"first": first, "second": second})
    assert first.read_bytes() == second.read_bytes()

    nbval = [
        sys.executable,
        "-m",
        "pytest",
        "--nbval",
        "--nbval-current-env",
        str(source_directory / "notebooks"),
    ]
    assert subprocess.run(nbval, capture_output=True).returncode == 0
    monkeypatch.setenv("DEMO_HEIGHT", "1.002")
    assert b"Cell outputs differ" in subprocess.run(nbval, capture_output=True).stdout


def test_check_parameters_rejects_an_unknown_parameter(source_directory):
    notebook = read_notebook(source_directory / "notebooks" / "part" / "demo.ipynb")
    with pytest.raises(InputError, match=r"unknown parameter 'k2'; choose from k1, corpus$"):
        execute(notebook, "demo", source_directory, {"k2": 5})


def test_a_failed_notebook_is_unchanged_and_another_python3_kernel_is_ignored(tmp_path, monkeypatch):
    kernel = tmp_path / "kernels" / "python3" / "kernel.json"
    kernel.parent.mkdir(parents=True)
    kernel.write_text(json.dumps({"argv": ["no-such-python"], "display_name": "x", "language": "python"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    path = tmp_path / "bad.ipynb"
    write_demo_notebook(path, "1 / 0")
    before = path.read_bytes()
    with pytest.raises(InputError, match="bad, cell 2: ZeroDivisionError"):
        execute_in_place({"bad": path})
    assert path.read_bytes() == before


def test_a_subclass_of_input_error_is_reported_without_a_traceback(tmp_path, capsys):
    code = "from textclust.errors import InputError\nclass Custom(InputError): pass\nraise Custom('bad k')"
    with pytest.raises(InputError, match=r"^demo: bad k$"):
        execute(new_notebook(cells=[new_code_cell(code)]), "demo", tmp_path)
    assert "Traceback" not in capsys.readouterr().err


@pytest.mark.parametrize("content", [b"", b"<html>", b"[]", b"{}", b"\xff\xfe"])
def test_a_file_that_is_not_a_notebook_is_rejected(tmp_path, content):
    (tmp_path / "x.ipynb").write_bytes(content)
    with pytest.raises(InputError, match="not a Jupyter notebook"):
        read_notebook(tmp_path / "x.ipynb")
