"""Pairwise distances between documents, computed in blocks of rows."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from textclust.algorithms.jit import inner_kernel, kernel
from textclust.algorithms.pairwise import iter_upper_blocks
from textclust.weighting import scale_to_unit_rows

METRICS = ("euclidean", "cosine")

#: Values that differ by less than this fraction of their magnitude count as equal.
RELATIVE_TOLERANCE = 1e-12


def iter_distance_blocks(matrix: sparse.csr_array, metric: str) -> Iterator[tuple[int, np.ndarray]]:
    """Yield `start` and the distances from a block of rows at `start` to all rows from `start` on."""
    is_cosine = metric == "cosine"
    points = scale_to_unit_rows(matrix.copy()) if is_cosine else center_dense_columns(matrix)
    squared_norms = np.ones(points.shape[0]) if is_cosine else compute_squared_norms(points)
    for start, block in iter_upper_blocks(points):
        _convert_to_distances(block, squared_norms[start:], is_cosine)
        yield start, block


def center_dense_columns(matrix: sparse.csr_array) -> sparse.csr_array:
    """Subtract the median from columns with no zeros. This keeps all distances and avoids cancellation."""
    is_dense = np.bincount(matrix.indices, minlength=matrix.shape[1]) == matrix.shape[0]
    if not is_dense.any():
        return matrix
    centered, in_dense_column = matrix.copy(), is_dense[matrix.indices]
    columns = matrix.data[in_dense_column].reshape(matrix.shape[0], -1)
    centered.data[in_dense_column] = (columns - np.sort(columns, axis=0)[len(columns) // 2]).ravel()
    centered.eliminate_zeros()
    return centered


def compute_squared_norms(matrix: sparse.csr_array) -> np.ndarray:
    """Return each row's squared norm. Unit rows get exactly 1, so that pairs with no shared term tie."""
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    squared_norms = np.bincount(rows, np.square(matrix.data), matrix.shape[0]).astype(np.float64)
    squared_norms[np.abs(squared_norms - 1) < RELATIVE_TOLERANCE / 2] = 1
    return squared_norms


@inner_kernel
def compute_squared_distance(x_squared: float, y_squared: float, dot_product: float) -> float:
    """Return |x - y|² from |x|², |y|² and x · y, or 0 if it is within rounding error of 0."""
    norm_sum = x_squared + y_squared
    squared_distance = norm_sum - 2 * dot_product
    return squared_distance if squared_distance > RELATIVE_TOLERANCE * norm_sum else 0.0


@kernel
def _convert_to_distances(block: np.ndarray, squared_norms: np.ndarray, is_cosine: bool) -> None:
    for i in range(len(block)):
        row, squared_norm = block[i], squared_norms[i]
        for j in range(len(row)):
            squared_distance = compute_squared_distance(squared_norm, squared_norms[j], row[j])
            row[j] = squared_distance / 2 if is_cosine else np.sqrt(squared_distance)
        row[i] = 0
