"""The default recipe against one run of Direct-I2, and against two usual recipes from scikit-learn."""

from pathlib import Path

import pandas as pd
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

import textclust as tc
from benchmarks.measurement import print_table, run_in_subprocesses, time_call
from textclust.study.extensions.experiments import BEYOND_CORPORA, SEEDS


def _run_default_pipeline(counts, k, seed):
    return make_pipeline(TfidfTransformer(), KMeans(k, random_state=seed)).fit_predict(counts)


def _run_lsa_pipeline(counts, k, seed):
    steps = TruncatedSVD(100, random_state=seed), Normalizer(), KMeans(k, n_init=10, random_state=seed)
    return make_pipeline(TfidfTransformer(), *steps).fit_predict(counts)


_METHODS = {
    "scikit-learn's defaults": _run_default_pipeline,
    "scikit-learn with LSA": _run_lsa_pipeline,
    "Direct-I2": lambda counts, k, seed: tc.cluster(tc.weight(counts, "bm25-tf-idf"), "Direct-I2", k, seed),
    "auto_cluster": tc.auto_cluster,
    "auto_cluster without k": lambda counts, k, seed: tc.auto_cluster(counts, seed=seed),
}


def benchmark_recipe(corpora: str = ",".join(BEYOND_CORPORA), texts: Path | None = None):
    """From counts to labels at the true k, over three seeds. --texts names a labelled file to use instead."""
    jobs = [(source,) for source in ([texts] if texts else corpora.split(","))]
    rows = pd.DataFrame(row for rows, _ in run_in_subprocesses(_time_methods, jobs) for row in rows)
    print_table(rows.groupby("method", sort=False)[["seconds", "NMI", "k"]].mean())
    seconds = rows.pivot_table("seconds", "corpus", "method", "median")
    print_table((seconds["auto_cluster"] / seconds["Direct-I2"]).to_frame("auto_cluster / Direct-I2"))


def _time_methods(source):
    corpus = tc.read_corpus(source) if isinstance(source, Path) else tc.load_corpus(source)
    k, rows = len(set(corpus.labels)), []
    for method, function in _METHODS.items():
        function(corpus.counts, k, 0)  # Loads the compiled code.
        for seed in SEEDS:
            labels, seconds = time_call(function, corpus.counts, k, seed)
            nmi = tc.external_scores(corpus.labels, labels)["NMI"]
            rows.append(
                {
                    "corpus": corpus.name,
                    "method": method,
                    "seconds": seconds,
                    "NMI": nmi,
                    "k": labels.max() + 1,
                }
            )
    return rows
