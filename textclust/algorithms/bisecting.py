"""Repeated bisection: split one cluster in two, k - 1 times. One sequence of splits serves every k."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from textclust.algorithms.criteria import Criterion, compute_objective, sum_criterion_terms
from textclust.algorithms.direct import compute_total_dots, run_direct
from textclust.algorithms.document_matrix import DocumentMatrix, SweepResults
from textclust.algorithms.kernels.dot_products import TermBackend
from textclust.algorithms.kernels.restarts import Partition
from textclust.algorithms.kmeans import compute_inertia, estimate_iterations, run_lloyd
from textclust.algorithms.random_stream import RandomStream
from textclust.algorithms.threads import track_progress


@dataclass
class _Leaf:
    members: np.ndarray
    statistics: np.ndarray
    is_divisible: bool  # Whether it has two distinct documents.
    bisection: Partition | None = None


def bisect_by_kmeans(
    vectors: DocumentMatrix, ks: Sequence[int], seed: int, restarts: int, iterations: int
) -> SweepResults:
    """Split the largest cluster by k-means with `restarts` and `iterations` (Steinbach et al., 2000)."""
    backend = _select_backend(vectors, ks, restarts, estimate_iterations(vectors, iterations))

    def select_leaf(leaves: list[_Leaf]) -> _Leaf:
        leaf = max(leaves, key=lambda leaf: leaf.is_divisible * len(leaf.members))
        leaf_backend, rng = _prepare_split(backend, leaf, seed)
        leaf.bisection = run_lloyd(leaf_backend, 2, rng, restarts, iterations)
        return leaf

    for labels, statistics in _split_repeatedly(vectors, ks, select_leaf):
        yield labels, compute_inertia(backend, statistics)


def bisect_by_criterion(
    vectors: DocumentMatrix,
    ks: Sequence[int],
    seed: int,
    criterion: str,
    restarts: int,
    passes: int,
    reference: str = "parent",
    largest_first: bool = False,
) -> SweepResults:
    """Make the two-way direct split that gives the corpus the best `criterion` (Zhao and Karypis, 2004).

    `restarts` and `passes` apply to each split. During a split, E1's vector D is the sum of the cluster
    being split (`reference="parent"`) or of the corpus ("corpus"). `largest_first` splits the largest
    cluster, whatever the criterion.
    """
    objective = vectors.get_criterion(criterion)
    backend = _select_backend(vectors, ks, restarts, passes)
    total_dots = compute_total_dots(backend, objective)
    without_constants = objective._replace(numerator=0.0, denominator=0.0)

    def split_leaf(leaf: _Leaf, leaf_objective: Criterion) -> Partition:
        leaf_backend, rng = _prepare_split(backend, leaf, seed)
        leaf_dots = total_dots[leaf.members]
        if reference == "parent":
            leaf_objective, leaf_dots = objective, compute_total_dots(leaf_backend, objective)
        bisection = run_direct(leaf_backend, 2, rng, leaf_objective, leaf_dots, restarts, passes)
        bisection.statistics[2] = np.bincount(bisection.labels, total_dots[leaf.members])
        return bisection

    def select_leaf(leaves: list[_Leaf]) -> _Leaf:
        statistics = _stack_statistics(leaves)
        leaf_terms = sum_criterion_terms(without_constants, statistics[:, :, None])
        # Column i holds the numerator and the denominator of all leaves except leaf i.
        other_terms = np.array(sum_criterion_terms(objective, statistics))[:, None] - leaf_terms
        candidates = [index for index, leaf in enumerate(leaves) if leaf.is_divisible]
        candidates = [max(candidates, key=lambda i: len(leaves[i].members))] if largest_first else candidates
        split_statistics = []
        for index in candidates:
            leaf = leaves[index]
            if leaf.bisection is None:
                numerator, denominator = other_terms[:, index]
                leaf_objective = objective._replace(numerator=numerator, denominator=denominator)
                leaf.bisection = split_leaf(leaf, leaf_objective)
            split_statistics.append(leaf.bisection.statistics)
        split_terms = sum_criterion_terms(without_constants, np.stack(split_statistics, axis=1))
        numerators, denominators = other_terms[:, candidates] + split_terms
        return leaves[candidates[np.argmax(numerators / denominators)]]

    for labels, statistics in _split_repeatedly(vectors, ks, select_leaf):
        yield labels, compute_objective(objective, *sum_criterion_terms(objective, statistics), backend.unit)


def _split_repeatedly(
    vectors: DocumentMatrix, ks: Sequence[int], select_leaf: Callable[[list[_Leaf]], _Leaf]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Replace the selected leaf by its bisection, and yield the labels and statistics at each k."""

    def create_leaf(members: np.ndarray, statistics: np.ndarray) -> _Leaf:
        return _Leaf(members, statistics, bool(np.ptp(vectors.signatures[members]) > 0))

    squared_norm = np.square(vectors.fixed_point_rows.sum(axis=0)).sum()
    leaves = [create_leaf(np.arange(len(vectors)), np.array([len(vectors), squared_norm, squared_norm]))]
    labels = np.zeros(len(vectors), dtype=np.int32)
    for k in ks:
        for _ in track_progress(range(len(leaves), k), "splits"):
            parent = select_leaf(leaves)
            assert parent.bisection is not None
            sides, statistics = parent.bisection
            left, right = (create_leaf(parent.members[sides == side], statistics[:, side]) for side in (0, 1))
            leaves[labels[left.members[0]]] = left
            labels[right.members] = len(leaves)
            leaves.append(right)
        yield labels.copy(), _stack_statistics(leaves)


def _stack_statistics(leaves: list[_Leaf]) -> np.ndarray:
    return np.array([leaf.statistics for leaf in leaves]).T


def _select_backend(vectors: DocumentMatrix, ks: Sequence[int], restarts: int, passes: int) -> TermBackend:
    # Each level of the tree reads all documents, but the n x n work halves from level to level.
    levels = np.log2(max(ks)) + (max(ks) > 2)
    return vectors.select_backend(restarts * levels, 2, passes, gram_size=min(1, 3 / max(levels, 1)))


def _prepare_split(backend: TermBackend, leaf: _Leaf, seed: int) -> tuple[TermBackend, RandomStream]:
    """Return the leaf's rows, and a random stream that does not depend on the order of the splits."""
    is_root = len(leaf.members) == len(backend.squared_norms)
    rng = RandomStream(seed, int(leaf.members[0]), len(leaf.members))
    return backend if is_root else backend.select_rows(leaf.members), rng
