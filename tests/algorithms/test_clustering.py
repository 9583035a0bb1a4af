"""The contract that every registered algorithm satisfies."""

import numpy as np
import pytest
from scipy import sparse

import textclust as tc
from tests.algorithms.naive import get_groups, make_topic_rows, to_csr
from textclust.errors import EmptyDocumentWarning, TooLargeError
from textclust.memory import limit_memory

parametrize_algorithms = pytest.mark.parametrize("name", tc.ALGORITHMS)


@parametrize_algorithms
def test_exactly_k_clusters_for_every_k_and_sweep_equals_cluster(name):
    X = make_topic_rows(1, n=36)
    by_k = tc.sweep(X, name, range(1, 37), seed=3)
    for k, labels in by_k.items():
        assert sorted(set(labels)) == list(range(k))
    for k in (1, 2, 7, 33):
        np.testing.assert_array_equal(tc.cluster(to_csr(X), name.upper(), k, seed=3), by_k[k])


@parametrize_algorithms
def test_labels_are_invariant_to_row_norm(name):
    assert tc.cluster([[1, 0], [9, 0], [0, 1]], name, 2).tolist() == [0, 0, 1]
    assert tc.cluster([[1e-200, 0], [1e200, 0], [0, 1]], name, 2).tolist() == [0, 0, 1]


@parametrize_algorithms
def test_duplicates_still_give_k_clusters(name):
    a, b, c = [3, 1, 0, 0], [0, 2, 1, 0], [1, 0, 0, 4]
    for seed in range(20):
        assert len(set(tc.cluster([a, a, b, c], name, 3, seed))) == 3
        assert len(set(tc.cluster([a] * 30 + [b, c], name, 3, seed))) == 3


@parametrize_algorithms
def test_random_small_counts_with_ties_give_k_clusters(name):
    rng = np.random.default_rng(0)
    for seed in range(40):
        X = rng.integers(0, 2, size=(rng.integers(1, 14), rng.integers(1, 6)))
        X[X.sum(axis=1) == 0, 0] = 1
        for k, labels in tc.sweep(X, name, range(1, len(np.unique(X, axis=0)) + 1), seed).items():
            assert len(set(labels)) == k


@parametrize_algorithms
def test_empty_document_gets_minus_one_and_changes_no_other_label(name):
    X = make_topic_rows(2)
    with pytest.warns(EmptyDocumentWarning, match="-1: 5$") as caught:
        labels = tc.cluster(np.insert(X, 5, 0, axis=0), name, 4)
    assert [warning.filename for warning in caught] == [__file__]
    np.testing.assert_array_equal(labels, np.insert(tc.cluster(X, name, 4), 5, -1))


@parametrize_algorithms
def test_input_is_not_changed_or_made_dense(name):
    narrow = to_csr(5 * make_topic_rows(3, n=600))
    # Dense, this would take 48 GB.
    wide = sparse.csr_array((narrow.data.copy(), narrow.indices * 300_000, narrow.indptr), shape=(600, 10**7))
    np.testing.assert_array_equal(tc.cluster(wide, name, 3), tc.cluster(narrow, name, 3))
    np.testing.assert_array_equal(wide.data, narrow.data)


@pytest.mark.parametrize("name", [name for name in tc.ALGORITHMS if not name.endswith("E1")])
def test_well_separated_topics_are_recovered(name):
    rng = np.random.default_rng(0)
    classes = rng.permutation(np.repeat(range(3), 30))
    X = np.repeat(np.eye(3), 10, axis=1)[classes] * (1 + rng.random((90, 30))) + 0.05 * rng.random((90, 30))
    assert get_groups(tc.cluster(X, name, 3)) == get_groups(classes)


@parametrize_algorithms
def test_only_random_algorithms_depend_on_the_seed(name):
    X = make_topic_rows(4, n=150, groups=1)
    settings = {"restarts": 1} if tc.ALGORITHMS[name].random else {}
    partitions = {tuple(tc.cluster(X, name, 12, seed, **settings)) for seed in range(4)}
    assert (len(partitions) > 1) == tc.ALGORITHMS[name].random


@pytest.mark.parametrize("name", ["NC-NMF", "Direct-H1", "RB-E1", "Agglo-H2"])
def test_negative_weights_raise_where_unsupported(name):
    with pytest.raises(tc.InputError, match="row 1, column 0"):
        tc.cluster([[1, 0], [-1, 2], [0, 1]], name, 2)


@pytest.mark.parametrize("name", ["Kmeans", "Direct-I2", "RB-I2", "Agglo-I2", "PAM", "UPGMA", "PCA-Kmeans"])
def test_signed_vectors_are_clustered(name):
    X = np.repeat([[1.0, 1], [-1, -1]], 10, axis=0) + np.random.default_rng(0).normal(0, 0.1, (20, 2))
    assert tc.cluster(X, name, 2).tolist() == [0] * 10 + [1] * 10


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"X": [[1], [3], [5]], "k": 3}, "3 clusters from 1 distinct"),
        ({"X": [[0], [0]]}, "2 clusters from 0 distinct"),
        ({"X": [[1, 0], [0, np.nan]]}, "row 1, column 1"),
        ({"X": ["some", "text"]}, "table of real numbers"),
        ({"k": 0}, "k must be"),
        ({"k": 2.5}, "k must be"),
        ({"seed": -1}, "seed must be"),
        ({"algorithm": "k-mean"}, "choose from Kmeans, PAM"),
        ({"restart": 3}, "it has restarts, iterations"),
        ({"restarts": 0}, "restarts must be"),
    ],
)
def test_invalid_arguments_raise_input_error(arguments, message):
    with pytest.raises(tc.InputError, match=message):
        tc.cluster(**{"X": np.eye(3), "algorithm": "Kmeans", "k": 2, **arguments})


def test_memory_limit_rejects_quadratic_algorithms_only():
    X = make_topic_rows(5, n=1000)
    with limit_memory(10**6):
        with pytest.raises(TooLargeError, match=r"0\.008 GB.*Direct-I2"):
            tc.cluster(X, "UPGMA", 4)
        memory_limited_labels = tc.cluster(X, "Direct-I2", 4)
    np.testing.assert_array_equal(memory_limited_labels, tc.cluster(X, "Direct-I2", 4))
