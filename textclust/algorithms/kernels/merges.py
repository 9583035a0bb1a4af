"""Find the best merge by a criterion, and cut a merge tree.

A merge lowers the criterion's numerator by u and raises its denominator by v. At the maximum ratio r that
any merge can reach, the best merge minimises the loss u + r v (Dinkelbach's method). r changes slowly, so
the loss from a cluster's last scan gives a tight lower bound, and few clusters need another scan.
"""

from typing import NamedTuple

import numpy as np

from textclust.algorithms.criteria import Criterion, compute_terms
from textclust.algorithms.jit import inner_kernel, kernel

_MERGED_SENTINEL = np.iinfo(np.int64).max


class MergeState(NamedTuple):
    """One row per cluster. A row's candidates are the clusters with a lower node ID, so they never grow."""

    dots: np.ndarray
    nodes: np.ndarray
    sizes: np.ndarray
    squared_norms: np.ndarray
    total_dots: np.ndarray
    numerators: np.ndarray
    denominators: np.ndarray


class ScanCache(NamedTuple):
    """The result of each row's last scan of its candidates."""

    ratio: np.ndarray
    partner: np.ndarray
    partner_node: np.ndarray
    min_loss: np.ndarray
    min_u: np.ndarray
    min_v: np.ndarray


@kernel
def run_merges(
    state: MergeState,
    scans: ScanCache,
    criterion: Criterion,
    merges: np.ndarray,
    history: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """Make merges `start:stop`, and record each in `merges` and the new criterion terms in `history`."""
    n = len(state.nodes)
    scratch = np.empty((3, n))
    for step in range(start, stop):
        numerator, denominator = history[step, 0], history[step, 1]
        ratio = numerator / denominator if criterion.external else 1.0
        row, partner, best_ratio = 0, 0, -np.inf
        while True:
            candidate = _find_best_row(state, scans, criterion, ratio, scratch)
            u, v = _compute_losses(state, criterion, candidate, scans.partner[candidate])
            ratio = (numerator - u) / (denominator + v)
            if ratio <= best_ratio:
                break
            row, partner, best_ratio = candidate, scans.partner[candidate], ratio
            history[step + 1, 0], history[step + 1, 1] = numerator - u, denominator + v
            if not criterion.external:
                break
        merges[step, 0], merges[step, 1] = state.nodes[row], state.nodes[partner]
        _merge_rows(state, criterion, min(row, partner), max(row, partner), n + step)
        scans.min_loss[min(row, partner)], scans.partner_node[min(row, partner)] = -np.inf, -1


@inner_kernel
def _find_best_row(
    state: MergeState, scans: ScanCache, criterion: Criterion, ratio: float, scratch: np.ndarray
) -> int:
    """Return the row whose merge with its cached partner has the minimum loss at `ratio`."""
    bounds = scratch[2]
    for row in range(len(bounds)):
        scan_ratio, loss = scans.ratio[row], scans.min_loss[row]
        # The minimum loss is concave in the ratio, and equals `min_u` at a ratio of 0.
        bound_below = loss + (ratio / scan_ratio - 1) * (loss - scans.min_u[row])
        bound_above = loss + (ratio - scan_ratio) * scans.min_v[row]
        bound = bound_below if (ratio < scan_ratio) & (abs(loss) < np.inf) else bound_above
        bounds[row] = np.inf if state.nodes[row] == _MERGED_SENTINEL else bound
    while True:
        row, min_bound = 0, np.inf
        for other in range(len(bounds)):
            if bounds[other] < min_bound:
                row, min_bound = other, bounds[other]
        if scans.ratio[row] == ratio and state.nodes[scans.partner[row]] == scans.partner_node[row]:
            return row
        _scan_row(state, scans, criterion, row, ratio, scratch)
        bounds[row] = scans.min_loss[row]


@inner_kernel
def _scan_row(
    state: MergeState, scans: ScanCache, criterion: Criterion, row: int, ratio: float, scratch: np.ndarray
) -> None:
    """Find the partner with the minimum loss for `row`, and store it in `scans`."""
    node, u_values, v_values = state.nodes[row], scratch[0], scratch[1]
    candidate_count = min(node, len(u_values))
    for other in range(candidate_count):
        u, v = _compute_losses(state, criterion, row, other)
        is_candidate = state.nodes[other] < node
        u_values[other], v_values[other] = u if is_candidate else np.inf, v if is_candidate else np.inf
    partner, min_loss, min_u, min_v = 0, np.inf, np.inf, np.inf
    for other in range(candidate_count):
        u, v = u_values[other], v_values[other]
        if (u + ratio * v < min_loss) | (u < min_u) | (v < min_v):
            if u + ratio * v < min_loss:
                partner, min_loss = other, u + ratio * v
            min_u, min_v = min(u, min_u), min(v, min_v)
    scans.ratio[row], scans.partner[row], scans.partner_node[row] = ratio, partner, state.nodes[partner]
    scans.min_loss[row], scans.min_u[row] = min_loss, min_u
    scans.min_v[row] = min_v if min_loss < np.inf else 0.0


@inner_kernel
def _compute_losses(state: MergeState, criterion: Criterion, row: int, other: int) -> tuple[float, float]:
    """Return (u, v) for the merge of two clusters."""
    size, total_dot = state.sizes[row] + state.sizes[other], state.total_dots[row] + state.total_dots[other]
    squared_norm = state.squared_norms[row] + state.squared_norms[other] + 2 * state.dots[row, other]
    numerator, denominator = compute_terms(criterion, size, squared_norm, total_dot)
    u = state.numerators[row] + state.numerators[other] - numerator
    return u, denominator - (state.denominators[row] + state.denominators[other])


@inner_kernel
def _merge_rows(state: MergeState, criterion: Criterion, kept: int, dropped: int, node: int) -> None:
    state.sizes[kept] += state.sizes[dropped]
    state.squared_norms[kept] += state.squared_norms[dropped] + 2 * state.dots[kept, dropped]
    state.total_dots[kept] += state.total_dots[dropped]
    terms = compute_terms(criterion, state.sizes[kept], state.squared_norms[kept], state.total_dots[kept])
    state.numerators[kept], state.denominators[kept] = terms
    state.nodes[kept], state.nodes[dropped] = node, _MERGED_SENTINEL
    for other in range(len(state.nodes)):
        if state.nodes[other] != _MERGED_SENTINEL:
            state.dots[kept, other] += state.dots[dropped, other]
            state.dots[other, kept] = state.dots[kept, other]


@kernel
def cut_tree(merges: np.ndarray, k: int) -> np.ndarray:
    """Return labels after all but the last k - 1 merges. Merge m creates node n + m, as in SciPy."""
    n = len(merges) + 1
    labels = np.full(2 * n - k, -1, dtype=np.int32)
    cluster_count = 0
    for node in range(2 * n - k - 1, -1, -1):
        if labels[node] < 0:
            labels[node] = cluster_count
            cluster_count += 1
        if node >= n:
            labels[merges[node - n, 0]] = labels[merges[node - n, 1]] = labels[node]
    return labels[:n]
