"""Lloyd's iteration for points of few dimensions. Two filters skip most of the work, and change no label.

A point keeps its cluster until the centroids have moved by the gap between its two nearest (Hamerly, 2010).
The other points are scored in float32, and exactly only if rounding could change the result.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from textclust.algorithms.jit import inner_kernel, kernel
from textclust.algorithms.kernels.dot_products import UNIT
from textclust.algorithms.kernels.lloyd import CONVERGENCE_DIVISOR, fill_empty_clusters, list_moves
from textclust.algorithms.kernels.restarts import RestartBatch
from textclust.algorithms.kernels.simd import combine_rows

_BLOCK_SIZE = 64


class DenseState(NamedTuple):
    points: np.ndarray  # float32, which holds the fixed-point integers exactly.
    sums: np.ndarray

    def move(self, row: int, source: int, target: int) -> tuple[float, float]:
        """Add a point to a sum. `iterate_dense_lloyd` computes the statistics from the sums."""
        point = self.points[row]
        for axis in range(len(point)):
            self.sums[target, axis] += point[axis]
        for axis in range(len(point) if source >= 0 else 0):
            self.sums[source, axis] -= point[axis]
        return 0.0, 0.0


class DenseBackend:
    """An embedding in fixed point. Rounding removes the digits that vary between BLAS libraries."""

    def __init__(self, points: np.ndarray) -> None:
        self.unit = UNIT / (np.sqrt(np.square(points).sum(axis=1).max()) or 1.0)
        self.points = np.ascontiguousarray(np.rint(points * self.unit), dtype=np.float32)
        self.squared_norms = np.square(self.points, dtype=np.float64).sum(axis=1)
        self.pass_cost = points.size

    def create_state(self, restart_count: int, k: int) -> DenseState:
        return DenseState(self.points, np.zeros((restart_count * k, self.points.shape[1])))


@kernel
def iterate_dense_lloyd(state: DenseState, batch: RestartBatch, iterations: int) -> None:
    """Give the result of `iterate_lloyd` for each active restart."""
    (n, dimension_count), k = state.points.shape, batch.k
    # Each cluster's drift bounds how far any of its points' gaps can have shrunk since the start.
    drifts, shifts, drift_limits = np.empty(k), np.empty(k), np.empty(n)
    centroids, weights = np.zeros((k, dimension_count)), np.empty((k, dimension_count + 1), np.float32)
    rows, targets, sizes = np.empty(n, np.uint32), np.empty(n, np.int32), np.empty(k)
    for restart in range(len(batch.labels)):
        labels, first_slot = batch.labels[restart], restart * k
        for row in range(n):
            drift_limits[row], targets[row] = -np.inf, 0
        _update_centroids(state, batch, first_slot, centroids, weights, shifts)
        drifts[:] = 0
        for _ in range(iterations if batch.is_active[restart] else 0):
            row_count = _list_uncertain_rows(drift_limits, drifts, targets, rows)
            _assign_rows(state, batch, first_slot, weights, rows[:row_count], drifts, targets, drift_limits)
            move_count = list_moves(batch, restart, rows[:row_count], targets, sizes, rows)
            if sizes.min() == 0:
                for row in range(n):  # Every point is scored again, so its limit is free to hold its score.
                    drift_limits[row] = _compute_score(state, batch, row, first_slot + targets[row])
                fill_empty_clusters(batch, drift_limits, targets, sizes)
                drift_limits[:] = -np.inf
                move_count = list_moves(batch, restart, np.arange(n).astype(np.uint32), targets, sizes, rows)
            for row in rows[:move_count]:
                state.move(
                    row, first_slot + labels[row] if labels[row] >= 0 else -1, first_slot + targets[row]
                )
                labels[row] = targets[row]
            for cluster in range(k):
                batch.statistics[0, first_slot + cluster] = sizes[cluster]
            _update_centroids(state, batch, first_slot, centroids, weights, shifts)
            fastest = shifts.argmax()
            max_shift, shifts[fastest] = shifts[fastest], 0.0
            drifts[fastest] += shifts.max()
            for cluster in range(k):
                drifts[cluster] += shifts[cluster] + max_shift
            if move_count <= n // CONVERGENCE_DIVISOR:
                batch.is_active[restart] = False
                break


@inner_kernel
def _list_uncertain_rows(limits: np.ndarray, drifts: np.ndarray, labels: np.ndarray, out: np.ndarray) -> int:
    """Write to `out` the rows whose cluster has drifted to their limit, and return their count."""
    row_count = np.uint64(0)
    for start in range(0, len(limits), 32):
        # Collecting the flags as bits keeps loads and stores in separate loops, as in `add_scaled`.
        flags, block_limits, block_labels = 0, limits[start : start + 32], labels[start : start + 32]
        for i in range(len(block_limits)):
            flags |= (block_limits[i] <= drifts[np.uint32(block_labels[i])]) << i
        while flags:
            out[row_count] = start + trailing_zeros(flags)  # type: ignore[call-arg]
            flags, row_count = flags & (flags - 1), row_count + np.uint64(1)
    return np.int64(row_count)  # type: ignore[return-value]


@inner_kernel
def _update_centroids(
    state: DenseState,
    batch: RestartBatch,
    first_slot: int,
    centroids: np.ndarray,
    weights: np.ndarray,
    shifts: np.ndarray,
) -> None:
    """Update each centroid c, its `weights` (c, -|c|^2 / 2) and statistics, and write how far it moved."""
    for cluster in range(batch.k):
        scale, sums = 1 / batch.statistics[0, first_slot + cluster], state.sums[first_slot + cluster]
        squared_norm = squared_shift = 0.0
        for axis in range(len(sums)):
            squared_norm += sums[axis] ** 2
            squared_shift += (sums[axis] * scale - centroids[cluster, axis]) ** 2
            centroids[cluster, axis] = weights[cluster, axis] = sums[axis] * scale
        batch.statistics[1, first_slot + cluster], shifts[cluster] = squared_norm, np.sqrt(squared_shift)
        weights[cluster, len(sums)] = -squared_norm * scale * scale / 2


@kernel
def _assign_rows(
    state: DenseState,
    batch: RestartBatch,
    first_slot: int,
    weights: np.ndarray,
    rows: np.ndarray,
    drifts: np.ndarray,
    targets: np.ndarray,
    drift_limits: np.ndarray,
) -> None:
    """Find the nearest centroid of each of `rows`, and the drift up to which it stays the nearest."""
    axes = np.arange(weights.shape[1]).astype(np.uint32)
    block, scores = np.ones((len(axes), _BLOCK_SIZE), np.float32), np.empty(_BLOCK_SIZE, np.float32)
    best, second = np.empty(_BLOCK_SIZE, np.float32), np.empty(_BLOCK_SIZE, np.float32)
    nearest, norms, gaps = np.empty(_BLOCK_SIZE, np.int32), np.empty(_BLOCK_SIZE), np.empty(_BLOCK_SIZE)
    # A squared distance D of a point x has an error below `tolerance` (4 |x|^2 + D).
    tolerance = (len(axes) + 4) * 2.0**-22
    for start in range(0, len(rows), _BLOCK_SIZE):
        block_rows = rows[start : start + _BLOCK_SIZE]
        width = (len(block_rows) + 7) // 8 * 8
        for i, row in enumerate(block_rows):
            norms[i], best[i], second[i] = batch.squared_norms[row], -np.inf, -np.inf
            for axis in range(len(axes) - 1):
                block[axis, i] = state.points[row, axis]
        for cluster in range(batch.k):
            combine_rows(scores, block, axes, weights[cluster], 0, width)
            for i in range(width):
                score, best_score, second_score = scores[i], best[i], second[i]
                lower = score if score < best_score else best_score
                nearest[i] = cluster if score > best_score else nearest[i]
                best[i] = score if score > best_score else best_score
                second[i] = lower if lower > second_score else second_score
        for i in range(len(block_rows)):
            upper = (norms[i] - 2 * best[i]) * (1 + tolerance) + 4 * tolerance * norms[i]
            lower = (norms[i] - 2 * second[i]) * (1 - tolerance) - 4 * tolerance * norms[i]
            gaps[i] = np.sqrt(np.float32(max(lower, 0.0))) - np.sqrt(np.float32(upper))
        for i, row in enumerate(block_rows):
            if not gaps[i] > 0:
                nearest[i] = _find_nearest_exactly(state, batch, row, first_slot)
            targets[row], drift_limits[row] = nearest[i], drifts[nearest[i]] + gaps[i]


@inner_kernel
def _find_nearest_exactly(state: DenseState, batch: RestartBatch, row: int, first_slot: int) -> int:
    nearest, best_score = 0, -np.inf
    for cluster in range(batch.k):
        score = _compute_score(state, batch, row, first_slot + cluster)
        if score > best_score:
            nearest, best_score = cluster, score
    return nearest


@inner_kernel
def _compute_score(state: DenseState, batch: RestartBatch, row: int, slot: int) -> float:
    """Return x . c - |c|^2 / 2 in the arithmetic of `iterate_lloyd`."""
    dot, scale = 0.0, 1 / batch.statistics[0, slot]
    for axis in range(state.points.shape[1]):
        dot += state.points[row, axis] * state.sums[slot, axis]
    return dot * scale - batch.statistics[1, slot] * scale * scale / 2
