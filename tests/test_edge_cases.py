"""Edge cases that have caused bugs in other clustering tools, tested through the estimators."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline

import textclust as tc
from textclust.errors import EmptyDocumentWarning, InputError

every_algorithm = pytest.mark.parametrize("algorithm", tc.ALGORITHMS)
every_weighting = pytest.mark.parametrize("weighting", tc.WEIGHTINGS)
TEXTS = ["cats purr", "cats sleep and purr", "stocks fell", "stocks rose and fell"]


def fit_labels(X, k, algorithm="Direct-I2", seed=0):
    return tc.DocumentClusterer(k, algorithm, random_state=seed).fit_predict(X).tolist()


def build_pipeline(algorithm="Direct-I2", weighting="bm25-tf-idf"):
    return make_pipeline(tc.TextVectorizer(), tc.TermWeighting(weighting), tc.DocumentClusterer(2, algorithm))


@every_algorithm
def test_labels_are_invariant_to_row_norm(algorithm):
    model = tc.DocumentClusterer(2, algorithm).fit([[1, 0], [9, 0], [0, 1]])
    assert model.labels_.tolist() == [0, 0, 1]
    assert model.predict([[1e-9, 0], [0, 1e9]]).tolist() == [0, 1]


@every_algorithm
def test_fewer_distinct_documents_than_clusters(algorithm):
    with pytest.raises(InputError, match="3 clusters from 1 distinct"):
        fit_labels([[1], [3], [5]], 3, algorithm)


@every_algorithm
def test_duplicates_leave_no_cluster_empty(algorithm):
    for seed in range(5):
        assert set(fit_labels(np.eye(3)[[0, 0, 1, 2]], 3, algorithm, seed)) == {0, 1, 2}


@every_algorithm
@pytest.mark.parametrize(("shared", "empty"), [("", "the and of"), (" news", "news")])
def test_a_document_with_no_terms(algorithm, shared, empty):
    texts = [text + shared for text in TEXTS]
    with pytest.warns(EmptyDocumentWarning, match=r"\b1$") as caught:
        labels = build_pipeline(algorithm).fit_predict([texts[0], empty, *texts[1:]])
    assert len(caught) == 1
    assert labels.tolist() == [0, -1, 0, 1, 1]


def test_an_empty_document_is_named_and_left_out_of_the_scores():
    table = pd.DataFrame([[1, 0], [0, 0], [0, 1]], index=["a", "blank", "c"])
    with pytest.warns(EmptyDocumentWarning, match="'blank'"):
        labels = fit_labels(table, 2)
    scores = tc.external_scores(["x", "x", "y"], labels, exclude_noise=True)
    assert (scores["NMI"], scores.left_out) == (pytest.approx(1), 1)


@every_weighting
def test_an_empty_document_changes_no_other_weight(weighting):
    steps = build_pipeline(weighting=weighting)[:2]
    assert (steps.fit_transform([*TEXTS, "the"])[:-1] != steps.fit_transform(TEXTS)).nnz == 0


def test_bm25_takes_only_the_length_from_a_new_document():
    weighting = tc.TermWeighting("bm25-tf-idf", k1=2, b=0.75).fit([[2, 1, 0], [1, 0, 1], [0, 0, 4]])
    tf, idf, mean_length = np.array([1, 5, 2]), np.log([3 / 2, 3, 3 / 2]), 3
    expected = idf * tf * 3 / (tf + 2 * (0.25 + 0.75 * tf.sum() / mean_length))
    assert weighting.transform([tf]).toarray()[0] == pytest.approx(expected / np.linalg.norm(expected))


@every_weighting
def test_a_term_in_half_of_the_documents_has_a_positive_weight(weighting):
    weights = tc.TermWeighting(weighting).fit_transform([[1, 1, 0], [1, 1, 0], [0, 1, 1], [0, 0, 1]])
    assert weights[0, 0] > 0
    assert weights.min() >= 0


@pytest.mark.parametrize("container", [np.array, sparse.csr_array, sparse.csc_matrix, pd.DataFrame])
@pytest.mark.parametrize("value", [-1, np.nan, np.inf])
def test_invalid_count_error_names_row_and_column(value, container):
    valid, invalid = np.ones((3, 3)), container(np.array([[1, 1, 1], [1, 1, value], [value, 1, 1]]))
    calls = [tc.TermWeighting().fit, tc.TermWeighting().fit(valid).transform]
    if value != -1:
        calls += [tc.DocumentClusterer(1).fit, tc.DocumentClusterer(1).fit(valid).predict]
    for call in calls:
        with pytest.raises(InputError, match="row 1, column 2"):
            call(invalid)


@every_algorithm
def test_sparse_input_stays_sparse_and_unchanged(algorithm):
    rng, (n, n_terms) = np.random.default_rng(0), (200, 200_000)
    columns = rng.integers(40, size=n * 8) * (n_terms // 40)
    X = sparse.csr_array((rng.integers(1, 5, n * 8) * 1.0, columns, np.arange(n + 1) * 8), (n, n_terms))
    before = X.data.copy(), X.indices.copy()
    model = make_pipeline(tc.TermWeighting(), tc.DocumentClusterer(3, algorithm))
    model.fit(X).predict(X)  # Compile first, so that its allocations are not traced.
    tracemalloc.start()
    try:
        model.fit(X).predict(X)
        model[-1].fit(X).predict(X)
        assert tracemalloc.get_traced_memory()[1] < n * n_terms * 8 / 3
    finally:
        tracemalloc.stop()
    assert np.array_equal(X.data, before[0])
    assert np.array_equal(X.indices, before[1])


@pytest.mark.parametrize("algorithm", ["Spect-Un", "Spect-RW", "Spect-Sy"])
def test_spectral_finds_connected_components(algorithm):
    X = sparse.block_diag([[[2, 1], [1, 2]]] * 3)
    assert fit_labels(X, 3, algorithm) == [0, 0, 1, 1, 2, 2]


@pytest.mark.parametrize("algorithm", ["Spect-Un", "Spect-RW", "Spect-Sy", "PCA-Kmeans"])
def test_fewer_documents_than_neighbours_or_components(algorithm):
    model = build_pipeline(algorithm).fit(TEXTS)
    assert model[-1].labels_.tolist() == model.predict(TEXTS).tolist() == [0, 0, 1, 1]


def test_labels_are_independent_of_n_jobs():
    X = np.random.default_rng(0).poisson(0.5, (90, 30))
    model = make_pipeline(tc.TermWeighting(), tc.DocumentClusterer(5))
    serial, parallel = (cross_val_predict(model, X, cv=2, n_jobs=n_jobs) for n_jobs in (1, 2))
    assert serial.tolist() == parallel.tolist()


@pytest.mark.parametrize(
    "content", [b"3 2 2\n\n2 5\n1 1\n", b" 3 2 2 \r\n\r\n 2  5 \r\n1 1\r\n", b"3 2\n0 0\n0 5\n1 0\n"]
)
def test_a_cluto_file_with_an_empty_row(tmp_path, content):
    (tmp_path / "x.mat").write_bytes(content)
    with pytest.warns(EmptyDocumentWarning):
        assert fit_labels(tc.read_corpus(tmp_path / "x.mat").counts, 2) == [-1, 0, 1]
