import pytest

import textclust as tc
from textclust.folders import get_data_directory


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's own downloads and scores."""
    monkeypatch.setenv("TEXTCLUST_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="session")
def real_corpus():
    """Load one of the papers' corpora from TEXTCLUST_DATA, or skip the test."""
    directory = get_data_directory()

    def load(name):
        if directory is None or not (directory / f"{name}.mat").exists():
            pytest.skip(f"corpus {name} is missing: set TEXTCLUST_DATA to a directory that holds {name}.mat")
        return tc.load_corpus(name)

    return load
