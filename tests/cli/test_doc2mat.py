from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from textclust.cli.corpora import convert_documents
from textclust.corpora.cluto import read_cluto
from textclust.errors import InputError

DOCUMENTS = "id-1 The ponies ran; 747s, ox.\nid-2\nid-3 Pony £ pony\n"


@pytest.fixture(autouse=True)
def input_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("docs").write_bytes(DOCUMENTS.encode())
    Path("stop").write_bytes(b"\xef\xbb\xbfRan\r\nponies\r\n")


def run_command(arguments):
    app = typer.Typer()
    app.command()(convert_documents)
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def test_writes_matrix_and_sidecar_files():
    output = run_command("-nlskip=1 -tokfile docs out.mat")
    assert Path("out.mat").read_text() == "3 3 4\n1 1 2 1 3 1\n\n2 2\n"
    assert Path("out.mat.clabel").read_text() == "747\nponi\nran\n"
    assert Path("out.mat.rlabel").read_text() == "id-1\nid-2\nid-3\n"
    assert Path("out.mat.tokens").read_text() == "poni ran 747\n\nponi poni\n"
    assert "empty rows: 2" in output


@pytest.mark.parametrize(
    ("flags", "terms"),
    [
        ("-nostem", "747s ponies pony ran"),
        ("-nostop", "747 poni ran the"),
        ("-skipnumeric", "poni ran"),
        ("-minwlen=4", "747 poni"),
        ("-minwlen 2", "747 id ox poni ran"),
        ("-mystoplist=stop", "747 poni"),
        ("--nostop --mystoplist stop", "747 poni the"),
    ],
)
def test_flags(flags, terms):
    run_command(f"{flags} docs out.mat")
    assert read_cluto("out.mat").terms == terms.split()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_files_saved_on_windows(encoding):
    Path("saved").write_bytes(DOCUMENTS.replace("\n", "\r\n").rstrip().encode(encoding))
    run_command("-nlskip=1 docs clean.mat")
    run_command("-nlskip=1 saved saved.mat")
    for kind in ("mat", "mat.clabel", "mat.rlabel"):
        assert Path(f"saved.{kind}").read_bytes() == Path(f"clean.{kind}").read_bytes()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\n", "no documents"),
        (b"caf\xe9 cat", "names that are not UTF-8"),
        (b"cat\rdog\r", "carriage returns"),
        ("cat".encode("utf-16"), "not UTF-8"),
    ],
)
def test_unreadable_documents(content, message):
    Path("docs").write_bytes(content)
    with pytest.raises(InputError, match=message):
        run_command("-nlskip=1 docs out.mat")
    assert not Path("out.mat").exists()


@pytest.mark.parametrize(
    "arguments", ["docs ./docs", "-mystoplist=stop docs stop", "x.clabel x", "stop docs", "docs .", "docs y"]
)
def test_conflicting_output_path_modifies_no_file(arguments):
    Path("x.clabel").write_text("cats\n")
    Path("y.rclass").write_text("too few classes\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises(InputError):
        run_command(arguments)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_rerun_keeps_existing_class_file():
    Path("out.mat.rclass").write_text("a\nb\na\n")
    run_command("docs out.mat")
    run_command("-skipnumeric docs out.mat")
    corpus = read_cluto("out.mat")
    assert (corpus.terms, list(corpus.labels)) == (["poni", "ran"], ["a", "b", "a"])


def test_composed_and_decomposed_accents_give_the_same_term():
    Path("docs").write_bytes("caf\u00e9 cafe\u0301\n".encode())
    run_command("-nostem docs out.mat")
    assert read_cluto("out.mat").terms == ["caf"]


def test_stop_list_entries_are_split_at_punctuation():
    Path("docs").write_text("It isn't a well-known cat\n")
    Path("stop").write_text("isn't\nwell-known,dog\n")
    run_command("-nostop -mystoplist=stop docs out.mat")
    assert read_cluto("out.mat").terms == ["cat"]
