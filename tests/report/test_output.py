import os
from pathlib import Path

import pytest

from tests.publishing.samples import snapshot_directory
from textclust.errors import InputError
from textclust.report.output import (
    MANIFEST_FILENAME,
    read_manifest,
    validate_output_directory,
    write_files,
)

# In the format of the first release: a book, and two `cluster` runs, of which the second was interrupted.
# The digests are those of "1", "2" and "3".
RELEASED_MANIFEST = """{"version": 1, "builds": {
"book": {"index.html": "6b86b273ff34fce19d6b804eff5a3f5747ada4eaa22f1d49c01e52ddb7875b4b"},
"cluster": {
    "clusters.csv": "d4735e3a265e16eee03f59718b9b5d03019c07d8b6c51f90da3a666eec13ab35",
    "report.html": "d4735e3a265e16eee03f59718b9b5d03019c07d8b6c51f90da3a666eec13ab35"},
"cluster-4e07408562be": {
    "clusters.csv": "4e07408562bedb8b60ce05c1decfe3ad16b72230967de01f640b7e4729b49fce",
    "report.html": "4e07408562bedb8b60ce05c1decfe3ad16b72230967de01f640b7e4729b49fce"}}}"""


def write_build(directory, build="book", **texts):
    """Write `texts` as one build, and return the text of each file in `directory`, except the manifest."""
    write_files({filename: text.encode() for filename, text in texts.items()}, directory, build)
    return {path.name: path.read_text() for path in directory.iterdir() if path.name != MANIFEST_FILENAME}


def test_only_unmodified_files_of_the_build_are_replaced_or_deleted(tmp_path):
    write_build(tmp_path, page="1", stale="1", edited="1", shared="1")
    write_build(tmp_path, "run", other="1", shared="1")
    (tmp_path / "edited").write_text("user")
    (tmp_path / "notes").write_text("user")
    expected = {"page": "2", "edited": "user", "notes": "user", "other": "1", "shared": "1"}
    assert write_build(tmp_path, page="2") == expected


@pytest.mark.parametrize("filename", ["page", "new", MANIFEST_FILENAME])
def test_a_conflicting_file_prevents_every_write(tmp_path, filename):
    write_build(tmp_path, page="1", second="1")
    (tmp_path / filename).write_text("user")
    before = snapshot_directory(tmp_path)
    with pytest.raises(InputError, match=filename):
        write_build(tmp_path, page="2", second="2", new="2")
    assert snapshot_directory(tmp_path) == before


def test_an_unlisted_file_with_the_new_content_is_no_conflict(tmp_path):
    (tmp_path / "page").write_text("1")
    assert write_build(tmp_path, page="1", second="1") == {"page": "1", "second": "1"}


@pytest.mark.parametrize("failing_call", range(3))
@pytest.mark.parametrize(("owner", "function_name"), [(Path, "write_bytes"), (os, "replace")])
def test_the_next_run_recovers_from_a_failed_write(tmp_path, monkeypatch, owner, function_name, failing_call):
    write_build(tmp_path, first="1", second="1")
    before = snapshot_directory(tmp_path)
    original, call_indices = getattr(owner, function_name), iter(range(10))

    def fail_once(*arguments):
        if next(call_indices) == failing_call:
            raise OSError("No space left on device")
        return original(*arguments)

    monkeypatch.setattr(owner, function_name, fail_once)
    with pytest.raises(OSError, match="No space"):
        write_build(tmp_path, first="2", second="2")
    monkeypatch.undo()
    assert snapshot_directory(tmp_path).keys() == before.keys()
    if function_name == "write_bytes":
        assert snapshot_directory(tmp_path) == before
    assert write_build(tmp_path, first="3", second="3") == {"first": "3", "second": "3"}
    assert list(read_manifest(tmp_path)) == ["book"]


def test_a_released_manifest_with_an_interrupted_run_is_read(tmp_path):
    texts = {MANIFEST_FILENAME: RELEASED_MANIFEST, "index.html": "1", "clusters.csv": "3", "report.html": "2"}
    for filename, text in texts.items():
        (tmp_path / filename).write_text(text)
    validate_output_directory(tmp_path, ["index.html", "clusters.csv", "report.html"])

    results = {"clusters.csv": "4", "report.html": "4"}
    assert write_build(tmp_path, "cluster", **results) == {**results, "index.html": "1"}
    assert list(read_manifest(tmp_path)) == ["book", "cluster"]
    assert write_build(tmp_path, "book", page="5") == {**results, "page": "5"}
