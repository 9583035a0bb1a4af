"""Eigendecomposition, principal component analysis, and k-means on the components."""

from collections.abc import Sequence

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, eigsh

from textclust.algorithms.document_matrix import DocumentMatrix, SweepResults
from textclust.algorithms.kernels.dense_lloyd import DenseBackend
from textclust.algorithms.kmeans import compute_inertia, run_lloyd
from textclust.algorithms.pairwise import compute_similarity_matrix
from textclust.algorithms.random_stream import RandomStream

# Up to this size a dense solver is faster than Lanczos's iteration.
_MAX_DENSE_SIZE = 400


def cluster_pca_kmeans(
    vectors: DocumentMatrix, ks: Sequence[int], seed: int, components: int, restarts: int, iterations: int
) -> SweepResults:
    """Run k-means, with `restarts` and `iterations`, on the first `components` principal components."""
    backend = get_pca_backend(vectors, components)
    for k in ks:
        labels, statistics = run_lloyd(backend, k, RandomStream(seed, k), restarts, iterations)
        yield labels, compute_inertia(backend, statistics)


def get_pca_backend(vectors: DocumentMatrix, components: int) -> DenseBackend:
    """Return the cached principal components, in fixed point."""
    return vectors.get_or_compute(
        ("pca", components), lambda: DenseBackend(compute_principal_components(vectors.rows, components))
    )


def compute_principal_components(rows: sparse.csr_array, count: int) -> np.ndarray:
    """Return n x `count` coordinates from the centred Gram matrix, without making `rows` dense."""
    n, count = rows.shape[0], min(count, *rows.shape)
    if uses_dense_solver(n, count):
        gram = _centre_columns(_centre_columns(compute_similarity_matrix(rows)).T)
    else:
        transposed = rows.T
        gram = LinearOperator(
            (n, n), lambda x: _centre_columns(rows @ (transposed @ _centre_columns(x))), dtype=float
        )
    eigenvalues, eigenvectors = compute_leading_eigenpairs(gram, count)
    return eigenvectors * np.sqrt(np.maximum(eigenvalues, 0))


def _centre_columns(values: np.ndarray) -> np.ndarray:
    return values - values.mean(axis=0)


def uses_dense_solver(n: int, count: int) -> bool:
    """Return whether `count` eigenpairs of an n x n matrix are computed by the dense solver."""
    return n <= max(_MAX_DENSE_SIZE, 4 * count)


def compute_leading_eigenpairs(
    matrix: np.ndarray | sparse.sparray | LinearOperator, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return at most `count` largest eigenvalues in descending order, and their eigenvectors as columns."""
    n = matrix.shape[0]
    if uses_dense_solver(n, count):
        dense = matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
        values, vectors = linalg.eigh(dense, subset_by_index=(max(0, n - count), n - 1))
        if len(values) < min(n, count):  # LAPACK can omit tied eigenvalues from a partial spectrum.
            values, vectors = linalg.eigh(dense)
    else:
        values, vectors = eigsh(matrix, count, which="LA", v0=RandomStream(0).uniform(n) - 0.5, tol=1e-12)
    order = np.argsort(-values, kind="stable")[:count]
    return values[order], vectors[:, order]
