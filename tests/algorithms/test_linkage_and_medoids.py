import kmedoids
import numpy as np
import pytest

import textclust as tc
from tests.algorithms import naive
from textclust.algorithms.dispatch import fit_sweep
from textclust.algorithms.document_matrix import DocumentMatrix
from textclust.algorithms.linkage import call_interruptibly
from textclust.algorithms.pairwise import compute_similarity_matrix


@pytest.mark.parametrize(("name", "summary"), [("UPGMA", np.mean), ("Slink", np.max), ("Clink", np.min)])
def test_linkage_merges_the_most_similar_pair(name, summary):
    X = naive.make_topic_rows(0, n=25)
    expected = naive.agglomerate(X, lambda _, a, b: summary(X[list(a)] @ X[list(b)].T))
    for k, labels in tc.sweep(X, name, range(1, 26)).items():
        assert naive.get_groups(labels) == expected[k]


@pytest.mark.parametrize(
    ("name", "weighting", "published"), [("Clink", "tf", 0.585), ("UPGMA", "tf-idf", 0.688)]
)
def test_linkage_on_tr31_gives_the_published_f_measure(real_corpus, name, weighting, published):
    corpus = real_corpus("tr31")
    by_k = tc.sweep(tc.weight(corpus.counts, weighting), name, range(2, 31))
    assert round(np.mean([tc.external_scores(corpus.labels, x)["FQ"] for x in by_k.values()]), 3) == published


@pytest.mark.parametrize("seed", range(6))
def test_pam_matches_kmedoids(seed):
    rng = np.random.default_rng(seed)
    # Short binary documents give many equal distances.
    X = naive.make_topic_rows(seed, n=450) if seed % 2 else np.eye(40)[rng.integers(40, size=(450, 3))].sum(1)
    vectors = DocumentMatrix(X)
    distances = 2 - 2 * compute_similarity_matrix(vectors.rows, np.float32)
    np.fill_diagonal(distances, 0)
    for k, (labels, objective) in fit_sweep(vectors, "PAM", [2, 7, 25]).items():
        expected = kmedoids.fasterpam(distances, kmedoids.pam_build(distances, k).medoids, n_cpu=1)
        assert naive.get_groups(labels) == naive.get_groups(expected.labels)
        assert objective == expected.loss


def test_no_swap_improves_pam():
    X = naive.make_topic_rows(2)
    distances = 2 - 2 * X @ X.T
    labels, objective = fit_sweep(DocumentMatrix(X), "PAM", [4])[4]
    medoids = [
        min(group, key=lambda i: distances[i, list(group)].sum()) for group in naive.get_groups(labels)
    ]
    assert objective == pytest.approx(distances[medoids].min(axis=0).sum(), rel=1e-5)
    for index in range(4):
        for other in range(len(X)):
            swapped = [*medoids[:index], other, *medoids[index + 1 :]]
            assert distances[swapped].min(axis=0).sum() > objective - 1e-4


def test_call_interruptibly_propagates_result_and_exception():
    assert call_interruptibly(lambda: int("ff", base=16)) == 255
    with pytest.raises(ValueError, match="invalid literal"):
        call_interruptibly(lambda: int("ff"))
