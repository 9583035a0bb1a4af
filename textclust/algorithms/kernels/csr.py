"""CSR arrays with the fixed dtypes that the kernels are compiled for."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from textclust.algorithms.jit import inner_kernel


class CsrArrays(NamedTuple):
    """Row i has `values[starts[i] : starts[i + 1]]` in the matching `columns`."""

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray


def get_csr_arrays(matrix: sparse.sparray) -> CsrArrays:
    """Return a CSR matrix's rows, or a CSC matrix's columns. Unsigned indices skip numba's sign check."""
    columns = matrix.indices.astype(np.int32, copy=False).view(np.uint32)
    return CsrArrays(matrix.indptr.astype(np.uint64), columns, matrix.data)


def drop_unused_columns(matrix: sparse.csr_array) -> sparse.csr_array:
    """Return `matrix` without the columns that have no stored entry."""
    used = np.zeros(matrix.shape[1], dtype=bool)
    used[matrix.indices] = True
    if used.all():
        return matrix
    position = np.cumsum(used, dtype=matrix.indices.dtype) - 1
    shape = (matrix.shape[0], position[-1] + 1)
    return sparse.csr_array((matrix.data, position.take(matrix.indices), matrix.indptr), shape=shape)


@inner_kernel
def add_scaled(out: np.ndarray, indices: np.ndarray, values: np.ndarray, weight: float, offset: int) -> None:
    """Add `weight * values` to `out[indices - offset]`."""
    # A load can have to wait for the address of an earlier store, so four loads precede their stores.
    for group in range(len(indices) // 4):
        i = np.uint64(4 * group)
        j, k, m = i + np.uint64(1), i + np.uint64(2), i + np.uint64(3)
        a, b, c, d = indices[i] - offset, indices[j] - offset, indices[k] - offset, indices[m] - offset
        out[a], out[b], out[c], out[d] = (
            out[a] + weight * values[i],
            out[b] + weight * values[j],
            out[c] + weight * values[k],
            out[d] + weight * values[m],
        )
    for position in range(len(indices) // 4 * 4, len(indices)):
        out[indices[position] - offset] += weight * values[position]
