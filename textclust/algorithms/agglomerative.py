"""Agglomerative clustering by a criterion function (Zhao and Karypis, 2004)."""

from collections.abc import Sequence

import numpy as np

from textclust.algorithms.criteria import Criterion, compute_objective, compute_terms
from textclust.algorithms.document_matrix import DocumentMatrix, SweepResults
from textclust.algorithms.kernels.merges import MergeState, ScanCache, cut_tree, run_merges
from textclust.algorithms.pairwise import fill_symmetric_matrix
from textclust.algorithms.threads import track_progress

# Maximum merges x documents per kernel call. Python handles SIGINT only between calls.
_WORK_PER_CALL = 10**7


def cluster_by_merging(vectors: DocumentMatrix, ks: Sequence[int], seed: int, criterion: str) -> SweepResults:
    """Start from singletons, and make the merge that gives the best `criterion` until k clusters remain."""
    objective = vectors.get_criterion(criterion)
    merges, history = vectors.get_or_compute(("merges", criterion), lambda: _build_tree(vectors, objective))
    for k in ks:
        yield cut_tree(merges, k), compute_objective(objective, *history[len(vectors) - k])


def _build_tree(vectors: DocumentMatrix, criterion: Criterion) -> tuple[np.ndarray, np.ndarray]:
    """Return the n - 1 merged node pairs, and the numerator and denominator after 0 to n - 1 merges."""
    n = len(vectors)
    dots = fill_symmetric_matrix(n, vectors.iter_cosine_blocks())
    statistics = np.ones(n), dots.diagonal().copy(), dots.sum(axis=1)
    numerators, denominators = compute_terms(criterion, *statistics)
    state = MergeState(dots, np.arange(n), *statistics, numerators.copy(), denominators.copy())
    scans = ScanCache(np.ones(n), np.full(n, -1), np.full(n, -1), np.full(n, -np.inf), *np.zeros((2, n)))
    merges, history = np.empty((n - 1, 2), dtype=np.int64), np.empty((n, 2))
    history[0] = criterion.numerator + numerators.sum(), criterion.denominator + denominators.sum()
    chunk_size = max(1, _WORK_PER_CALL // n)
    for start in track_progress(range(0, n - 1, chunk_size), "parts"):
        run_merges(state, scans, criterion, merges, history, start, min(start + chunk_size, n - 1))
    return merges, history
