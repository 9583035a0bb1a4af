import subprocess
import sys
import warnings

import pytest

from textclust.cli import main as cli
from textclust.errors import InputError


@pytest.mark.parametrize(
    ("error", "expected_code"),
    [
        (InputError("bad\nvalue"), "textclust: error: bad value"),
        (PermissionError(13, "Permission denied", "out"), "textclust: error: out: Permission denied"),
        (MemoryError(), "textclust: error: out of memory."),
        (KeyboardInterrupt(), 130),
    ],
)
def test_an_error_exits_with_a_one_line_message(monkeypatch, error, expected_code):
    def raise_error(**options):
        raise error

    monkeypatch.setattr(cli, "app", raise_error)
    with pytest.raises(SystemExit) as exit_info:
        cli.main()
    assert exit_info.value.code == expected_code


def test_a_warning_is_one_line(monkeypatch, capsys):
    monkeypatch.setattr(cli, "app", lambda **options: warnings.warn("two\nlines", stacklevel=1))
    cli.main()
    assert capsys.readouterr().err == "textclust: warning: two lines\n"


def test_help_imports_no_slow_library():
    command = [sys.executable, "-X", "importtime", "-m", "textclust", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "pandas", "numba", "sphinx", "matplotlib", "rich.console"}
    assert "Rerun one notebook" in result.stdout
