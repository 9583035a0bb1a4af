"""Spectral clustering of the nearest-neighbour graph: unnormalised, random-walk and symmetric."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from textclust.algorithms.decomposition import compute_leading_eigenpairs
from textclust.algorithms.document_matrix import DocumentMatrix, SweepResults
from textclust.algorithms.kernels.dense_lloyd import DenseBackend
from textclust.algorithms.kmeans import run_lloyd
from textclust.algorithms.random_stream import RandomStream
from textclust.errors import DisconnectedGraphWarning

# Eigenvectors are computed in batches of a fixed size, so that they do not depend on the other ks.
_BATCH_SIZE = 32


def cluster_spectral(
    vectors: DocumentMatrix, ks: Sequence[int], seed: int, laplacian: str, **settings: Any
) -> SweepResults:
    """Run k-means on the first k eigenvectors of a graph Laplacian (von Luxburg, 2007).

    `laplacian` is "Un", "RW" or "Sy". The settings `neighbours`, `graph` and `edges` go to
    `build_neighbour_graph`, and `restarts` and `iterations` to k-means.
    """
    graph = settings["neighbours"], settings["graph"], settings["edges"]
    weights = vectors.get_or_compute(("graph", graph), lambda: build_neighbour_graph(vectors, *graph))
    normalised = laplacian != "Un"
    if (component_count := connected_components(weights, directed=False)[0]) > min(ks) > 1:
        warnings.warn(
            f"the neighbour graph has {component_count:,} components, more than k={min(ks)}, so the clusters "
            "join them arbitrarily; raise k or the setting neighbours, or use an algorithm such as Direct-I2",
            DisconnectedGraphWarning,
            stacklevel=2,
        )

    def get_eigenvectors(count: int) -> np.ndarray:
        key = ("eigenvectors", graph, normalised, count)
        return vectors.get_or_compute(key, lambda: compute_laplacian_eigenvectors(weights, normalised, count))

    for k in ks:
        points = get_eigenvectors(-(-k // _BATCH_SIZE) * _BATCH_SIZE)[:, :k]
        if laplacian == "RW":  # Shi and Malik: the solutions of L u = lambda D u.
            points = points / np.sqrt(_compute_degrees(weights))[:, None]
        elif laplacian == "Sy":  # Ng, Jordan and Weiss: rows of unit length.
            lengths = np.linalg.norm(points, axis=1, keepdims=True)
            points = points / np.where(lengths > 0, lengths, 1)
        backend, rng = DenseBackend(points), RandomStream(seed, k)
        yield run_lloyd(backend, k, rng, settings["restarts"], settings["iterations"]).labels, np.nan


def build_neighbour_graph(
    vectors: DocumentMatrix, neighbours: int, graph: str, edges: str
) -> sparse.csr_array:
    """Return the n x n weights of edges to each document's `neighbours` nearest, if the cosine is positive.

    `graph="union"` needs one endpoint to list the other, "mutual" both. `edges` is "cosine" or "binary".
    """
    nearest, cosines = vectors.find_nearest(neighbours)
    is_edge = cosines > 0
    values = cosines[is_edge] if edges == "cosine" else np.ones(is_edge.sum())
    endpoints = is_edge.nonzero()[0].astype(np.int32), nearest[is_edge].astype(np.int32)
    directed = sparse.csr_array((values, endpoints), shape=(len(vectors), len(vectors)))
    return directed.maximum(directed.T) if graph == "union" else directed.minimum(directed.T)


def compute_laplacian_eigenvectors(weights: sparse.csr_array, normalised: bool, count: int) -> np.ndarray:
    """Return the `count` lowest eigenvectors of D - W, or of I - D^(-1/2) W D^(-1/2), as columns.

    Each connected component has an eigenvalue of 0, and a solver may return any basis of that eigenspace.
    Components are therefore solved separately, and their null vectors are ordered by decreasing size.
    """
    _, component = connected_components(weights, directed=False)
    largest_first = np.argsort(-np.bincount(component), kind="stable")[:count]
    eigenpairs = []
    for members in (np.flatnonzero(component == label) for label in largest_first):
        subgraph = weights[members][:, members]
        if normalised:
            scale = sparse.diags_array(_compute_degrees(subgraph) ** -0.5)
            negated = scale @ subgraph @ scale - sparse.eye_array(len(members))
        else:
            negated = subgraph - sparse.diags_array(subgraph.sum(axis=1))
        values, columns = compute_leading_eigenpairs(negated, count - len(largest_first) + 1)
        values = np.maximum(-values, np.finfo(float).tiny)
        values[0] = 0
        eigenpairs += [(value, members, column) for value, column in zip(values, columns.T, strict=True)]
    eigenpairs.sort(key=lambda entry: entry[0])
    eigenvectors = np.zeros((weights.shape[0], min(count, len(eigenpairs))))
    for index, (_, members, column) in enumerate(eigenpairs[:count]):
        eigenvectors[members, index] = column
    return eigenvectors


def _compute_degrees(weights: sparse.csr_array) -> np.ndarray:
    """Return the weighted degrees, with 1 for an isolated vertex."""
    degrees = weights.sum(axis=1)
    return np.where(degrees > 0, degrees, 1.0)
