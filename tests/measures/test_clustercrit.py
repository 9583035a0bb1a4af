import numpy as np
import pytest
from scipy import sparse

from textclust.measures.clustercrit import compute_mixed_share, compute_old_silhouette_and_db
from textclust.measures.internal import internal_scores


def test_old_definitions_match_clustercrit_1_2_6():
    i = np.arange(40, dtype=np.int32)
    X, labels = sparse.csr_array(np.column_stack([i * 7 % 11, i * i % 13, i % 4 * 3]), dtype=float), i % 4
    # Output of `intCriteria` of that version, built from its source.
    concordance = {"G": -0.2878703773, "G_p": 0.2289095133, "T": -0.1716357728}
    g_plus = internal_scores(X, labels)["G_p"]
    # That version swaps s+ and s-, and counts ties in s-.
    mixed = compute_mixed_share(labels)
    plus, minus = g_plus, mixed - g_plus
    actual = {"G": (plus - minus) / mixed, "G_p": minus, "T": (plus - minus) / np.sqrt(mixed)}
    assert actual == pytest.approx(concordance)
    (values,) = compute_old_silhouette_and_db(X, labels[None])
    assert values == pytest.approx((0.03859547996, 2.35737133717))
