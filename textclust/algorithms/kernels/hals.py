"""The factor updates of NMF by hierarchical alternating least squares (HALS)."""

import numpy as np

from textclust.algorithms.jit import inner_kernel, kernel
from textclust.algorithms.kernels.csr import CsrArrays
from textclust.algorithms.kernels.simd import combine_rows

_BLOCK_SIZE = 64


@kernel
def compute_gram(factor: np.ndarray, k: int) -> np.ndarray:
    """Return `factor.T @ factor`. BLAS would add in an order that depends on the machine."""
    gram = np.zeros((k, k))
    row_indices, column = np.arange(_BLOCK_SIZE).astype(np.uint32), np.empty(_BLOCK_SIZE, np.float32)
    sums = np.empty(factor.shape[1], np.float32)
    for start in range(0, len(factor), _BLOCK_SIZE):
        block = factor[start : start + _BLOCK_SIZE]
        for c in range(k):
            for i in range(len(block)):
                column[i] = block[i, c]
            combine_rows(sums, block, row_indices[: len(block)], column, 0, len(sums))
            for other in range(k):
                gram[c, other] += sums[other]
    return gram


@kernel
def update_factor(factor: np.ndarray, rows: CsrArrays, fixed_factor: np.ndarray, gram: np.ndarray) -> float:
    """Optimise each column of `factor` in turn. Return the sum of `factor * (rows @ fixed_factor)`."""
    k, width = len(gram), factor.shape[1]
    gram32, columns = gram.astype(np.float32), np.arange(k).astype(np.uint32)
    # Transpose each block of rows, so that the column update vectorizes across rows.
    values, targets = np.zeros((k, _BLOCK_SIZE), np.float32), np.zeros((k, _BLOCK_SIZE), np.float32)
    scratch, cross_terms = np.empty(max(width, _BLOCK_SIZE), np.float32), np.zeros(_BLOCK_SIZE)
    for start in range(0, len(factor), _BLOCK_SIZE):
        block = factor[start : start + _BLOCK_SIZE]
        for i in range(len(block)):
            first, last = rows.starts[start + i], rows.starts[start + i + 1]
            combine_rows(scratch, fixed_factor, rows.columns[first:last], rows.values[first:last], 0, width)
            for c in range(k):
                values[c, i], targets[c, i] = block[i, c], scratch[c]
        for c in range(k):
            if gram32[c, c] > 0:
                combine_rows(scratch, values, columns, gram32[c], 0, _BLOCK_SIZE)
                _update_column(values[c, : len(block)], targets[c], scratch, gram32[c, c], cross_terms)
        for i in range(len(block)):
            for c in range(k):
                block[i, c] = values[c, i]
    return cross_terms.sum()


@inner_kernel
def _update_column(
    values: np.ndarray, targets: np.ndarray, fitted: np.ndarray, diagonal: float, cross_terms: np.ndarray
) -> None:
    for i in range(len(values)):
        value = values[i] + (targets[i] - fitted[i]) / diagonal
        # Flush tiny values to 0, because arithmetic on subnormal numbers is very slow.
        values[i] = value if value > np.float32(1e-15) else np.float32(0)
        cross_terms[i] += values[i] * targets[i]
