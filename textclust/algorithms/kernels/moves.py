"""Greedy single-document moves for a batch of restarts.

`terms`, `deltas` (both per slot) and `sums` (per restart) have two rows: numerator and denominator.
"""

import numpy as np

from textclust.algorithms.criteria import Criterion, compute_terms
from textclust.algorithms.jit import inner_kernel, kernel
from textclust.algorithms.kernels.dot_products import DotProductState
from textclust.algorithms.kernels.restarts import RestartBatch, move_document

# A smaller gain may be rounding error, on which duplicate documents would move indefinitely.
_MIN_RELATIVE_GAIN = 1e-13


@kernel
def assign_initial_labels(
    state: DotProductState, batch: RestartBatch, criterion: Criterion, prefixes: np.ndarray, order: np.ndarray
) -> None:
    """Assign the documents `prefixes[r]` in each restart r, and then all others in `order`."""
    # NumPy scalars keep numba from compiling `_run_pass` once per literal value.
    for restart in range(len(prefixes)):
        _run_pass(state, batch, criterion, prefixes[restart], restart, restart + 1, np.bool_(True))
    _run_pass(state, batch, criterion, order, np.int64(0), len(prefixes), np.bool_(True))
    batch.is_active[:] = True


@kernel
def refine_labels(
    state: DotProductState, batch: RestartBatch, criterion: Criterion, orders: np.ndarray, min_moves: int
) -> int:
    """Run one pass per row of `orders`, until fewer than `min_moves` documents move. Return their number."""
    for index, order in enumerate(orders):
        _run_pass(state, batch, criterion, order, np.int64(0), len(batch.labels), np.bool_(False))
        if batch.move_counts.sum() < max(min_moves, 1):
            return index + 1
    return len(orders)


@kernel
def _run_pass(
    state: DotProductState,
    batch: RestartBatch,
    criterion: Criterion,
    order: np.ndarray,
    start: int,
    stop: int,
    unassigned_only: bool,
) -> None:
    """Move each document to its best cluster in restarts `start:stop`."""
    restart_count, slot_count = len(batch.labels), batch.statistics.shape[1]
    dots, signs = np.zeros(slot_count), np.ones(slot_count)
    batch.move_counts[:] = 0
    terms, deltas, sums = np.zeros((2, slot_count)), np.zeros((2, slot_count)), np.zeros((2, restart_count))
    for restart in range(start, stop):
        sums[0, restart], sums[1, restart] = criterion.numerator, criterion.denominator
        for slot in range(restart * batch.k, (restart + 1) * batch.k):
            size, squared_norm = batch.statistics[0, slot], batch.statistics[1, slot]
            total_dot = batch.statistics[2, slot]
            terms[0, slot], terms[1, slot] = compute_terms(criterion, size, squared_norm, total_dot)
            sums[0, restart] += terms[0, slot]
            sums[1, restart] += terms[1, slot]
    for position, row in enumerate(order):
        state.prefetch_document(order[min(position + 2, len(order) - 1)])
        state.compute_dots(row, dots)
        _compute_move_deltas(batch, criterion, row, dots, signs, terms, deltas)
        for restart in range(start, stop):
            source = np.int64(batch.labels[restart, row])
            if source < 0 if unassigned_only else batch.is_active[restart]:
                target = _find_target(batch, restart, source, deltas, sums)
                if target != source:
                    move_document(state, batch, restart, row, target)
                    for cluster in (source, target):
                        cluster_slot = restart * batch.k + cluster
                        for part in range(2 if cluster >= 0 else 0):
                            terms[part, cluster_slot] += deltas[part, cluster_slot]
                            sums[part, restart] += deltas[part, cluster_slot]
    for restart in range(restart_count):
        batch.is_active[restart] = batch.move_counts[restart] > 0


@inner_kernel
def _compute_move_deltas(
    batch: RestartBatch,
    criterion: Criterion,
    row: int,
    dots: np.ndarray,
    signs: np.ndarray,
    terms: np.ndarray,
    deltas: np.ndarray,
) -> None:
    """Write the change in each slot's terms if document `row` joins it, or leaves it if it is a member."""
    for restart in range(len(batch.labels)):
        if batch.labels[restart, row] >= 0:
            signs[restart * batch.k + batch.labels[restart, row]] = -1.0
    row_squared_norm, row_total_dot = batch.squared_norms[row], batch.total_dots[row]
    for slot in range(len(dots)):
        sign, signs[slot] = signs[slot], 1.0
        size = batch.statistics[0, slot] + sign
        squared_norm = batch.statistics[1, slot] + (2 * sign * dots[slot] + row_squared_norm)
        total_dot = batch.statistics[2, slot] + sign * row_total_dot
        numerator, denominator = compute_terms(criterion, size, squared_norm, total_dot)
        deltas[0, slot], deltas[1, slot] = numerator - terms[0, slot], denominator - terms[1, slot]


@inner_kernel
def _find_target(batch: RestartBatch, restart: int, source: int, deltas: np.ndarray, sums: np.ndarray) -> int:
    """Return the cluster that maximises the criterion, or `source` if that would become empty."""
    first_slot = restart * batch.k
    numerator, denominator = sums[0, restart], sums[1, restart]
    target, best_numerator, best_denominator = source, 0.0, denominator
    if source >= 0:
        if batch.statistics[0, first_slot + source] == 1:
            return source
        best_numerator = numerator * (1 + _MIN_RELATIVE_GAIN)
        numerator += deltas[0, first_slot + source]
        denominator += deltas[1, first_slot + source]
    numerator_deltas, denominator_deltas = deltas[0, first_slot:], deltas[1, first_slot:]
    for cluster in range(batch.k):
        new_numerator = numerator + numerator_deltas[cluster]
        new_denominator = denominator + denominator_deltas[cluster]
        if new_numerator * best_denominator > best_numerator * new_denominator and cluster != source:
            target, best_numerator, best_denominator = cluster, new_numerator, new_denominator
    return target
