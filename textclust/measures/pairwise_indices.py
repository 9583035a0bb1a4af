"""Indices that need one pass over the pairwise distances, and store none of them.

An accumulator reads the blocks of `iter_distance_blocks` once for all `partitions`, an array with a row
of labels from 0 for each. N_W and N_B count the pairs within and between clusters, and N_T = N_W + N_B.
"""

import math
from collections.abc import Iterator

import numpy as np

from textclust.algorithms.jit import kernel


class DunnAccumulator:
    """Each partition's minimum distance between clusters, and maximum distance within a cluster."""

    def __init__(self, partitions: np.ndarray) -> None:
        self._labels = np.ascontiguousarray(partitions.T)
        self.separation, self.diameter = np.full(len(partitions), np.inf), np.zeros(len(partitions))

    def add_block(self, start: int, block: np.ndarray) -> None:
        _update_extremes(block, self._labels[start:], self.separation, self.diameter)

    def compute_dunn(self) -> np.ndarray:
        """Dunn (D), or with the cosine distance BMS: separation / diameter."""
        return self.separation / self.diameter


class DistanceSums:
    """One partition's `sums`: for each cluster and document, the sum of the distances between them."""

    def __init__(self, labels: np.ndarray, sums: np.ndarray, sum_of_squares: float) -> None:
        self.labels, self.sums, self.sum_of_squares = labels, sums, sum_of_squares
        self.n_within, self.n_between = count_pairs(labels)
        self.total_sum, self.within_sum = sums.sum() / 2, sums[labels, np.arange(len(labels))].sum() / 2

    def compute_indices(self) -> dict[str, float]:
        n_pairs, mean_within = self.n_within + self.n_between, self.within_sum / self.n_within
        mean_between = (self.total_sum - self.within_sum) / self.n_between
        mean_square = self.sum_of_squares / n_pairs
        variance = mean_square - np.square(self.total_sum / n_pairs)
        pair_scale = math.sqrt(self.n_within * self.n_between)
        deviation = np.sqrt(variance) if variance > 1e-12 * mean_square else np.nan
        return {
            # McClain-Rao: mean distance within clusters / mean distance between clusters.
            "MCR": mean_within / mean_between,
            # Point biserial: (mean between - mean within) sqrt(N_W N_B) / N_T / standard deviation.
            "PB": (mean_between - mean_within) * pair_scale / n_pairs / deviation,
            # Silhouette: the mean over documents of (b - a) / max(a, b), which is 0 for a singleton.
            "S": self.compute_silhouette_widths().mean(),
        }

    def compute_silhouette_widths(self) -> np.ndarray:
        """a is a document's mean distance to the rest of its cluster; b, to the nearest other cluster."""
        labels = self.labels
        sizes, own_cluster = np.bincount(labels), (labels, np.arange(len(labels)))
        a = self.sums[own_cluster] / np.maximum(sizes[labels] - 1, 1)
        mean_distances = self.sums / sizes[:, None]
        mean_distances[own_cluster] = np.inf
        b = mean_distances.min(axis=0)
        return np.divide(b - a, np.maximum(a, b), out=np.zeros(len(a)), where=(sizes[labels] > 1) & (a != b))


class DistanceSumAccumulator:
    """The sum of each document's distances to each cluster of each partition."""

    def __init__(self, partitions: np.ndarray) -> None:
        self._partitions, self._sum_of_squares = partitions, 0.0
        self._offsets = np.concatenate([[0], np.cumsum(partitions.max(axis=1) + 1)])
        self._sums = np.zeros((self._offsets[-1], partitions.shape[1]))

    def add_block(self, start: int, block: np.ndarray) -> None:
        self._sum_of_squares += _add_to_sums(block, start, self._partitions, self._offsets, self._sums)

    def iter_partitions(self) -> Iterator[DistanceSums]:
        for labels, sums in zip(self._partitions, np.split(self._sums, self._offsets[1:-1]), strict=True):
            yield DistanceSums(labels, sums, self._sum_of_squares)


def count_pairs(labels: np.ndarray) -> tuple[int, int]:
    """Return N_W and N_B as Python integers, whose products cannot overflow."""
    sizes = np.bincount(labels)
    n_within = int((sizes * (sizes - 1) // 2).sum())
    return n_within, len(labels) * (len(labels) - 1) // 2 - n_within


@kernel
def _update_extremes(
    block: np.ndarray, labels: np.ndarray, separation: np.ndarray, diameter: np.ndarray
) -> None:
    # A distance in [low, high] updates no partition's extremes. Nearly all distances are in it.
    low, high = np.inf, 0.0
    for i in range(len(block)):
        for j in range(i + 1, block.shape[1]):
            distance = block[i, j]
            if low <= distance <= high:
                continue
            low, high = 0.0, np.inf
            for p in range(len(separation)):
                if labels[i, p] == labels[j, p]:
                    diameter[p] = max(diameter[p], distance)
                else:
                    separation[p] = min(separation[p], distance)
                low, high = max(low, separation[p]), min(high, diameter[p])


@kernel
def _add_to_sums(
    block: np.ndarray, start: int, partitions: np.ndarray, offsets: np.ndarray, sums: np.ndarray
) -> float:
    """Add each distance to the sums of both of its documents, and return the block's sum of squares."""
    height, width = block.shape
    columns = np.ascontiguousarray(block.T)
    for p in range(len(partitions)):
        labels, cluster_sums = partitions[p, start:], sums[offsets[p] : offsets[p + 1]]
        for i in range(height):
            target, row = cluster_sums[labels[i], start:], block[i]
            for j in range(width):
                target[j] += row[j]
        later_sums = np.zeros((len(cluster_sums), height))
        for j in range(height, width):
            label_j = np.uint32(labels[j])
            for i in range(height):
                later_sums[label_j, i] += columns[j, i]
        for label in range(len(cluster_sums)):
            for i in range(height):
                cluster_sums[label, start + i] += later_sums[label, i]
    sum_of_squares = 0.0
    for i in range(height):
        for distance in block[i, i + 1 :]:
            sum_of_squares += distance * distance
    return sum_of_squares
