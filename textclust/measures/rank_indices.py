"""Indices that need the sorted pairwise distances. One sort serves all partitions.

Each distance within a cluster is compared with each distance between clusters. s+ counts the comparisons
in which it is smaller (concordant), and s- those in which it is larger (discordant).
"""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from textclust.algorithms.jit import kernel
from textclust.measures.distances import RELATIVE_TOLERANCE
from textclust.measures.pairwise_indices import DistanceSums, count_pairs

#: A float64 distance and its int64 sort index.
BYTES_PER_PAIR = 16
#: Up to this size, the number of comparisons fits in an int64.
MAX_DOCUMENTS = 75_000


def _compute_indices(distances: np.ndarray, sums: DistanceSums, minus: int, tied: int) -> dict[str, float]:
    """Return one partition's indices, from the sorted `distances`, s- and the number of tied comparisons."""
    n_within, n_between, n_comparisons = sums.n_within, sums.n_between, math.comb(len(distances), 2)
    plus = n_within * n_between - minus - tied
    min_sum, max_sum = distances[:n_within].sum(), distances[-n_within:].sum()
    return {
        # C index: (S_W - S_min) / (S_max - S_min), over the N_W within, least and greatest distances.
        "C": np.clip((sums.within_sum - min_sum) / (max_sum - min_sum), 0, 1) if plus + minus else np.nan,
        # Gamma: (s+ - s-) / (s+ + s-).
        "G": (plus - minus) / (plus + minus) if plus + minus else np.nan,
        # G+: s- / (N_T (N_T - 1) / 2).
        "G_p": minus / n_comparisons,
        # Tau: (s+ - s-) / sqrt(N_W N_B N_T (N_T - 1) / 2).
        "T": (plus - minus) / math.sqrt(n_within * n_between * n_comparisons),
    }


class SortedDistanceAccumulator:
    """Stores the upper triangle of the distance matrix, row by row."""

    def __init__(self, partitions: np.ndarray) -> None:
        self._labels = np.ascontiguousarray(partitions.T)
        self._distances, self._length = np.empty(math.comb(len(self._labels), 2)), 0

    def add_block(self, start: int, block: np.ndarray) -> None:
        for i, row in enumerate(block, 1):
            self._distances[self._length : self._length + len(row) - i] = row[i:]
            self._length += len(row) - i

    def iter_indices(self, partition_sums: Iterable[DistanceSums]) -> Iterator[dict[str, float]]:
        """Call this only once, because it sorts the distances in place."""
        order = self._distances.argsort()
        self._distances.sort()
        n_within = np.array([count_pairs(labels)[0] for labels in self._labels.T], np.int64)
        discordant, tied = _count_discordant_pairs(self._distances, order, self._labels, n_within)
        for p, sums in enumerate(partition_sums):
            yield _compute_indices(self._distances, sums, int(discordant[p]), int(tied[p]))


@kernel
def _count_discordant_pairs(
    distances: np.ndarray, order: np.ndarray, labels: np.ndarray, n_within: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return s- and the number of tied comparisons, for each column of `labels`.

    A within-cluster distance exceeds all distances before its run of ties. Comparisons with other
    within-cluster distances are subtracted at the end.
    """
    n, n_partitions = labels.shape
    rank_sums, run_counts = np.zeros(n_partitions, np.int64), np.zeros(n_partitions, np.int64)
    tied, tied_within = np.zeros(n_partitions, np.int64), np.zeros(n_partitions, np.int64)
    run_start = 0
    for rank in range(len(order)):
        # Row i of the upper triangle, counted from the end, starts at a triangular number.
        from_end = len(order) - 1 - order[rank]
        rows_after = np.int64((np.sqrt(8.0 * from_end + 1) - 1) / 2)
        i = np.uint64(n - 2 - rows_after)
        j = np.uint64(n - 1 - from_end + rows_after * (rows_after + 1) // 2)
        tolerance = RELATIVE_TOLERANCE * distances[rank]
        ends_run = rank + 1 == len(order) or distances[rank + 1] - distances[rank] > tolerance
        if ends_run and run_start == rank:
            for p in range(n_partitions):
                rank_sums[p] += rank if labels[i, p] == labels[j, p] else 0
        else:
            for p in range(n_partitions):
                run_counts[p] += labels[i, p] == labels[j, p]
            if ends_run:
                for p in range(n_partitions):
                    rank_sums[p] += run_counts[p] * run_start
                    tied[p] += run_counts[p] * (rank + 1 - run_start - run_counts[p])
                    tied_within[p] += run_counts[p] * (run_counts[p] - 1) // 2
                    run_counts[p] = 0
        if ends_run:
            run_start = rank + 1
    return rank_sums - (n_within * (n_within - 1) // 2 - tied_within), tied
