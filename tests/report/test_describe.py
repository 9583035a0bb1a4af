import doctest

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics.cluster import contingency_matrix

from textclust import InputError, recipe
from textclust.report import describe, plots
from textclust.report.describe import Clusters, confusion_table, measures_table


def normalize_rows(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


@pytest.mark.parametrize("module", [describe, plots, recipe])
def test_doctests_pass(module):
    failed, attempted = doctest.testmod(module, optionflags=doctest.ELLIPSIS)
    assert attempted
    assert not failed


@pytest.mark.parametrize("seed", range(6))
def test_tables_equal_their_definitions(seed):
    rng = np.random.default_rng(seed)
    X = (rng.random((30, 80)) - 0.3 * (seed % 2)) * (rng.random((30, 80)) < 0.05)
    X[np.arange(30), rng.integers(80, size=30)] = 1
    labels = rng.permutation(np.resize([-1, 2, 5, 5, 7, 7, 7], 30))
    clusters, rows = Clusters(sparse.csr_array(X), labels, terms=range(80)), normalize_rows(X)
    summary, typical = clusters.summary(), clusters.typical_documents(2)
    assert summary.index.tolist() == [2, 5, 7]
    for label in summary.index:
        inside, outside = rows[labels == label], rows[(labels != label) & (labels >= 0)]
        expected = [len(inside), (inside @ inside.T).mean(), (inside @ outside.T).mean()]
        assert summary.loc[label].tolist()[:3] == pytest.approx(expected, abs=1e-9)
        centroid = normalize_rows(inside.sum(axis=0))
        differences = centroid - normalize_rows(outside.sum(axis=0))
        for table, vector in (
            (clusters.descriptive_terms(6), centroid),
            (clusters.discriminating_terms(6), differences),
        ):
            table, shares = table[table.cluster == label], normalize_rows(vector) ** 2
            np.testing.assert_allclose(table.share, np.sort(shares)[::-1][:6])
            np.testing.assert_allclose(table.share, shares[table.term])
        assert table.more.tolist() == (differences[table.term] > 0).tolist()
        nearest = typical[typical.cluster == label]
        np.testing.assert_allclose(nearest.similarity, np.sort(inside @ centroid)[::-1][:2])
        np.testing.assert_allclose(nearest.similarity, rows[nearest.row] @ centroid)
        assert nearest.document.tolist() == [str(row + 1) for row in nearest.row]


def test_single_cluster_has_no_external_similarity_or_discriminating_terms():
    clusters = Clusters([[1, 0], [0, 1]], [0, 0])
    assert np.isnan(clusters.summary().external[0])
    assert clusters.discriminating_terms().empty


def test_string_labels_ignore_the_series_index():
    labels = pd.Series(["b", "a", "b"], index=[7, 8, 9])
    assert Clusters([[1, 0], [0, 1], [2, 0]], labels).names() == ["a: #2", "b: #1"]
    assert confusion_table(pd.Series(["x", "y", "x"]), labels).to_numpy().tolist() == [[0, 1], [2, 0]]


def test_sparse_input_stays_sparse_and_unchanged():
    X = sparse.csr_array(([3.0] * 20_000, (range(20_000), np.arange(20_000) * 50)), shape=(20_000, 10**6))
    clusters = Clusters(X, np.arange(20_000) % 2)
    assert clusters.summary().internal.tolist() == pytest.approx([1e-4, 1e-4])
    assert len(clusters.discriminating_terms()) == 20
    assert (X.data == 3).all()


def test_confusion_and_measures_exclude_label_minus_one_on_request():
    rng = np.random.default_rng(0)
    classes, labels = rng.choice(["a", "b", "c"], 60), rng.integers(-1, 4, 60)
    expected = contingency_matrix(labels[labels >= 0], classes[labels >= 0])
    np.testing.assert_array_equal(confusion_table(classes, labels), contingency_matrix(labels, classes))
    np.testing.assert_array_equal(confusion_table(classes, labels, exclude_noise=True), expected)
    measures = measures_table(classes, labels, exclude_noise=True).iloc[0]
    assert measures["PQ"] == pytest.approx(expected.max(axis=1).sum() / expected.sum())
    assert measures["left out"] == (labels < 0).sum()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Clusters(np.eye(2), [0]), "X is 2 x 2, but labels has length 1"),
        (lambda: Clusters(np.eye(2), [0, 1], terms="abc"), "terms has length 3"),
        (lambda: Clusters(np.eye(2), [-1, -1]), "all labels are -1"),
        (lambda: Clusters([[1, np.nan]], [0]), "row 0, column 1"),
        (lambda: Clusters(np.eye(2), [0, 1]).descriptive_terms(0), "top must be"),
        (lambda: confusion_table(["a"], [0, 1]), "classes has length 1, but labels has length 2"),
    ],
)
def test_invalid_input_raises_input_error(call, message):
    with pytest.raises(InputError, match=message):
        call()
