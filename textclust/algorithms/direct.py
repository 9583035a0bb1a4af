"""Direct k-way optimisation of a criterion function (Zhao and Karypis, 2004)."""

from collections.abc import Sequence

import numpy as np

from textclust.algorithms.criteria import Criterion, compute_objective, sum_criterion_terms
from textclust.algorithms.document_matrix import DocumentMatrix, SweepResults
from textclust.algorithms.kernels.dot_products import DotProductState, TermBackend
from textclust.algorithms.kernels.moves import assign_initial_labels, refine_labels
from textclust.algorithms.kernels.restarts import Partition, RestartBatch, run_passes, run_restarts
from textclust.algorithms.random_stream import RandomStream


def cluster_direct(
    vectors: DocumentMatrix, ks: Sequence[int], seed: int, criterion: str, restarts: int, passes: int
) -> SweepResults:
    """Move one document at a time to the cluster that gives the best `criterion`.

    Each of `restarts` runs starts from k random documents, and visits all documents in random order at
    most `passes` times. The best run is returned.
    """
    objective = vectors.get_criterion(criterion)
    backend = vectors.select_backend(restarts * len(ks), sum(ks) / len(ks), passes)
    total_dots = compute_total_dots(backend, objective)
    for k in ks:
        rng = RandomStream(seed, k)
        labels, statistics = run_direct(backend, k, rng, objective, total_dots, restarts, passes)
        yield labels, compute_objective(objective, *sum_criterion_terms(objective, statistics), backend.unit)


def compute_total_dots(backend: TermBackend, criterion: Criterion) -> np.ndarray:
    """Return each row's dot product with the sum of all rows, or zeros if `criterion` does not use it."""
    return backend.compute_total_dots() if criterion.external else np.zeros_like(backend.squared_norms)


def run_direct(
    backend: TermBackend,
    k: int,
    rng: RandomStream,
    criterion: Criterion,
    total_dots: np.ndarray,
    restarts: int,
    passes: int,
) -> Partition:
    """Return the best partition from `restarts` runs of direct optimisation."""
    # Restarts share the visiting orders, and thus each read of a document. The first assignments have
    # the largest effect, so each restart begins with a different slice of the first order.
    orders = rng.generate_permutations(passes, len(total_dots))
    prefixes = np.resize(orders[0], (restarts, len(total_dots) // 10 + 1))

    def optimise(state: DotProductState, batch: RestartBatch, members: slice) -> None:
        def refine(state: DotProductState, start: int, stop: int, min_moves: int) -> int:
            return refine_labels(state, batch, criterion, orders[1 + start : 1 + stop], min_moves)

        assign_initial_labels(state, batch, criterion, prefixes[members], orders[0])
        run_passes(backend, state, batch, passes - 1, refine)

    return run_restarts(backend, k, restarts, rng, criterion, total_dots, optimise)
