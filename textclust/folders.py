"""The data and cache directories, and atomic file writes."""

import contextlib
import os
import uuid
from collections.abc import Iterator
from pathlib import Path

import platformdirs

PACKAGE_DIRECTORY = Path(__file__).resolve().parent


def get_data_directory() -> Path | None:
    """Return the user's directory of corpora, `TEXTCLUST_DATA`, which may be read-only."""
    directory = os.environ.get("TEXTCLUST_DATA")
    return Path(directory).expanduser().absolute() if directory else None


def cache_folder() -> Path:
    """Return the directory for downloads and computed scores: `TEXTCLUST_CACHE`, or the user's cache."""
    directory = os.environ.get("TEXTCLUST_CACHE")
    return Path(directory).expanduser().absolute() if directory else platformdirs.user_cache_path("textclust")


@contextlib.contextmanager
def stage_file(path: Path) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` atomically if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        yield temporary_path
        os.replace(temporary_path, path)
    finally:
        with contextlib.suppress(OSError):
            temporary_path.unlink()


def write_atomically(path: Path, text: str) -> None:
    """Write `text` as UTF-8, so that no reader sees a partial file."""
    with stage_file(path) as temporary_path:
        temporary_path.write_bytes(text.encode())
