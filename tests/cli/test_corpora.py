import typer
from typer.testing import CliRunner

from textclust.cli.corpora import list_corpora
from textclust.corpora import download
from textclust.corpora.datasets import CORPORA, find_corpus_directory


def run_command(*arguments):
    app = typer.Typer()
    app.command()(list_corpora)
    return CliRunner().invoke(app, arguments)


def test_lists_every_corpus_and_downloads_none(monkeypatch):
    monkeypatch.delenv("TEXTCLUST_DATA", raising=False)
    monkeypatch.delattr(download, "download_files")
    rows = {line.split()[0]: line.split()[1:5] for line in run_command().output.splitlines()[1:]}
    assert list(rows) == list(CORPORA)
    assert rows["tr41"] == ["878", "7,454", "10", "no"]
    assert rows["bbc"][-1] == "yes"


def test_fetch_prints_the_corpus_directory():
    assert run_command("--fetch", "BBC").output == f"bbc is in {find_corpus_directory('bbc')}\n"


def test_names_are_validated_before_any_download():
    result = run_command("--fetch", "bbc", "--fetch", "tr51")
    assert "unknown corpus 'tr51'" in str(result.exception)
    assert result.output == ""
