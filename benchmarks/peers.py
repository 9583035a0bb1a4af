"""The 17 algorithms from CLUTO, scikit-learn, kmedoids and fastcluster.

Each function takes unit rows and several k, and returns {k: (labels, objective)}.
"""

import os
import re
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import fastcluster
import kmedoids
import numpy as np
from scipy import linalg, sparse
from scipy.spatial.distance import squareform
from sklearn.cluster import BisectingKMeans, KMeans
from sklearn.decomposition import NMF, PCA
from sklearn.metrics.pairwise import linear_kernel
from sklearn.preprocessing import normalize

from benchmarks.measurement import time_call
from textclust.algorithms.kernels.merges import cut_tree
from textclust.corpora.cluto import write_cluto
from textclust.corpora.corpus import Corpus, make_row_names


def run_kmeans(X, ks, estimator=KMeans):
    fits = {k: estimator(k, init="random", n_init=20, random_state=0).fit(X) for k in ks}
    return {k: (fit.labels_, fit.inertia_) for k, fit in fits.items()}


def run_pca_kmeans(X, ks):
    return run_kmeans(PCA(20, svd_solver="arpack", random_state=0).fit_transform(X), ks)


def run_spectral(X, ks, kind):
    cosines = linear_kernel(X)
    np.fill_diagonal(cosines, 0)
    nearest = np.argpartition(-cosines, 20, axis=1)[:, :20]
    weights = np.zeros_like(cosines)
    np.put_along_axis(weights, nearest, np.take_along_axis(cosines, nearest, axis=1), axis=1)
    weights = np.maximum(weights, weights.T)
    scale = np.ones(len(weights)) if kind == "Un" else np.maximum(weights.sum(axis=1), 1e-12) ** -0.5
    laplacian = scale[:, None] * (np.diag(weights.sum(axis=1)) - weights) * scale
    vectors = scale[:, None] * linalg.eigh(laplacian, subset_by_index=(0, max(ks) - 1))[1]
    points = {k: normalize(vectors[:, :k]) if kind == "Sy" else vectors[:, :k] for k in ks}
    return {k: (run_kmeans(points[k], [k])[k][0], np.nan) for k in ks}


def run_nc_nmf(X, ks):
    weighted = sparse.diags_array((X @ X.sum(axis=0)) ** -0.5) @ X
    results = {}
    for k in ks:
        model = NMF(k, init="random", solver="mu", max_iter=200, random_state=0)
        loadings = model.fit_transform(weighted) * np.linalg.norm(model.components_, axis=1)
        results[k] = loadings.argmax(axis=1), model.reconstruction_err_**2
    return results


def run_pam(X, ks):
    distances = np.maximum(2 - 2 * linear_kernel(X), 0)
    fits = {k: kmedoids.fasterpam(distances, k, init="build", n_cpu=1) for k in ks}
    return {k: (fit.labels.astype(int), fit.loss) for k, fit in fits.items()}


def run_linkage(X, ks, method):
    distances = squareform(np.maximum(1 - linear_kernel(X), 0), checks=False)
    tree = fastcluster.linkage(distances, method, preserve_input=False)
    # The peer uses textclust's tree cut, since SciPy's would take longer than the linkage.
    return {k: (cut_tree(tree[:, :2].astype(np.int64), k), np.nan) for k in ks}


def compute_criterion(X, labels, criterion):
    members = sparse.csr_array((np.ones(len(labels)), (labels, np.arange(len(labels)))))
    sums, sizes = (members @ X).toarray(), np.bincount(labels)
    lengths = np.linalg.norm(sums, axis=1)
    if criterion == "I2":
        return lengths.sum()
    return (lengths**2 / sizes).sum() / (sizes * (sums @ sums.sum(axis=0)) / lengths).sum()


def run_cluto(X, ks, name):
    """CLUTO's results, and the time that it reports for clustering alone, without reading the file."""
    method, criterion = name.split("-")
    seconds, labels = 0.0, {}
    with tempfile.TemporaryDirectory() as directory:
        write_cluto(Corpus(X, None, None, make_row_names(X.shape[0]), "x"), Path(directory, "x.mat"))
        flags = [
            f"-clmethod={method.lower()}",
            f"-crfun={criterion.lower()}",
            "-colmodel=none",
            "-clustfile=labels",
        ]
        flags += ["-treefile=tree"] if method == "Agglo" else []
        for k in [1] if method == "Agglo" else ks:
            command = [os.environ["VCLUSTER"], *flags, "x.mat", str(k)]
            report = subprocess.run(command, cwd=directory, capture_output=True, text=True, check=True).stdout
            seconds += float(re.search(r"Clustering:\s+([\d.]+) sec", report)[1])
            labels[k] = np.loadtxt(Path(directory, "labels"), dtype=int)
        if method == "Agglo":
            parents = np.loadtxt(Path(directory, "tree"), usecols=0, dtype=int)[:-1]
            merges = np.argsort(parents, kind="stable").reshape(-1, 2)
            labels = {k: cut_tree(merges, k) for k in ks}
    return {k: (x, compute_criterion(X[x >= 0], x[x >= 0], criterion)) for k, x in labels.items()}, seconds


PYTHON_PEERS = {
    "Kmeans": run_kmeans,
    "RB-Kmeans": partial(
        run_kmeans, estimator=partial(BisectingKMeans, bisecting_strategy="largest_cluster")
    ),
    "PCA-Kmeans": run_pca_kmeans,
    "NC-NMF": run_nc_nmf,
    "PAM": run_pam,
    **{f"Spect-{kind}": partial(run_spectral, kind=kind) for kind in ("Un", "RW", "Sy")},
    "UPGMA": partial(run_linkage, method="average"),
    "Slink": partial(run_linkage, method="single"),
    "Clink": partial(run_linkage, method="complete"),
}


def is_available(name):
    return name in PYTHON_PEERS or bool(os.environ.get("VCLUSTER"))


def time_peer(X, ks, name):
    """The peer's results and seconds."""
    if name not in PYTHON_PEERS:
        return run_cluto(X, ks, name)
    X = sparse.csr_array((X.data, X.indices.astype(np.int32), X.indptr.astype(np.int32)), shape=X.shape)
    return time_call(PYTHON_PEERS[name], X, ks)
