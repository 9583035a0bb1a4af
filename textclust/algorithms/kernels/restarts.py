"""Random restarts, run in batches that share each read of a document."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from textclust.algorithms.criteria import Criterion, sum_criterion_terms
from textclust.algorithms.jit import inner_kernel, kernel
from textclust.algorithms.kernels.dot_products import DotProductState, SparseBackend, TermBackend
from textclust.algorithms.kernels.simd import pad_width
from textclust.algorithms.random_stream import RandomStream
from textclust.algorithms.threads import get_thread_count, map_in_threads

_SLOTS_PER_BATCH = 40
_TYPICAL_PASSES = 5
# Maximum additions per kernel call. Python handles SIGINT only between calls.
_ADDITIONS_PER_CALL = 10**9


class RestartBatch(NamedTuple):
    """Several partitions into k clusters. Cluster c of restart r is in slot r * k + c."""

    k: int
    labels: np.ndarray  # Restarts x documents; -1 if unassigned.
    statistics: np.ndarray  # 3 x slots, as defined in `criteria`.
    is_active: np.ndarray  # False for each restart that has converged.
    move_counts: np.ndarray  # For each restart, in the last pass.
    squared_norms: np.ndarray  # x . x for each document x.
    total_dots: np.ndarray  # x . D for each document x, where D is the sum of all rows.


class Partition(NamedTuple):
    labels: np.ndarray
    statistics: np.ndarray


def run_restarts(
    backend: Any,
    k: int,
    restarts: int,
    rng: RandomStream,
    criterion: Criterion,
    total_dots: np.ndarray,
    optimise: Callable[[DotProductState, RestartBatch, slice], None],
) -> Partition:
    """Optimise from `restarts` random choices of k seed documents, and return the best by `criterion`.

    `optimise` gets each batch with its slice of the restarts. The batches do not affect the result.
    """
    draws, work = rng.uniform(restarts, k), _TYPICAL_PASSES * backend.pass_cost * restarts * k
    thread_count = get_thread_count(work)
    batch_count = -(-restarts // max(1, _SLOTS_PER_BATCH // k))
    batch_count = min(restarts, -(-batch_count // thread_count) * thread_count)

    def run_batch(index: int) -> tuple[float, Partition]:
        members = slice(restarts * index // batch_count, restarts * (index + 1) // batch_count)
        size = members.stop - members.start
        labels = np.full((size, len(total_dots)), -1, dtype=np.int32)
        statistics, counters = np.zeros((3, pad_width(size * k))), (np.ones(size, bool), np.zeros(size, int))
        batch = RestartBatch(k, labels, statistics, *counters, backend.squared_norms, total_dots)
        state = backend.create_state(size, k)
        _assign_seed_documents(state, batch, draws[members])
        optimise(state, batch, members)
        by_restart = statistics[:, : size * k].reshape(3, size, k)
        values = np.divide(*sum_criterion_terms(criterion, by_restart))
        restart = values.argmax()
        return values[restart], Partition(labels[restart], by_restart[:, restart])

    return max(map_in_threads(run_batch, range(batch_count), work), key=lambda result: result[0])[1]


def count_passes_per_call(backend: Any, batch: RestartBatch) -> int:
    return max(1, _ADDITIONS_PER_CALL // (backend.pass_cost * batch.statistics.shape[1]))


def run_passes(
    backend: TermBackend,
    state: DotProductState,
    batch: RestartBatch,
    passes: int,
    run: Callable[[DotProductState, int, int, int], int],
) -> None:
    """Run at most `passes` passes, and switch to the Gram matrix once few documents move.

    `run(state, start, stop, min_moves)` runs the passes `start:stop`, and returns how many it needed.
    """
    start, chunk_size = 0, count_passes_per_call(backend, batch)
    while start < passes and batch.is_active.any():
        min_moves = backend.get_switch_threshold(state) if isinstance(backend, SparseBackend) else 0
        start += run(state, start, min(start + chunk_size, passes), min_moves)
        if batch.move_counts.sum() < min_moves and batch.is_active.any() and passes - start > 1:
            assert isinstance(backend, SparseBackend)
            state = backend.convert_state(state)


@inner_kernel
def move_document(state: DotProductState, batch: RestartBatch, restart: int, row: int, target: int) -> None:
    """Remove document `row` from its cluster, if it has one, and add it to cluster `target`."""
    source = batch.labels[restart, row]
    slots = restart * batch.k + source if source >= 0 else -1, restart * batch.k + target
    dots = state.move(row, slots[0], slots[1])
    for index in range(0 if source >= 0 else 1, 2):
        sign, slot = 2 * index - 1, slots[index]
        batch.statistics[0, slot] += sign
        batch.statistics[1, slot] += 2 * sign * dots[index] + batch.squared_norms[row]
        batch.statistics[2, slot] += sign * batch.total_dots[row]
    batch.labels[restart, row] = target
    batch.move_counts[restart] += 1


@kernel
def _assign_seed_documents(state: DotProductState, batch: RestartBatch, draws: np.ndarray) -> None:
    """Give each cluster one document, sampled without replacement by Floyd's algorithm."""
    n = batch.labels.shape[1]
    for restart in range(len(draws)):
        for cluster in range(batch.k):
            last = n - batch.k + cluster
            row = int(draws[restart, cluster] * (last + 1))
            move_document(state, batch, restart, row if batch.labels[restart, row] < 0 else last, cluster)
