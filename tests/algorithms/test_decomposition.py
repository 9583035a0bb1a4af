import numpy as np
import pytest

from textclust.algorithms.decomposition import compute_leading_eigenpairs


@pytest.mark.parametrize(("n", "count"), [(40, 2), (300, 2), (300, 32)])
def test_tied_eigenvalues_are_all_returned(n, count):
    centring = np.eye(n) - 1 / n
    values, vectors = compute_leading_eigenpairs(centring, count)
    assert values == pytest.approx(np.ones(count))
    assert centring @ vectors == pytest.approx(vectors)
    assert vectors.T @ vectors == pytest.approx(np.eye(count))
