"""Spectral clustering, PCA and NMF against dense linear algebra and scikit-learn."""

import numpy as np
import pytest
from scipy import linalg
from sklearn.decomposition import NMF, PCA
from sklearn.neighbors import kneighbors_graph

import textclust as tc
from tests.algorithms import naive
from textclust.algorithms import spectral
from textclust.algorithms.decomposition import compute_principal_components
from textclust.algorithms.dispatch import fit_sweep
from textclust.algorithms.document_matrix import DocumentMatrix
from textclust.algorithms.kernels.csr import get_csr_arrays
from textclust.algorithms.nmf import apply_ncut_weighting, factorise
from textclust.algorithms.random_stream import RandomStream


@pytest.mark.parametrize("name", ["Spect-Un", "Spect-RW", "Spect-Sy"])
def test_pairs_that_share_no_term_are_the_clusters(name):
    X = linalg.block_diag(*[[[2, 1], [1, 2]]] * 3)
    assert tc.cluster(X, name, 3).tolist() == [0, 0, 1, 1, 2, 2]


@pytest.mark.parametrize("n", [80, 500])
@pytest.mark.parametrize("name", ["Spect-Un", "Spect-RW", "Spect-Sy"])
def test_spectral_embedding_solves_its_own_eigenproblem(name, n, monkeypatch):
    X, embeddings = naive.make_topic_rows(0, n=n), []
    dense_backend = spectral.DenseBackend
    monkeypatch.setattr(
        spectral, "DenseBackend", lambda points: embeddings.append(points) or dense_backend(points)
    )
    tc.cluster(X, name, 5)
    adjacency = kneighbors_graph(X, 20, metric="cosine").toarray()
    W = np.maximum(adjacency, adjacency.T) * (X @ X.T)
    D = np.diag(W.sum(axis=1))
    expected = linalg.eigh(D - W, None if name == "Spect-Un" else D)[1][:, :5]
    if name == "Spect-Sy":
        expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    np.testing.assert_allclose(np.abs(embeddings[0]), np.abs(expected), atol=1e-7)


def test_mutual_binary_graph_keeps_only_reciprocal_edges():
    X = naive.make_topic_rows(1)
    adjacency = kneighbors_graph(X, 4, metric="cosine").toarray()
    graph = spectral.build_neighbour_graph(DocumentMatrix(X), 4, "mutual", "binary")
    np.testing.assert_array_equal(graph.toarray(), adjacency * adjacency.T)


@pytest.mark.parametrize("n", [50, 500])
def test_principal_components_match_scikit_learn(n):
    X = naive.make_topic_rows(2, n=n)
    expected = PCA(20, svd_solver="full").fit_transform(X)
    np.testing.assert_allclose(
        np.abs(compute_principal_components(naive.to_csr(X), 20)), np.abs(expected), atol=1e-7
    )
    labels, objective = fit_sweep(DocumentMatrix(X), "PCA-Kmeans", [4])[4]
    assert objective == pytest.approx(naive.compute_inertia(expected, labels), rel=1e-4)


def test_nmf_error_matches_its_factors_and_scikit_learn():
    X = naive.make_topic_rows(3, n=150, terms=100)
    weighted = X / np.sqrt((X @ X.T).sum(axis=1, keepdims=True))
    rows = apply_ncut_weighting(naive.to_csr(X))
    np.testing.assert_allclose(rows.toarray(), weighted)
    rows = rows.astype(np.float32)
    error, documents, terms = factorise(
        get_csr_arrays(rows), get_csr_arrays(rows.tocsc()), 4, RandomStream(0, 4), 200
    )
    assert min(documents.min(), terms.min()) >= 0
    assert error == pytest.approx(np.square(weighted - documents @ terms.T).sum(), rel=1e-5)
    assert error <= 1.002 * NMF(4, max_iter=2000, random_state=0).fit(weighted).reconstruction_err_ ** 2
    expected_labels = (documents * np.linalg.norm(terms, axis=0)).argmax(axis=1)
    assert naive.get_groups(tc.cluster(X, "NC-NMF", 4)) == naive.get_groups(expected_labels)
