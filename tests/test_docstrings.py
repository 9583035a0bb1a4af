"""Every example in a docstring runs, and every public name is on the API page."""

import doctest
import importlib
import re

import pytest

import textclust
from textclust.publishing.source_files import PACKAGE_DIRECTORY, find_files, get_source_directory

MODULES_WITH_EXAMPLES = [
    f"textclust.{name.replace('/', '.')}"
    for name, path in find_files(PACKAGE_DIRECTORY, "**/*.py").items()
    if re.search(r"^ *>>> ", path.read_text(encoding="utf-8"), re.MULTILINE)
]


@pytest.mark.parametrize("module", MODULES_WITH_EXAMPLES)
def test_examples_give_what_they_show(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    failed, attempted = doctest.testmod(importlib.import_module(module), verbose=False, optionflags=flags)
    assert (failed, attempted > 0) == (0, True)


def test_the_api_page_lists_every_public_name():
    page = (get_source_directory() / "book" / "api.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^\.\. (?:auto\w+|data):: (\w+)(?:\(\))?$", page, re.MULTILINE)) == set(
        textclust.__all__
    )
