"""The candidates for the default recipe. None uses the classes or the corpus's name."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from textclust.algorithms.consensus import compute_consensus_labels, generate_base_partitions
from textclust.algorithms.decomposition import compute_leading_eigenpairs
from textclust.algorithms.dispatch import fit_sweep
from textclust.algorithms.document_matrix import DocumentMatrix
from textclust.algorithms.pairwise import compute_similarity_matrix
from textclust.algorithms.prediction import compute_centroids
from textclust.measures.external import Scores, score_encoded_labels
from textclust.study.experiment import WeightedCorpus
from textclust.validation import MatrixLike
from textclust.weighting import weight

#: Returns a row for each document that has terms.
Representation: TypeAlias = Callable[[WeightedCorpus], MatrixLike]


def get_bm25_rows(corpus: WeightedCorpus) -> sparse.csr_array:
    return corpus.documents.rows


def compute_tf_idf_rows(corpus: WeightedCorpus) -> sparse.csr_array:
    return weight(corpus.counts, "tf-idf")[corpus.documents.nonempty_mask]


def compute_lsa_rows(corpus: WeightedCorpus) -> np.ndarray:
    """Latent semantic analysis: the coordinates on the 60 leading singular vectors."""
    values, vectors = compute_leading_eigenpairs(compute_similarity_matrix(corpus.documents.rows), 60)
    # The constant column keeps a document that is orthogonal to these vectors from being empty.
    return np.c_[vectors * np.sqrt(values.clip(0)), np.full(len(vectors), 1e-6)]


def compute_smoothed_rows(corpus: WeightedCorpus) -> sparse.csr_array:
    """Each document plus the cosine-weighted mean of its 10 nearest neighbours."""
    rows, n = corpus.documents.rows, len(corpus.documents)
    neighbours, cosines = corpus.documents.find_nearest(10)
    weights = cosines / cosines.sum(axis=1, keepdims=True).clip(1e-9)
    indptr = weights.shape[1] * np.arange(n + 1)
    return rows + sparse.csr_array((weights.ravel(), neighbours.ravel(), indptr), shape=(n, n)) @ rows


def _get_documents(corpus: WeightedCorpus, representation: Representation) -> DocumentMatrix:
    return corpus.documents.get_or_compute(representation, lambda: DocumentMatrix(representation(corpus)))


def _run_direct(
    corpus: WeightedCorpus, k: int, seed: int, representation: Representation = get_bm25_rows
) -> np.ndarray:
    return fit_sweep(_get_documents(corpus, representation), "Direct-I2", [k], seed)[k].labels


def _run_split_and_merge(corpus: WeightedCorpus, k: int, seed: int) -> np.ndarray:
    documents = _get_documents(corpus, get_bm25_rows)
    labels = _run_direct(corpus, min(2 * k, documents.distinct_count), seed)
    while labels.max() >= k:
        centroids = compute_centroids(documents.rows, labels)
        similarities = np.triu(1 + (centroids @ centroids.T).toarray().round(12), 1)
        target, merged = np.unravel_index(similarities.argmax(), similarities.shape)
        labels = np.unique(np.where(labels == merged, target, labels), return_inverse=True)[1]
    return labels


def _run_consensus(
    corpus: WeightedCorpus,
    k: int,
    seed: int,
    run_count: int = 40,
    passes: int = 2,
    growth: float = 0.5,
    representations: Sequence[Representation] = (get_bm25_rows,),
) -> np.ndarray:
    run_count //= len(representations)
    partitions = [
        generate_base_partitions(_get_documents(corpus, representation), k, seed, run_count, passes, growth)
        for representation in representations
    ]
    return compute_consensus_labels(np.vstack(partitions), k, seed)


class Candidate(NamedTuple):
    description: str
    #: The number of techniques that it adds to one run of Direct-I2.
    component_count: int
    #: `function(corpus, k, seed)` returns the labels of the documents that have terms.
    function: Callable[[WeightedCorpus, int, int], np.ndarray]
    bytes_per_pair: int = 0


_run_tf_idf = partial(_run_direct, representation=compute_tf_idf_rows)
_run_smoothed = partial(_run_direct, representation=compute_smoothed_rows)
_run_lsa = partial(_run_direct, representation=compute_lsa_rows)
_run_long = partial(_run_consensus, passes=10)
_run_long_mixed = partial(_run_long, representations=[get_bm25_rows, compute_tf_idf_rows])
_run_long_lsa = partial(_run_long, representations=[compute_lsa_rows])

CANDIDATES = {
    "direct": Candidate("Direct-I2 on BM25-tf-idf", 0, _run_direct),
    "tf-idf": Candidate("Direct-I2 on tf-idf", 0, _run_tf_idf),
    "smoothed": Candidate("Each document plus its 10 neighbours", 1, _run_smoothed),
    "latent": Candidate("LSA in 60 dimensions", 1, _run_lsa, bytes_per_pair=8),
    "merged": Candidate("2k clusters, merged to k", 1, _run_split_and_merge),
    "consensus-10": Candidate("Consensus of 10 short runs", 1, partial(_run_consensus, run_count=10)),
    "consensus-40": Candidate("Consensus of 40 short runs", 1, _run_consensus),
    "consensus-same-k": Candidate("40 short runs, all with k clusters", 1, partial(_run_consensus, growth=0)),
    "consensus-100": Candidate("Consensus of 100 short runs", 1, partial(_run_consensus, run_count=100)),
    "consensus-long": Candidate("Consensus of 40 full runs", 1, _run_long),
    "consensus-mixed": Candidate("40 full runs, half on tf-idf", 2, _run_long_mixed),
    "consensus-latent": Candidate("40 full runs on LSA", 2, _run_long_lsa, bytes_per_pair=8),
}


def score_candidate(corpus: WeightedCorpus, ks: Sequence[int], candidate: str, seed: int) -> Iterator[Scores]:
    for k in ks:
        yield score_encoded_labels(corpus.nonempty_classes, CANDIDATES[candidate].function(corpus, k, seed))
