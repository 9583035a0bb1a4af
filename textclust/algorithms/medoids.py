"""Partitioning around medoids (Kaufman and Rousseeuw, 1990)."""

from collections.abc import Sequence

import numpy as np

from textclust.algorithms.document_matrix import DocumentMatrix, SweepResults
from textclust.algorithms.kernels.swaps import NO_DISTANCE, add_medoid, swap_medoids
from textclust.algorithms.pairwise import fill_symmetric_matrix
from textclust.algorithms.threads import map_in_threads

# In float32, 2 - 2 cos is a multiple of the reciprocal of this.
_SCALE = 2**23


def cluster_pam(vectors: DocumentMatrix, ks: Sequence[int], seed: int) -> SweepResults:
    """Minimise the sum of squared distances, 2 - 2 cos, to k medoids: BUILD, then FasterPAM's swaps."""
    blocks = vectors.iter_cosine_blocks()
    scaled_blocks = ((start, (2 - 2 * block.astype(np.float32)) * _SCALE) for start, block in blocks)
    distances = fill_symmetric_matrix(len(vectors), scaled_blocks, np.int32)
    np.fill_diagonal(distances, 0)
    # BUILD is greedy, so its medoids for a smaller k are a prefix of those for a larger k.
    initial_medoids = build_medoids(distances, max(ks))

    def improve_medoids(k: int) -> tuple[np.ndarray, float]:
        medoids = initial_medoids[:k].copy()
        labels = swap_medoids(distances, medoids)
        labels[medoids] = np.arange(k)
        return labels, float(distances[medoids[labels], np.arange(len(labels))].sum(dtype=np.int64) / _SCALE)

    yield from map_in_threads(improve_medoids, ks, distances.size * len(ks))


def build_medoids(distances: np.ndarray, k: int) -> np.ndarray:
    """Add, k times, the medoid that most lowers the summed distance to the nearest medoid."""
    nearest = np.full(len(distances), NO_DISTANCE, dtype=distances.dtype)
    costs = distances.sum(axis=1, dtype=np.float64)
    medoids = np.empty(k, dtype=np.int64)
    for index in range(k):
        medoids[index] = costs.argmin()
        costs[medoids[index]] = np.inf
        add_medoid(distances, medoids[index], nearest, costs)
    return medoids
