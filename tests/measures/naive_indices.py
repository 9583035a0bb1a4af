"""Reference implementations of the indices, written directly from their definitions, for dense points."""

from itertools import combinations

import numpy as np
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn import metrics


def compute_graph_indices(distances, labels):
    is_within = np.array([a == b for a, b in combinations(labels, 2)])
    within, between, sorted_distances = distances[is_within], distances[~is_within], np.sort(distances)
    min_sum, max_sum = sorted_distances[: len(within)].sum(), sorted_distances[-len(within) :].sum()
    differences = between - within[:, None]
    plus, minus = (differences > 1e-10).sum(), (differences < -1e-10).sum()
    n_comparisons = len(distances) * (len(distances) - 1) / 2
    return {
        "C": (within.sum() - min_sum) / (max_sum - min_sum),
        "D": between.min() / within.max(),
        "G": (plus - minus) / (plus + minus),
        "G_p": minus / n_comparisons,
        "MCR": within.mean() / between.mean(),
        "PB": np.corrcoef(distances, ~is_within)[0, 1],
        "S": metrics.silhouette_score(squareform(distances), labels, metric="precomputed"),
        "T": (plus - minus) / np.sqrt(len(within) * len(between) * n_comparisons),
    }


def compute_cosine_distances(points):
    distances = pdist(points, "cosine")
    return np.where(distances < 1e-12, 0, distances)


def compute_all_indices(points, labels):
    labels = np.unique(labels, return_inverse=True)[1]
    n, k, mean = len(labels), labels.max() + 1, points.mean(axis=0)
    centroids = np.array([points[labels == c].mean(axis=0) for c in range(k)])
    to_centroids, is_own = cdist(points, centroids), labels[:, None] == np.arange(k)
    to_own, to_other = to_centroids[is_own], np.where(is_own, np.inf, to_centroids).min(axis=1)
    is_variable = np.ptp(points, axis=0) > 0
    explained = np.square(centroids[labels] - mean).sum(axis=0)[is_variable] / (
        n * points.var(axis=0)[is_variable]
    )
    separation = cdist(points, points)[labels[:, None] != labels].min()
    return compute_graph_indices(pdist(points), labels) | {
        "CH": metrics.calinski_harabasz_score(points, labels),
        "DB": metrics.davies_bouldin_score(points, labels),
        "PBM": (cdist(points, [mean]).sum() * pdist(centroids).max() / (k * to_own.sum())) ** 2,
        "RL": np.sqrt(explained.mean() / k),
        "RT": np.square(to_own).mean() / pdist(centroids).min() ** 2,
        "WG": sum(max(0, (1 - (to_own / to_other)[labels == c]).sum()) for c in range(k)) / n,
        "XB": np.square(to_own).mean() / separation**2,
        "BMS": compute_graph_indices(compute_cosine_distances(points), labels)["D"],
    }
