"""Lloyd's iteration for a batch of restarts."""

import numpy as np

from textclust.algorithms.jit import inner_kernel, kernel
from textclust.algorithms.kernels.dot_products import BLOCK_SIZE, UNIT, DotProductState, GramState
from textclust.algorithms.kernels.restarts import RestartBatch, move_document

#: A restart has converged when at most n // CONVERGENCE_DIVISOR documents move in an iteration.
CONVERGENCE_DIVISOR = 5000


def create_groups(state: DotProductState, k: int) -> np.ndarray | None:
    """Return the work space of `_move_in_groups`, or None if documents must move one at a time."""
    return np.zeros((k + 1, k, 5), np.uint32) if isinstance(state, GramState) and k <= 100 else None


@kernel
def iterate_lloyd(
    state: DotProductState,
    batch: RestartBatch,
    spherical: bool,
    iterations: int,
    min_moves: int,
    groups: np.ndarray | None,
) -> int:
    """Find each document's nearest centroid and then move all documents, at most `iterations` times.

    Stop after an iteration with fewer than `min_moves` moves, and return the number of iterations.
    `groups` is from `create_groups`.
    """
    restart_count, n = batch.labels.shape
    scores, targets = np.empty((restart_count, n)), np.empty((restart_count, n), dtype=np.int32)
    sizes, moved_rows = np.empty(batch.k), np.empty(n, dtype=np.uint32)
    all_rows = np.arange(n).astype(np.uint32)
    for iteration in range(iterations):
        active_restarts = batch.is_active.nonzero()[0]
        slots = active_restarts[0] * batch.k, (active_restarts[-1] + 1) * batch.k
        for start in range(0, n, BLOCK_SIZE):
            stop = min(start + BLOCK_SIZE, n)
            column = state.load_block(start, stop, slots)
            for restart in active_restarts:
                block_scores, block_targets = scores[restart, start:stop], targets[restart, start:stop]
                _find_nearest(state.dots, column, batch, restart, spherical, block_scores, block_targets)
        batch.move_counts[:] = 0
        for restart in active_restarts:
            move_count = list_moves(batch, restart, all_rows, targets[restart], sizes, moved_rows)
            if sizes.min() == 0:
                fill_empty_clusters(batch, scores[restart], targets[restart], sizes)
                move_count = list_moves(batch, restart, all_rows, targets[restart], sizes, moved_rows)
            if groups is None:
                for row in moved_rows[:move_count]:
                    move_document(state, batch, restart, row, targets[restart, row])
            else:
                _move_in_groups(state, batch, restart, moved_rows[:move_count], targets[restart], groups)
            batch.is_active[restart] = move_count > n // CONVERGENCE_DIVISOR
        if batch.move_counts.sum() < min_moves or not batch.is_active.any():
            return iteration + 1
    return iterations


@inner_kernel
def _move_in_groups(
    state: GramState,
    batch: RestartBatch,
    restart: int,
    rows: np.ndarray,
    targets: np.ndarray,
    groups: np.ndarray,
) -> None:
    """Move four documents with the same source and target at once, which halves the memory traffic."""
    labels = batch.labels[restart]
    for row in rows:
        group = groups[labels[row], targets[row]]  # A count, and then the rows.
        group[0] += 1
        group[group[0]] = row
        if group[0] == 4:
            group[0] = 0
            _move_four(state, batch, restart, group[1:], targets[row])
    for row in rows:
        if labels[row] != targets[row]:
            groups[labels[row], targets[row], 0] = 0
            move_document(state, batch, restart, row, targets[row])


@inner_kernel
def _move_four(state: GramState, batch: RestartBatch, restart: int, rows: np.ndarray, target: int) -> None:
    source, first_slot = batch.labels[restart, rows[0]], restart * batch.k
    source_dots, target_dots = state.dots[first_slot + source], state.dots[first_slot + target]
    a, b, c, d = state.gram[rows[0]], state.gram[rows[1]], state.gram[rows[2]], state.gram[rows[3]]
    for row in rows:
        group_dot = np.float64(a[row]) + b[row] + c[row] + d[row]
        batch.statistics[0, first_slot + target] += 1
        batch.statistics[1, first_slot + target] += group_dot + 2 * target_dots[row]
        if source >= 0:
            batch.statistics[0, first_slot + source] -= 1
            batch.statistics[1, first_slot + source] += group_dot - 2 * source_dots[row]
        batch.labels[restart, row] = target
    batch.move_counts[restart] += 4
    if source < 0:
        for i in range(len(a)):
            target_dots[i] += (np.float64(a[i]) + b[i]) + (np.float64(c[i]) + d[i])
    else:
        for i in range(len(a)):
            product = (np.float64(a[i]) + b[i]) + (np.float64(c[i]) + d[i])
            source_dots[i] -= product
            target_dots[i] += product


@inner_kernel
def _find_nearest(
    dots: np.ndarray,
    column: int,
    batch: RestartBatch,
    restart: int,
    spherical: bool,
    scores: np.ndarray,
    targets: np.ndarray,
) -> None:
    """Write to `targets` the centroid c with the highest score: x . c - |c|^2 / 2, or the cosine."""
    for i in range(len(scores)):
        scores[i] = -np.inf
    for cluster in range(batch.k):
        slot = restart * batch.k + cluster
        size, squared_norm = batch.statistics[0, slot], batch.statistics[1, slot]
        scale = UNIT / np.sqrt(max(squared_norm, 1.0)) if spherical else 1 / size
        offset = 0.0 if spherical else squared_norm * scale * scale / 2
        block = dots[slot, column:]
        for i in range(len(scores)):
            score = block[i] * scale - offset
            targets[i] = cluster if score > scores[i] else targets[i]
            scores[i] = score if score > scores[i] else scores[i]


@inner_kernel
def list_moves(
    batch: RestartBatch,
    restart: int,
    rows: np.ndarray,
    targets: np.ndarray,
    sizes: np.ndarray,
    out: np.ndarray,
) -> int:
    """Write those of `rows` that move to `out`, and return their count. Write the resulting `sizes`."""
    labels, move_count = batch.labels[restart], 0
    for cluster in range(batch.k):
        sizes[cluster] = batch.statistics[0, restart * batch.k + cluster]
    for row in rows:
        source, target = labels[row], targets[row]
        if source != target:
            out[move_count] = row
            move_count += 1
            sizes[np.uint32(target)] += 1
            sizes[source] -= source >= 0
    return move_count


@inner_kernel
def fill_empty_clusters(
    batch: RestartBatch, scores: np.ndarray, targets: np.ndarray, sizes: np.ndarray
) -> None:
    """Give each empty cluster the row that is farthest from its centroid."""
    for cluster in range(batch.k):
        if sizes[cluster] == 0:
            farthest, max_distance = 0, -np.inf
            for row in range(len(targets)):
                distance = batch.squared_norms[row] - 2 * scores[row]
                if distance > max_distance and sizes[targets[row]] > 1:
                    farthest, max_distance = row, distance
            sizes[targets[farthest]] -= 1
            targets[farthest] = cluster
