"""The prototype-based indices, which use Euclidean distances to and between cluster centroids.

WGSS and BGSS are the sums of squares within and between the k clusters of n documents.
"""

import numpy as np
from scipy import sparse

from textclust.algorithms.jit import kernel
from textclust.algorithms.kernels.csr import CsrArrays, drop_unused_columns, get_csr_arrays
from textclust.measures.distances import center_dense_columns, compute_squared_distance, compute_squared_norms


class ColumnStatistics:
    """The columns of a matrix, with the statistics that all its partitions share."""

    def __init__(self, matrix: sparse.csr_array) -> None:
        # Centering empties the constant columns, so they are dropped too.
        points = drop_unused_columns(center_dense_columns(matrix))
        columns, (n, n_terms) = points.tocsc(), points.shape
        self.columns, self.squared_norms = get_csr_arrays(columns), compute_squared_norms(points)
        self.means = np.bincount(points.indices, points.data, n_terms) / n
        squared_deviations = np.square(points.data - self.means[points.indices])
        zero_deviations = (n - np.diff(columns.indptr)) * np.square(self.means)
        self.term_tss = np.bincount(points.indices, squared_deviations, n_terms) + zero_deviations
        self.total_distance = CentroidStatistics(self, np.zeros(n, np.int32)).to_own_centroid.sum()


class CentroidStatistics:
    """The distances of one partition's documents to its centroids, and of its centroids to each other."""

    def __init__(self, columns: ColumnStatistics, labels: np.ndarray) -> None:
        self.columns, self.labels, self.sizes = columns, labels, np.bincount(labels)
        distances = _compute_distances(columns.columns, columns.squared_norms, columns.means, labels)
        self.to_centroids, self.between_centroids, self.term_bgss = distances
        self.to_own_centroid = self.to_centroids[np.arange(len(labels)), labels]
        self.scatter = np.bincount(labels, self.to_own_centroid) / self.sizes

    def compute_indices(self, separation: float) -> dict[str, float]:
        """`separation` is the minimum distance between documents in different clusters."""
        (n, k), labels, scatter = self.to_centroids.shape, self.labels, self.scatter
        wgss, max_between = np.square(self.to_own_centroid).sum(), self.between_centroids.max()
        # The minima and ratios below range over the other clusters only.
        between = self.between_centroids + np.diag(np.full(k, np.inf))
        self.to_centroids[np.arange(n), labels] = np.inf
        distance_ratios = self.to_own_centroid / self.to_centroids.min(axis=1)
        return {
            # Calinski-Harabasz: (BGSS / (k - 1)) / (WGSS / (n - k)).
            "CH": self.term_bgss.sum() / (k - 1) / (wgss / (n - k)),
            # Davies-Bouldin: mean_i max_j (s_i + s_j) / d(c_i, c_j), where s_i is the mean distance to c_i.
            "DB": ((scatter[:, None] + scatter) / between).max(axis=1).mean(),
            # PBM: (sum d(x, mean) max d(c_i, c_j) / (k sum d(x, own centroid)))².
            "PBM": np.square(self.columns.total_distance * max_between / (k * self.to_own_centroid.sum())),
            # Ratkowsky-Lance: sqrt(mean over terms of (BGSS / total sum of squares) / k).
            "RL": np.sqrt((self.term_bgss / self.columns.term_tss).sum() / len(self.term_bgss) / k),
            # Ray-Turi: (WGSS / n) / min d(c_i, c_j)².
            "RT": wgss / n / np.square(between.min()),
            # Wemmert-Gancarski: sum_i max(0, n_i - sum d(x, c_i) / d(x, nearest other centroid)) / n.
            "WG": np.maximum(0, self.sizes - np.bincount(labels, distance_ratios)).sum() / n,
            # Xie-Beni: (WGSS / n) / separation².
            "XB": wgss / n / np.square(separation),
        }


@kernel
def _compute_distances(
    columns: CsrArrays, squared_norms: np.ndarray, means: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the distances to centroids (n x k) and between them, and each term's BGSS, term by term."""
    (indptr, documents, values), sizes = columns, np.bincount(labels)
    n, k = len(labels), len(sizes)
    # Padding rows to a multiple of the SIMD width makes the additions much faster.
    width = (k + 3) // 4 * 4
    dots, centroids, term_bgss = np.zeros((n, width)), np.zeros(width), np.zeros(len(means))
    for term in range(len(means)):
        centroids[:] = 0
        for entry in range(indptr[term], indptr[term + 1]):
            centroids[labels[documents[entry]]] += values[entry]
        for c in range(k):
            centroids[c] /= sizes[c]
            term_bgss[term] += sizes[c] * (centroids[c] - means[term]) ** 2
        for entry in range(indptr[term], indptr[term + 1]):
            i, value = documents[entry], values[entry]
            for c in range(width):
                dots[i, c] += value * centroids[c]
    # The dot product of two centroids is the mean of one's dot products with the other's documents.
    gram, to_centroids, between_centroids = np.zeros((k, k)), np.empty((n, k)), np.empty((k, k))
    for i in range(n):
        for c in range(k):
            gram[labels[i], c] += dots[i, c] / sizes[labels[i]]
    for c in range(k):
        for i in range(n):
            to_centroids[i, c] = np.sqrt(compute_squared_distance(squared_norms[i], gram[c, c], dots[i, c]))
        for d in range(k):
            dot = (gram[c, d] + gram[d, c]) / 2
            between_centroids[c, d] = np.sqrt(compute_squared_distance(gram[c, c], gram[d, d], dot))
    return to_centroids, between_centroids, term_bgss
