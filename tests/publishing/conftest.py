import shutil

import pytest

from tests.publishing.samples import write_demo_notebook
from textclust.publishing.build import write_toc
from textclust.publishing.source_files import get_source_directory


@pytest.fixture
def source_directory(tmp_path, monkeypatch):
    """Create a book with the project's configuration and one notebook, and enter an empty directory."""
    directory, project_directory = tmp_path / "sources", get_source_directory()
    for name in ("book/_static", "book/_ext"):
        shutil.copytree(project_directory / name, directory / name)
    for name in ("_config.yml", "book/references.bib", "book/bibliography.md", "notebooks/conftest.py"):
        (directory / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(project_directory / name, directory / name)
    (directory / "book" / "index.md").write_text("# Front\n")
    write_demo_notebook(directory / "notebooks" / "part" / "demo.ipynb")
    write_toc(directory, ["book/index", "notebooks/part/demo", "book/bibliography"])
    (tmp_path / "user").mkdir()
    monkeypatch.chdir(tmp_path / "user")
    return directory
