"""Indices as version 1.2.6 of the R package clusterCrit defined them, where that differs from ours.

They serve only to test whether Balbi, Misuraca and Spano's table came from that version. The
differences were read from its source history, at https://github.com/cran/clusterCrit.
"""

import numpy as np
from scipy import sparse

from textclust.measures.centroid_indices import CentroidStatistics, ColumnStatistics
from textclust.measures.distances import iter_distance_blocks
from textclust.measures.pairwise_indices import DistanceSumAccumulator, count_pairs


@np.errstate(all="ignore")
def compute_old_silhouette_and_db(matrix: sparse.csr_array, partitions: np.ndarray) -> np.ndarray:
    """Return each partition's S, averaged over clusters, and DB, comparing clusters only with the last."""
    accumulator, columns, scores = DistanceSumAccumulator(partitions), ColumnStatistics(matrix), []
    for start, block in iter_distance_blocks(matrix, "euclidean"):
        accumulator.add_block(start, block)
    for sums in accumulator.iter_partitions():
        centroids = CentroidStatistics(columns, sums.labels)
        scatter, k = centroids.scatter, len(centroids.sizes)
        others = np.array([k - 1] * (k - 1) + [k - 2])
        ratios = (scatter + scatter[others]) / centroids.between_centroids[np.arange(k), others]
        silhouettes = np.bincount(sums.labels, sums.compute_silhouette_widths()) / centroids.sizes
        scores.append((silhouettes.mean(), np.maximum.accumulate(ratios).mean()))
    return np.array(scores)


def compute_mixed_share(labels: np.ndarray) -> float:
    """Return the fraction of all pairs of distances that have one within and one between clusters."""
    n_within, n_between = count_pairs(labels)
    return 2 * n_within * n_between / ((n_within + n_between) * (n_within + n_between - 1))
