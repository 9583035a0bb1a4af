"""The validity indices against clusterCrit and scikit-learn. Set RSCRIPT to an Rscript with clusterCrit."""

import os
import subprocess
import tempfile
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import typer

import textclust as tc
from benchmarks.commands import time_python
from benchmarks.measurement import print_table, run_in_subprocesses, time_call

_CLUSTERCRIT = """
arguments <- commandArgs(TRUE)
labels <- as.integer(scan(arguments[2], quiet = TRUE))
X <- matrix(readBin(arguments[1], "double", file.size(arguments[1]) / 8), length(labels), byrow = TRUE)
names <- c("C_index", "Dunn", "Gamma", "G_plus", "McClain_Rao", "Point_Biserial", "Silhouette", "Tau",
  "Calinski_Harabasz", "Davies_Bouldin", "PBM", "Ratkowsky_Lance", "Ray_Turi",
  "Wemmert_Gancarski", "Xie_Beni")
cat(system.time(clusterCrit::intCriteria(X, labels, names))[["elapsed"]])
"""
_VALIDITY_STUDY = (
    "from textclust.study.validity import validity_study as s; s(weightings='tf', seeds=0, fresh=True)"
)


def benchmark_indices(
    texts: Path | None = None,
    partition: str = "re0",
    sweep: str = "k1a",
    max_k: Annotated[int, typer.Option("--most-k")] = 40,
):
    """One partition, a sweep, and one seed of Balbi's study. --texts adds a TSV file of label and text."""
    jobs = [
        (_time_partition, partition),
        (_time_sweep, sweep, max_k),
        *([(_time_large, texts)] if texts else []),
    ]
    table = pd.DataFrame(
        [row | {"peak MB": peak} for row, peak in run_in_subprocesses(_call_after_warm_up, jobs)]
    )
    # Where a peer ran, the peak is the peer's.
    table["peak MB"] = table["peak MB"].where(table["peer's seconds"].isna())
    print_table(table.assign(ratio=table["peer's seconds"] / table["seconds"]).set_index("work"))
    with tempfile.TemporaryDirectory() as directory:
        seconds = time_python("-c", _VALIDITY_STUDY, TEXTCLUST_CACHE=directory)
    print(
        f"One weighting and one seed on the 13 corpora, raw and unit rows, in a new process: {seconds:.1f} s"
    )


def _call_after_warm_up(function, *arguments):
    tc.internal_scores([[1, 0], [2, 1], [0, 3]], [0, 0, 1])  # Loads the compiled kernels.
    return function(*arguments)


def _time_partition(name):
    corpus = tc.load_corpus(name)
    X, labels = tc.weight(corpus.counts, "tf-idf"), np.unique(corpus.labels, return_inverse=True)[1]
    seconds = min(time_call(tc.internal_scores, X, labels)[1] for _ in range(3))
    peer = _time_clustercrit(X, labels) if os.environ.get("RSCRIPT") else np.nan
    return {"work": f"{name}: 16 indices; clusterCrit's 15", "seconds": seconds, "peer's seconds": peer}


def _time_clustercrit(X, labels):
    with tempfile.TemporaryDirectory() as directory:
        script, points, classes = (Path(directory, name) for name in ("time.R", "points", "labels"))
        script.write_text(_CLUSTERCRIT)
        X[:, np.unique(X.indices)].toarray().tofile(points)
        np.savetxt(classes, labels + 1, "%d")
        command = [os.environ["RSCRIPT"], script, points, classes]
        return float(subprocess.run(command, check=True, capture_output=True).stdout)


def _time_sweep(name, max_k):
    from sklearn import metrics

    from textclust.measures.internal import sweep_scores

    X = tc.weight(tc.load_corpus(name).counts, "tf-idf")
    by_k, dense = tc.sweep(X, "Spherical", range(2, max_k + 1), restarts=1), X.toarray()

    def compute_peer_indices():
        # The distances are computed once for all k. The other two indices need dense input.
        distances = metrics.pairwise_distances(X)
        for labels in by_k.values():
            metrics.silhouette_score(distances, labels, metric="precomputed")
            metrics.calinski_harabasz_score(dense, labels)
            metrics.davies_bouldin_score(dense, labels)

    work = f"{name}, k = 2..{max_k}: 16 indices; scikit-learn's 3"
    return {
        "work": work,
        "seconds": time_call(sweep_scores, X, by_k)[1],
        "peer's seconds": time_call(compute_peer_indices)[1],
    }


def _time_large(texts):
    from textclust.text.counting import fit_counts

    table = pd.read_csv(texts, sep="\t", keep_default_na=False)
    X = tc.weight(fit_counts(table["text"].tolist())[0], "tf-idf")
    seconds = time_call(tc.internal_scores, X, table["label"])[1]
    return {"work": f"{len(table):,} texts: 16 indices", "seconds": seconds, "peer's seconds": np.nan}
