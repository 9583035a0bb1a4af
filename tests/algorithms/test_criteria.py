"""Direct, RB and Agglo against the formulas of the criteria."""

import numpy as np
import pytest

import textclust as tc
from tests.algorithms import naive
from textclust.algorithms.criteria import CRITERIA
from textclust.algorithms.dispatch import fit_sweep
from textclust.algorithms.document_matrix import DocumentMatrix
from textclust.algorithms.kernels.dot_products import SparseBackend
from textclust.algorithms.kernels.moves import assign_initial_labels, refine_labels
from textclust.algorithms.kernels.restarts import run_restarts
from textclust.algorithms.random_stream import RandomStream

pytestmark = pytest.mark.parametrize("criterion", CRITERIA)


@pytest.mark.parametrize("method", ["Direct", "RB", "Agglo"])
def test_incremental_value_equals_the_formula(criterion, method):
    X = naive.make_topic_rows(0, n=120)
    vectors = DocumentMatrix(X)
    exact = X if method == "Agglo" else vectors.fixed_point_rows.toarray() / vectors.unit
    for labels, objective in fit_sweep(vectors, f"{method}-{criterion}", [1, 2, 5, 17]).values():
        assert objective == pytest.approx(
            naive.compute_criterion(criterion, exact, naive.get_groups(labels)), rel=1e-11
        )
        assert objective == pytest.approx(
            naive.compute_criterion(criterion, X, naive.get_groups(labels)), rel=1e-4
        )


@pytest.mark.parametrize("seed", range(5))
def test_agglo_matches_exhaustive_search(criterion, seed):
    X = naive.make_topic_rows(seed, n=26, terms=8 + 10 * seed)
    expected = naive.agglomerate(
        X, lambda groups, a, b: naive.compute_score(criterion, X, groups - {a, b} | {a | b})
    )
    for k, labels in tc.sweep(X, f"Agglo-{criterion}", range(1, 27)).items():
        assert naive.get_groups(labels) == expected[k]


def test_direct_matches_exhaustive_search(criterion):
    vectors, k, orders = (
        DocumentMatrix(naive.make_topic_rows(1, n=50)),
        5,
        RandomStream(1).generate_permutations(3, 50),
    )
    X, backend = (
        vectors.fixed_point_rows.toarray(),
        SparseBackend(vectors.fixed_point_rows.astype(np.int32), vectors.unit),
    )
    starts = []

    def optimise(state, batch, _):
        starts.append(batch.labels[0].copy())
        assign_initial_labels(state, batch, CRITERIA[criterion], orders[:1, :6].copy(), orders[0])
        refine_labels(state, batch, CRITERIA[criterion], orders[1:], 0)

    result = run_restarts(
        backend, k, 1, RandomStream(0), CRITERIA[criterion], backend.compute_total_dots(), optimise
    )
    labels = starts[0]
    assert sorted(labels[labels >= 0]) == list(range(k))
    for document in [*(i for i in orders[0] if labels[i] < 0), *orders[1:].ravel()]:
        if labels[document] < 0 or (labels == labels[document]).sum() > 1:
            options = [np.where(np.arange(50) == document, cluster, labels) for cluster in range(k)]
            labels = max(
                options, key=lambda option: naive.compute_score(criterion, X, naive.get_groups(option))
            )
    np.testing.assert_array_equal(result.labels, labels)


def test_rb_splits_the_cluster_that_leaves_the_best_criterion(criterion):
    X = naive.make_topic_rows(2, n=60)
    by_k = {k: naive.get_groups(labels) for k, labels in tc.sweep(X, f"RB-{criterion}", range(1, 61)).items()}
    # The full sweep splits every cluster, which reveals each one's candidate bisection.
    bisections = {(by_k[k] - by_k[k + 1]).pop(): by_k[k + 1] - by_k[k] for k in range(1, 60)}
    assert all(len(pair) == 2 for pair in bisections.values())
    for k in range(1, 20):
        options = [by_k[k] - {group} | bisections[group] for group in by_k[k] if len(group) > 1]
        assert by_k[k + 1] == max(options, key=lambda groups: naive.compute_score(criterion, X, groups))
