import numpy as np
import pytest

import textclust as tc
from tests.algorithms.naive import agglomerate, get_groups, make_topic_rows
from textclust.algorithms import consensus
from textclust.algorithms.document_matrix import DocumentMatrix


def make_noisy_partitions(classes, runs, seed):
    """Partitions that each move a third of the documents at random, and permute the labels."""
    rng, k = np.random.default_rng(seed), classes.max() + 1
    moved = rng.random((runs, len(classes))) < 1 / 3
    labels = np.where(moved, rng.integers(k, size=moved.shape), classes)
    return np.array([rng.permutation(k)[row] for row in labels])


@pytest.mark.parametrize("seed", range(3))
def test_consensus_is_average_linkage_on_coassociation(seed):
    # This many partitions make a tie unlikely.
    partitions = make_noisy_partitions(np.arange(14) % 3, 5003, seed)
    coassociation = (partitions[:, :, None] == partitions[:, None, :]).mean(axis=0)
    expected = agglomerate(coassociation, lambda groups, a, b: coassociation[np.ix_(list(a), list(b))].mean())
    for k in (2, 3, 5, 9):
        assert get_groups(consensus.compute_consensus_labels(partitions, k, 0)) == expected[k]


@pytest.mark.parametrize("cells", [10**6, 50])
def test_documents_outside_the_sample_join_their_class(monkeypatch, cells):
    monkeypatch.setattr(consensus, "_MAX_SAMPLE_SIZE", 40)
    monkeypatch.setattr(consensus, "_CELLS_PER_BLOCK", cells)
    classes = np.repeat(range(4), [300, 100, 60, 40])
    assert get_groups(
        consensus.compute_consensus_labels(make_noisy_partitions(classes, 60, 0), 4, 0)
    ) == get_groups(classes)


@pytest.mark.parametrize("k", [1, 7, 60])
def test_a_sample_smaller_than_k_still_gives_k_clusters(monkeypatch, k):
    monkeypatch.setattr(consensus, "_MAX_SAMPLE_SIZE", 3)
    assert len(set(tc.cluster(make_topic_rows(0, n=60), "Consensus", k))) == k


def test_base_partitions_have_k_to_one_and_a_half_k_clusters():
    runs = consensus.generate_base_partitions(DocumentMatrix(make_topic_rows(0)), 8, 0, runs=5, passes=2)
    assert [len(set(labels)) for labels in runs] == [8, 9, 10, 11, 12]
