"""The loops of PAM, on a symmetric matrix of integer distances below 2^25, whose sums are exact."""

import numpy as np

from textclust.algorithms.jit import inner_kernel, kernel
from textclust.algorithms.kernels.simd import prefetch

#: The distance to a medoid that does not exist.
NO_DISTANCE = 2**25 + 1
_BLOCK_SIZE = 192
# The sum of this many distances fits in 32 bits.
_ROWS_PER_SUM = 63


@kernel
def add_medoid(distances: np.ndarray, medoid: int, nearest: np.ndarray, costs: np.ndarray) -> None:
    """Update each document's `nearest` medoid distance, and PAM's total cost if each candidate is added."""
    for document in range(len(nearest)):
        previous, current = nearest[document], distances[medoid, document]
        if current < previous:
            nearest[document] = current
            row = distances[document]
            for candidate in range(len(row)):
                costs[candidate] += np.int32(min(row[candidate], current) - min(row[candidate], previous))


@kernel
def swap_medoids(distances: np.ndarray, medoids: np.ndarray) -> np.ndarray:
    """Visit the documents in a cycle, and swap each for a medoid if that lowers the cost. Return the labels.

    This is FasterPAM (Schubert and Rousseeuw, 2021), with a block of candidates evaluated at once.
    """
    n, k = len(distances), len(medoids)
    # Each document's nearest and second nearest medoid, as indices into `medoids`, and their distances.
    ranked, ranked_distances = np.full((n, 2), -1), np.full((n, 2), NO_DISTANCE, np.int32)
    for index in range(k):
        for document in range(n):
            _rank_medoid(
                ranked[document], ranked_distances[document], index, distances[medoids[index], document]
            )
    start, unchanged_count, by_cluster = 0, 0, _sort_by_cluster(ranked[:, 0], k)
    while unchanged_count < n:
        # Swaps come in bursts, and each wastes the rest of its block.
        stop = min(start + min(_BLOCK_SIZE, 32 + unchanged_count), n)
        changes = _compute_swap_changes(distances, start, stop, k, by_cluster, ranked, ranked_distances)
        for candidate in range(start, stop):
            index, unchanged_count = changes[:, candidate - start].argmin(), unchanged_count + 1
            if changes[index, candidate - start] < 0:
                medoids[index], stop, unchanged_count = candidate, candidate + 1, 0
                _replace_medoid(distances, medoids, index, ranked, ranked_distances)
                by_cluster = _sort_by_cluster(ranked[:, 0], k)
                break
        start = stop % n
    return ranked[:, 0].copy()


@kernel
def _sort_by_cluster(labels: np.ndarray, k: int) -> np.ndarray:
    ends, order = np.zeros(k + 1, np.int64), np.empty(len(labels), np.uint32)
    for label in labels:
        ends[label + 1] += 1
    for cluster in range(k):
        ends[cluster + 1] += ends[cluster]
    for document, label in enumerate(labels):
        order[ends[label]] = document
        ends[label] += 1
    return order


@kernel
def _compute_swap_changes(
    distances: np.ndarray,
    start: int,
    stop: int,
    k: int,
    by_cluster: np.ndarray,
    ranked: np.ndarray,
    ranked_distances: np.ndarray,
) -> np.ndarray:
    """Return the change in cost if each medoid (rows) gives way to each candidate `start:stop` (columns)."""
    n, width = len(distances), stop - start
    changes, gains = np.zeros((k, width), np.int64), np.zeros(width, np.int64)
    # The cost of some members of one cluster, if its medoid stays and if it goes.
    kept_costs, removed_costs = np.zeros(width, np.int32), np.zeros(width, np.int32)
    cost = row_count = 0
    for position, document in enumerate(by_cluster):
        for column in range(start, stop + 15, 16):
            prefetch(distances[by_cluster[min(position + 6, n - 1)]], column)
        row, cluster = distances[document, start:stop], ranked[document, 0]
        nearest, second = ranked_distances[document, 0], ranked_distances[document, 1]
        for i in range(width):
            kept_costs[i] += min(row[i], nearest)
            removed_costs[i] += min(row[i], second)
        cost, row_count = cost + nearest, row_count + 1
        if row_count == _ROWS_PER_SUM or position == n - 1 or ranked[by_cluster[position + 1], 0] != cluster:
            for i in range(width):
                gains[i] += kept_costs[i]
                changes[cluster, i] += removed_costs[i] - kept_costs[i]
                kept_costs[i] = removed_costs[i] = row_count = 0
    for cluster in range(k):
        for i in range(width):
            changes[cluster, i] += gains[i] - cost
    return changes


@inner_kernel
def _replace_medoid(
    distances: np.ndarray, medoids: np.ndarray, index: int, ranked: np.ndarray, ranked_distances: np.ndarray
) -> None:
    """Update the two nearest medoids of each document, after a change of `medoids[index]`."""
    for document in range(len(distances)):
        indices, values = ranked[document], ranked_distances[document]
        was_ranked = indices[0] == index or indices[1] == index
        if was_ranked:
            if indices[0] == index:
                indices[0], values[0] = indices[1], values[1]
            values[1] = NO_DISTANCE
        _rank_medoid(indices, values, index, distances[medoids[index], document])
        for other in range(len(medoids) if was_ranked else 0):
            if other != indices[0]:
                _rank_medoid(indices, values, other, distances[medoids[other], document])


@inner_kernel
def _rank_medoid(indices: np.ndarray, values: np.ndarray, index: int, distance: int) -> None:
    """Insert a medoid into a document's two nearest. In a tie, the earlier one stays."""
    if distance < values[0]:
        indices[1], values[1], indices[0], values[0] = indices[0], values[0], index, distance
    elif distance < values[1]:
        indices[1], values[1] = index, distance
