"""The memory available to this process."""

import contextlib
import functools
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import Path

import psutil

from textclust.errors import TooLargeError

_CGROUP_ROOT, _CGROUP_MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
_context_limit: ContextVar[int | None] = ContextVar("memory_limit", default=None)


def get_available_bytes() -> int:
    """Return the free memory, within the limits of the process's cgroups and any active `limit_memory`."""
    limits = [psutil.virtual_memory().available]
    for path in _list_cgroup_limit_files():
        # The file is absent without a memory controller, and contains "max" if there is no limit.
        with contextlib.suppress(OSError, ValueError):
            limits.append(int(path.read_text()) - psutil.Process().memory_info().rss)
    if (context_limit := _context_limit.get()) is not None:
        limits.append(context_limit)
    return min(limits)


@functools.cache
def _list_cgroup_limit_files() -> list[Path]:
    """Return the limit files of the process's own cgroup and its ancestors; none outside Linux."""
    paths = []
    for line in _CGROUP_MEMBERSHIP.read_text().splitlines() if _CGROUP_MEMBERSHIP.exists() else []:
        _, controllers, name = line.split(":", 2)
        for group in (Path(name.lstrip("/")), *Path(name.lstrip("/")).parents):
            if not controllers:  # Version 2.
                paths.append(_CGROUP_ROOT / group / "memory.max")
            elif "memory" in controllers.split(","):
                paths.append(_CGROUP_ROOT / "memory" / group / "memory.limit_in_bytes")
    return paths


@contextlib.contextmanager
def limit_memory(byte_count: int) -> Iterator[None]:
    """Cap `get_available_bytes` at `byte_count`, such as one worker's share of the machine."""
    token = _context_limit.set(byte_count)
    try:
        yield
    finally:
        _context_limit.reset(token)


def require_memory(byte_count: float, operation: str, advice: str) -> None:
    """Raise `TooLargeError` if `operation` needs more than the available memory."""
    if byte_count > (available := get_available_bytes()):
        sizes = f"{byte_count / 1e9:.3g} GB of memory and {available / 1e9:.3g} GB is free"
        raise TooLargeError(f"{operation} needs {sizes}; {advice}")
