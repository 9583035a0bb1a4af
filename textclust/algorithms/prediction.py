"""Rules that assign new documents to fitted clusters. Each registry entry names one `build_*` function."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy import sparse

from textclust.algorithms.criteria import CRITERIA, Criterion, compute_terms
from textclust.algorithms.decomposition import get_pca_backend
from textclust.algorithms.document_matrix import DocumentMatrix

_CELLS_PER_BLOCK = 4_000_000


class FittedClusters(NamedTuple):
    """The input of a `build_*` function."""

    vectors: DocumentMatrix
    labels: np.ndarray  # One per row of `vectors.normalized_rows`; -1 for an empty row.
    centroids: sparse.csr_array
    parameters: Mapping[str, Any]  # The algorithm's variant and settings.


class PredictionRule(Protocol):
    def compute_affinities(self, rows: sparse.csr_array) -> np.ndarray:
        """Return documents x clusters scores for unit rows. The highest score gives the label."""


@dataclass(frozen=True, eq=False)
class LinearRule:
    """Scores x . target - offset."""

    targets: sparse.csr_array
    offsets: np.ndarray | float = 0.0

    def compute_affinities(self, rows: sparse.csr_array) -> np.ndarray:
        return (rows @ self.targets.T).toarray() - self.offsets


@dataclass(frozen=True, eq=False)
class CriterionRule:
    """Scores the criterion's value after the document is added to the cluster."""

    criterion: Criterion
    sums: sparse.csr_array
    sizes: np.ndarray

    def compute_affinities(self, rows: sparse.csr_array) -> np.ndarray:
        dots = (rows @ self.sums.T).toarray()
        squared_norms, total_dots = _compute_squared_norms(self.sums), self.sums @ self.sums.sum(axis=0)
        before = compute_terms(self.criterion, self.sizes, squared_norms, total_dots)
        new_total_dots = total_dots + dots.sum(axis=1, keepdims=True)
        after = compute_terms(self.criterion, self.sizes + 1, squared_norms + 2 * dots + 1, new_total_dots)
        numerator, denominator = (old.sum() + new - old for old, new in zip(before, after, strict=True))
        return (self.criterion.numerator + numerator) / (self.criterion.denominator + denominator)


@dataclass(frozen=True, eq=False)
class LinkageRule:
    """Reduces the cosines to each cluster's members with `combine`, optionally for the nearest only."""

    members: sparse.csr_array  # The fitted rows, sorted by cluster.
    starts: np.ndarray  # The index of each cluster's first member.
    combine: np.ufunc
    neighbours: int | None = None

    def compute_affinities(self, rows: sparse.csr_array) -> np.ndarray:
        cosines = (self.members @ rows.T).T.toarray()
        if self.neighbours is not None and self.neighbours < self.members.shape[0]:
            thresholds = np.partition(cosines, -self.neighbours, axis=1)[:, [-self.neighbours]]
            cosines[cosines < thresholds] = 0
        return self.combine.reduceat(cosines, self.starts, axis=1)


@dataclass(frozen=True, eq=False)
class ProjectionRule:
    """Selects the nearest of `means` after projection onto `axes`."""

    axes: np.ndarray
    means: np.ndarray

    def compute_affinities(self, rows: sparse.csr_array) -> np.ndarray:
        return rows @ self.axes @ self.means.T - np.square(self.means).sum(axis=1) / 2


def predict_labels(rule: PredictionRule, rows: sparse.csr_array, k: int) -> np.ndarray:
    """Return which of the `k` clusters each unit row joins, or -1 for an empty row."""
    cells_per_row = rule.members.shape[0] if isinstance(rule, LinkageRule) else 8 * k
    step = max(1, _CELLS_PER_BLOCK // cells_per_row)
    blocks = (rows[start : start + step] for start in range(0, rows.shape[0], step))
    labels = np.concatenate([rule.compute_affinities(block).argmax(axis=1) for block in blocks])
    return np.where(np.diff(rows.indptr) > 0, labels, -1)


def compute_centroids(rows: sparse.csr_array, labels: np.ndarray) -> sparse.csr_array:
    """Return the clusters x terms means. Rows labelled -1 are excluded."""
    members = np.flatnonzero(labels >= 0)
    weights = 1 / np.bincount(labels[members])[labels[members]]
    positions = (labels[members].astype(rows.indices.dtype), members.astype(rows.indices.dtype))
    return sparse.csr_array((weights, positions), shape=(labels.max() + 1, len(labels))) @ rows


def build_cosine_rule(fit: FittedClusters) -> PredictionRule:
    """Select the centroid with the highest cosine."""
    norms = np.sqrt(_compute_squared_norms(fit.centroids))
    return LinearRule(sparse.diags_array(1 / np.where(norms > 0, norms, 1)) @ fit.centroids)


def build_euclidean_rule(fit: FittedClusters) -> PredictionRule:
    """Select the nearest centroid c, which maximises x . c - |c|^2 / 2."""
    return LinearRule(fit.centroids, _compute_squared_norms(fit.centroids) / 2)


def build_criterion_rule(fit: FittedClusters) -> PredictionRule:
    sizes = np.bincount(fit.labels[fit.labels >= 0]).astype(float)
    sums = sparse.diags_array(sizes) @ fit.centroids
    return CriterionRule(CRITERIA[fit.parameters["criterion"]], sums, sizes)


def build_medoid_rule(fit: FittedClusters) -> PredictionRule:
    members, starts = _sort_by_cluster(fit)
    groups = (members[start:stop] for start, stop in zip(starts, [*starts[1:], None], strict=True))
    return LinearRule(members[starts + [(group @ group.sum(axis=0)).argmax() for group in groups]])


def build_linkage_rule(fit: FittedClusters) -> PredictionRule:
    if fit.parameters["method"] == "average":
        return LinearRule(fit.centroids)  # x . centroid is the mean cosine to the members.
    combine = np.maximum if fit.parameters["method"] == "single" else np.minimum
    return LinkageRule(*_sort_by_cluster(fit), combine)


def build_neighbour_rule(fit: FittedClusters) -> PredictionRule:
    neighbours = min(fit.parameters["neighbours"], max(1, len(fit.vectors) - 1))
    return LinkageRule(*_sort_by_cluster(fit), np.add, neighbours)


def build_projection_rule(fit: FittedClusters) -> PredictionRule:
    if len(fit.vectors) == 1:
        return build_euclidean_rule(fit)
    points = get_pca_backend(fit.vectors, fit.parameters["components"]).points
    variances = np.square(points).sum(axis=0)
    points = points[:, variances > 1e-6 * variances.max()]
    # The centred rows are X = U S V' and `points` is U S, so V is X' U S with unit columns.
    axes = fit.vectors.normalized_rows[fit.vectors.nonempty_mask].T @ (points - points.mean(axis=0))
    axes /= np.linalg.norm(axes, axis=0)
    return ProjectionRule(axes, fit.centroids @ axes)


def _sort_by_cluster(fit: FittedClusters) -> tuple[sparse.csr_array, np.ndarray]:
    """Return the non-empty rows sorted by label, and the index of each cluster's first row."""
    sizes = np.bincount(fit.labels[fit.labels >= 0])
    order = np.argsort(fit.labels, kind="stable")[-sizes.sum() :]
    return fit.vectors.normalized_rows[order], sizes.cumsum() - sizes


def _compute_squared_norms(rows: sparse.csr_array) -> np.ndarray:
    return (rows * rows).sum(axis=1)
