import numpy as np
import pytest
from scipy import sparse
from sklearn.cluster import KMeans

import textclust as tc
from tests.algorithms import naive
from textclust.algorithms.criteria import CRITERIA
from textclust.algorithms.dispatch import fit_sweep
from textclust.algorithms.document_matrix import DocumentMatrix
from textclust.algorithms.kernels.dense_lloyd import DenseBackend, iterate_dense_lloyd
from textclust.algorithms.kernels.dot_products import SparseBackend
from textclust.algorithms.kernels.lloyd import iterate_lloyd
from textclust.algorithms.kernels.restarts import run_restarts
from textclust.algorithms.kmeans import run_lloyd
from textclust.algorithms.random_stream import RandomStream


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("dense", [False, True])
def test_lloyd_matches_scikit_learn_from_the_same_seeds(seed, dense):
    vectors = DocumentMatrix(naive.make_topic_rows(seed, n=700))
    backend = (
        DenseBackend(vectors.rows.toarray())
        if dense
        else SparseBackend(vectors.fixed_point_rows.astype(np.int32), vectors.unit)
    )
    X, starts = vectors.fixed_point_rows.toarray(), []

    def optimise(state, batch, _):
        starts.append(X[batch.labels[0] >= 0])
        if dense:
            iterate_dense_lloyd(state, batch, 300)
        else:
            iterate_lloyd(state, batch, False, 300, 0, None)

    actual = run_restarts(backend, 6, 1, RandomStream(seed), CRITERIA["I1"], np.zeros(700), optimise).labels
    assert naive.get_groups(actual) == naive.get_groups(KMeans(6, init=starts[0], tol=0).fit_predict(X))


@pytest.mark.parametrize("seed", range(12))
def test_dense_filters_change_no_label(seed):
    """A coarse grid gives ties and empty clusters; widely varying lengths stress the rounding bound."""
    rng = np.random.default_rng(seed)
    points = (
        rng.integers(1, 5, (400, 3))
        if seed % 2
        else rng.lognormal(0, 2, (400, 1)) * rng.normal(size=(400, 9))
    )
    dense = DenseBackend(points + 0.0)
    # Stored zeros keep the rows that round to 0 from being empty.
    rows = sparse.csr_array(dense.points.astype(np.int32) + 10**6)
    rows.data -= 10**6
    backends = dense, SparseBackend(rows, dense.unit)
    actual, expected = (run_lloyd(backend, 5 + 3 * seed, RandomStream(seed), 3, 300) for backend in backends)
    np.testing.assert_array_equal(actual.labels, expected.labels)
    np.testing.assert_array_equal(actual.statistics[:2], expected.statistics[:2])


def test_spherical_ends_with_every_document_at_its_most_similar_centroid():
    X = naive.make_topic_rows(0, n=300, groups=1)
    labels = tc.cluster(X, "Spherical", 8)
    sums = np.array([X[labels == c].sum(axis=0) for c in range(8)])
    np.testing.assert_array_equal((X @ sums.T / np.linalg.norm(sums, axis=1)).argmax(axis=1), labels)
    assert (labels != tc.cluster(X, "Kmeans", 8)).any()


@pytest.mark.parametrize("name", ["Kmeans", "RB-Kmeans"])
def test_objective_is_the_inertia(name):
    X = naive.make_topic_rows(1, n=200)
    labels, objective = fit_sweep(DocumentMatrix(X), name, [7])[7]
    assert objective == pytest.approx(naive.compute_inertia(X, labels), rel=1e-4)


def test_more_restarts_are_never_worse():
    vectors = DocumentMatrix(naive.make_topic_rows(2, n=200))
    objectives = [fit_sweep(vectors, "Kmeans", [9], restarts=r)[9].objective for r in (1, 3, 20, 100)]
    assert objectives == sorted(objectives, reverse=True)
    assert objectives[-1] < objectives[0]


def test_rb_kmeans_splits_the_largest_cluster():
    by_k = tc.sweep(naive.make_topic_rows(3, n=200), "RB-Kmeans", range(1, 15))
    for k in range(1, 14):
        (split,) = naive.get_groups(by_k[k]) - naive.get_groups(by_k[k + 1])
        assert len(split) == np.bincount(by_k[k]).max()
