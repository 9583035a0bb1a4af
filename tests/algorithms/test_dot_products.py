import itertools

import numpy as np
import pytest

from tests.algorithms import naive
from textclust.algorithms import pairwise
from textclust.algorithms.dispatch import fit_sweep
from textclust.algorithms.document_matrix import DocumentMatrix
from textclust.algorithms.kernels import restarts
from textclust.algorithms.kernels.dot_products import Costs, GramBackend, SparseBackend
from textclust.algorithms.pairwise import compute_similarity_matrix, find_nearest_neighbours


@pytest.mark.parametrize("name", ["Kmeans", "Spherical", "RB-Kmeans", "Direct-I2", "Direct-H1", "RB-H1"])
def test_backend_batch_size_and_chunk_size_do_not_change_the_result(name, monkeypatch):
    vectors = DocumentMatrix(naive.make_topic_rows(0, n=300))
    rows, unit = vectors.fixed_point_rows.astype(np.int32), vectors.unit
    gram = GramBackend(compute_similarity_matrix(rows, np.int32), unit)
    # The last back end starts with sparse sums, and switches once under a third of the documents move.
    monkeypatch.setattr(Costs, "estimate", lambda n, nonzeros: Costs(300, -1e9, n * 100 / 8))
    results = []
    for backend in (gram, SparseBackend(rows, unit), SparseBackend(rows, unit, gram)):
        monkeypatch.setattr(vectors, "select_backend", lambda *_, gram_size=1, backend=backend: backend)
        results.append(fit_sweep(vectors, name, [2, 9, 20, 45]))
        monkeypatch.setattr(restarts, "_SLOTS_PER_BATCH", 1)
        monkeypatch.setattr(restarts, "_ADDITIONS_PER_CALL", 1)
    for result, (k, (labels, objective)) in itertools.product(results[1:], results[0].items()):
        np.testing.assert_array_equal(result[k].labels, labels)
        assert result[k].objective == objective


def test_sums_of_many_duplicate_documents_do_not_overflow():
    X = np.zeros((150_000, 2))
    X[:100_000, 0] = X[100_000:, 1] = 1
    labels, objective = fit_sweep(DocumentMatrix(X), "Direct-I2", [2], restarts=1)[2]
    assert np.bincount(labels).tolist() == [100_000, 50_000]
    assert objective == pytest.approx(150_000)


def test_both_routes_give_the_matrix_product(monkeypatch):
    X, results = naive.make_topic_rows(1, n=150), []
    for times in ((1, 2), (2, 1)):
        monkeypatch.setattr(pairwise, "estimate_product_times", lambda _, times=times: times)
        results.append(similarities := compute_similarity_matrix(naive.to_csr(X)))
    np.testing.assert_array_equal(*results)
    np.testing.assert_allclose(similarities, X @ X.T, atol=1e-14)
    np.testing.assert_array_equal(similarities, similarities.T)


def test_neighbours_are_sorted_with_ties_broken_by_index():
    X = np.random.default_rng(0).integers(0, 3, (150, 6)).astype(float)
    products = X @ X.T
    np.fill_diagonal(products, -1)
    neighbours, similarities = find_nearest_neighbours(150, pairwise.iter_upper_blocks(naive.to_csr(X)), 7)
    np.testing.assert_array_equal(neighbours, np.argsort(-products, kind="stable")[:, :7])
    np.testing.assert_array_equal(similarities, np.take_along_axis(products, neighbours, axis=1))
