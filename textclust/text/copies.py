"""Find copies: documents with the same terms and the same values."""

import itertools

import numpy as np
from scipy import sparse


def drop_copies(matrix: sparse.csr_array, enabled: bool = True) -> tuple[sparse.csr_array, np.ndarray]:
    """Return the distinct rows of a canonical CSR matrix in order, and each row's index among them."""
    if not enabled:
        return matrix, np.arange(matrix.shape[0])
    index_by_row: dict[bytes, int] = {}
    rows = (
        matrix.indices[start:end].tobytes() + matrix.data[start:end].tobytes()
        for start, end in itertools.pairwise(matrix.indptr.tolist())
    )
    indices = np.array([index_by_row.setdefault(row, len(index_by_row)) for row in rows])
    has_copies = len(index_by_row) < len(indices)
    return matrix[np.unique(indices, return_index=True)[1]] if has_copies else matrix, indices
