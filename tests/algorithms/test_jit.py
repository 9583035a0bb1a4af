import os
import subprocess
import sys

import pytest

from textclust.algorithms import jit


@pytest.mark.parametrize("kernel_directory", ["algorithms/kernels", "measures"])
@pytest.mark.parametrize("edited", ["algorithms/criteria.py", "algorithms/kernels/simd.py", "{}/sibling.py"])
def test_editing_a_callee_changes_the_cache_directory(tmp_path, monkeypatch, kernel_directory, edited):
    path = tmp_path / edited.format(kernel_directory)
    path.parent.mkdir(parents=True)
    monkeypatch.setattr(jit, "_ALGORITHMS_DIRECTORY", tmp_path / "algorithms")
    cache_directories = []
    for source in ("x = 1", "x = 1", "x = 2"):
        path.write_text(source)
        cache_directories.append(
            jit._get_cache_directory.__wrapped__(str(tmp_path / "cache"), tmp_path / kernel_directory)
        )
    assert cache_directories[0] == cache_directories[1] != cache_directories[2]


@pytest.mark.parametrize("has_cache", [True, False])
def test_kernels_compile_without_a_writable_home(tmp_path, has_cache):
    # No directory can be made below a file, even by root.
    (blocked := tmp_path / "file").touch()
    cache = tmp_path / "cache" if has_cache else blocked
    variables = {"HOME": blocked, "XDG_CACHE_HOME": blocked, "NUMBA_CACHE_DIR": "", "TEXTCLUST_CACHE": cache}
    code = """
import numpy as np
from textclust.algorithms.kernels.merges import cut_tree
print(cut_tree(np.array([[0, 1], [2, 3]]), 2).tolist(), cut_tree.stats.cache_path)
"""
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    output = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert output.startswith(f"[0, 0, 1] {cache if has_cache else None}")
