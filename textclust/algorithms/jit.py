"""numba's options and its on-disk cache."""

import contextlib
import functools
import hashlib
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import event
from numba.extending import overload_method, register_jitable

from textclust.folders import cache_folder

_ALGORITHMS_DIRECTORY = Path(__file__).parent
# fastmath stays off, because a change in the last digit can change a label.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
# `_nrt=False` removes reference counting, which would dominate the run time of small functions.
_INNER_OPTIONS = {"_nrt": False, "forceinline": True, **_OPTIONS}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile `function` on its first call, and cache the machine code on disk if that is writable."""
    config: Any = numba.config
    user_directory = config.CACHE_DIR
    config.CACHE_DIR = _get_cache_directory(user_directory, Path(function.__code__.co_filename).parent)
    try:
        return numba.njit(cache=bool(config.CACHE_DIR), nogil=True, **_OPTIONS)(function)
    finally:
        config.CACHE_DIR = user_directory


def inner_kernel(function: Callable[..., Any]) -> Any:
    """Inline `function` into kernels, where it cannot allocate arrays. Python calls it uncompiled."""
    return register_jitable(**_INNER_OPTIONS)(function)


def register_method(name: str, get_implementation: Callable[..., Any]) -> None:
    """Let kernels call the method `name` of a named tuple, compiled like an inner kernel."""
    options: dict[str, Any] = {"jit_options": _INNER_OPTIONS, "strict": False}
    overload_method(numba.types.BaseNamedTuple, name, **options)(get_implementation)


@functools.cache
def _get_cache_directory(user_directory: str, source_directory: Path) -> str:
    """Return the first writable cache directory, or "" if there is none."""
    # numba checks only a kernel's own file, so the path holds a digest of every file that it may call.
    paths = sorted({*source_directory.glob("*.py"), *_ALGORITHMS_DIRECTORY.rglob("*.py")})
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in paths))
    roots = [Path(user_directory)] if user_directory else []
    for root in (*roots, platformdirs.user_cache_path("textclust") / "kernels", cache_folder() / "kernels"):
        with contextlib.suppress(OSError):
            (directory := root / digest.hexdigest()[:16]).mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=directory).close()
            return str(directory)
    return ""


class _CompilationNotice(event.Listener):
    is_printed = False

    def on_start(self, event: Any) -> None:
        if not self.is_printed and event.data["dispatcher"].py_func.__module__.startswith("textclust."):
            self.is_printed = True
            print("textclust: compiling for this machine; later runs skip this step", file=sys.stderr)

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _CompilationNotice())
