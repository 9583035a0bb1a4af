import math

import numpy as np
import pytest
from scipy import sparse

from textclust.errors import InputError
from textclust.weighting import WEIGHTINGS, fit_weighting, scale_to_unit_rows, weight

COUNTS = np.array([[2, 1, 0], [0, 1, 1], [1, 0, 0], [0, 6, 0]])


def normalize(row):
    return np.array(row) / (math.hypot(*row) or 1)


def compute_naive_weights(counts, name, k1, b):
    documents = [row for row in counts.tolist() if any(row)]
    mean = sum(map(sum, documents)) / len(documents)

    def compute_weight(row, j):
        tf = row[j]
        if tf == 0 or name == "binary":
            return float(tf > 0)
        if "bm25" in name:
            tf = tf * (k1 + 1) / (tf + k1 * (1 - b + b * sum(row) / mean))
        return tf * math.log(len(documents) / sum(d[j] > 0 for d in documents)) if "idf" in name else tf

    return [normalize([compute_weight(row, j) for j in range(len(row))]) for row in counts.tolist()]


@pytest.mark.parametrize(
    ("name", "first_row"),
    [
        ("binary", [1, 1, 0]),
        ("tf", [2, 1, 0]),
        ("tf-idf", [2 * math.log(2), math.log(4 / 3), 0]),
        # The first document has the mean length, 3.
        ("bm25-tf", [42 / 22, 21 / 21, 0]),
        ("bm25-tf-idf", [42 / 22 * math.log(2), math.log(4 / 3), 0]),
    ],
)
def test_worked_example(name, first_row):
    np.testing.assert_allclose(weight(COUNTS, name).toarray()[0], normalize(first_row))


@pytest.mark.parametrize("name", WEIGHTINGS)
@pytest.mark.parametrize(("k1", "b"), [(20, 1), (0, 1), (1.2, 0.75), (5, 0)])
def test_equals_the_formula_and_leaves_the_input(name, k1, b):
    counts = np.random.default_rng(0).poisson(0.5, (30, 8))
    counts[[0, 7, -1]] = 0
    matrix = sparse.csr_array(counts, dtype=float)
    result = weight(matrix, name, k1, b)
    np.testing.assert_allclose(result.toarray(), compute_naive_weights(counts, name, k1, b))
    np.testing.assert_array_equal(matrix.toarray(), counts)


@pytest.mark.parametrize("name", WEIGHTINGS)
def test_empty_documents_have_no_effect(name):
    padded = np.vstack([COUNTS, np.zeros((3, 3))])
    np.testing.assert_array_equal(weight(padded, name).toarray()[:4], weight(COUNTS, name).toarray())
    assert weight(np.zeros((2, 2)), name).nnz == 0


def test_a_term_in_every_document_is_not_stored():
    assert np.diff(weight([[1, 0], [1, 2]], "tf-idf").indptr).tolist() == [0, 1]


def test_a_new_document_contributes_only_its_own_length():
    fitted = fit_weighting([[2, 1, 0, 0], [0, 1, 1, 0], [1, 0, 0, 0]], "bm25-tf-idf", k1=1)
    expected = [1 / (1 + 4) * math.log(3 / 2), 0, 3 / (3 + 4) * math.log(3), 0]
    np.testing.assert_allclose(fitted.apply([[1, 0, 3, 4]]).toarray()[0], normalize(expected))
    with pytest.raises(InputError, match="fitted on 4 terms, not 2"):
        fitted.apply([[1, 2]])


@pytest.mark.parametrize("scale", [1e-310, 1e-200, 1, 1e200, 1e307])
def test_unit_rows_at_any_scale(scale):
    rows = sparse.csr_array(np.array([[0, 0], [3, -4], [0, 0]]) * scale, dtype=float)
    np.testing.assert_allclose(scale_to_unit_rows(rows).toarray(), [[0, 0], [0.6, -0.8], [0, 0]])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((COUNTS, "tfidf"), "choose from binary"),
        ((COUNTS, "bm25-tf", -1), "k1 must"),
        ((COUNTS, "bm25-tf", math.nan), "k1 must"),
        ((COUNTS, "bm25-tf", 1, 2), "b must"),
        (([[1, -1]], "tf"), "row 0, column 1"),
        (([[1e308, 1e308], [1, 1], [1, 1]], "bm25-tf"), "too large"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(InputError, match=message):
        weight(*arguments)
