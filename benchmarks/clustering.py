"""The algorithms against their peers: sweeps of k, single values of k, and large corpora."""

import numpy as np
import pandas as pd
from scipy import sparse

import textclust as tc
from benchmarks.measurement import print_table, run_in_subprocesses, time_call
from textclust.algorithms.dispatch import fit_sweep
from textclust.algorithms.document_matrix import DocumentMatrix
from textclust.algorithms.registry import PAPER_ALGORITHMS
from textclust.memory import limit_memory
from textclust.published.tables import load_published_table
from textclust.study.corpus_source import open_sources
from textclust.text.counting import fit_counts

STUDY_KS = range(2, 31)
SCALABLE = (
    "Kmeans",
    "Spherical",
    "RB-Kmeans",
    "RB-I2",
    "RB-H1",
    "Direct-I2",
    "Direct-H1",
    "PCA-Kmeans",
    "NC-NMF",
)


def compare_sweeps(corpora, weightings, algorithms, workers):
    """k = 2..30, each algorithm from the weighted vectors alone."""
    cases = [(*case, list(STUDY_KS)) for case in _iter_cases(corpora, weightings)]
    rows = _compare(cases, algorithms, workers)
    print_table(_summarize(rows, "algorithm"))
    print(f"All peers together: {rows.seconds_peer.sum():.1f} s")
    return rows.seconds_peer.sum()


def compare_single_k(corpora, weightings, algorithms, ks, workers):
    """One k at a time; the minimum of three runs, where one takes under a second."""
    cases = [(*case, [k]) for case in _iter_cases(corpora, weightings) for k in ks]
    rows = _compare(cases, algorithms, workers, repeats=3)
    rows["speed_up"] = rows.seconds_peer / rows.seconds
    print_table(rows.pivot_table("speed_up", "algorithm", ["corpus", "k"], sort=False))
    print_table(_summarize(rows, "algorithm"))


def compare_large(texts, algorithms, with_peer, workers):
    """k = 20 on a labelled file of texts, and on ten times as many documents made from it."""
    table = pd.read_csv(texts, sep="\t", keep_default_na=False)
    counts, classes = fit_counts(table.text)[0], table.label.to_numpy(dtype=str)
    case = ("1x", "bm25-tf-idf", tc.weight(counts, "bm25-tf-idf"), classes, [20])
    rows = _compare([case], algorithms, workers, with_peer=with_peer)
    print_table(_summarize(rows, "algorithm"))
    if scalable := [name for name in SCALABLE if name in algorithms or algorithms == PAPER_ALGORITHMS]:
        tenfold = tc.weight(_resample_counts(counts, 10), "bm25-tf-idf"), np.tile(classes, 10), [20]
        once, tenfold = (
            _summarize(_compare([case], scalable, workers, with_peer=[]), "algorithm")
            for case in (case, ("10x", "bm25-tf-idf", *tenfold))
        )
        print_table(tenfold[["seconds", "MB", "NMI"]].assign(times_1x=tenfold.seconds / once.seconds))


def _resample_counts(counts, copies):
    """Copies in which a fifth of each document's terms is replaced by random terms of the corpus."""
    rng = np.random.default_rng(0)
    stacked = sparse.vstack([counts] * copies, format="csr")
    replaced = rng.random(stacked.nnz) < 0.2
    stacked.indices[replaced] = rng.choice(counts.indices, replaced.sum())
    return sparse.csr_array((stacked.data, stacked.indices, stacked.indptr), shape=stacked.shape)


def _iter_cases(corpora, weightings):
    for source in open_sources(corpora):
        name, corpus = source.name, source.load()
        for weighting in weightings:
            yield name, weighting, tc.weight(corpus.counts, weighting), corpus.labels


def _compare(cases, algorithms, workers, repeats=1, with_peer=PAPER_ALGORITHMS):
    jobs = [(name, cases, repeats, False) for name in algorithms]
    jobs += [(name, cases, repeats, True) for name in algorithms if name in with_peer]
    results = run_in_subprocesses(_run_side, jobs, workers)
    rows = pd.concat([pd.DataFrame(rows).assign(MB=peak) for rows, peak in results])
    keys = ["algorithm", "corpus", "weighting", "k"]
    return rows[~rows.is_peer].merge(rows[rows.is_peer], "left", keys, suffixes=("", "_peer"))


def _run_side(name, cases, repeats, is_peer):
    run = _time_textclust
    if is_peer:
        from benchmarks import peers

        if not peers.is_available(name):
            return _load_recorded_peer(name, cases)
        run = peers.time_peer
    # Imports and compiled code are loaded first, on both sides; `start-up` times those.
    warm_up_rows = cases[0][2][:100]
    run(warm_up_rows, [2] if is_peer else list(STUDY_KS), name)
    if not is_peer:
        with limit_memory(100_000):  # Excludes the Gram back end, so the sparse one is loaded too.
            run(warm_up_rows, [2], name)
    rows = []
    for corpus, weighting, X, classes, ks in cases:
        results, seconds = run(X, ks, name)
        if seconds < 1:
            seconds = min([seconds, *(run(X, ks, name)[1] for _ in range(repeats - 1))])
        for k, (labels, objective) in results.items():
            row = {"algorithm": name, "corpus": corpus, "weighting": weighting, "k": k, "is_peer": is_peer}
            nmi = tc.external_scores(classes, labels)["NMI"]
            rows.append({**row, "seconds": seconds / len(ks), "objective": objective, "NMI": nmi})
    return rows


def _time_textclust(X, ks, name):
    return time_call(lambda: fit_sweep(DocumentMatrix(X), name, ks))


def _load_recorded_peer(name, cases):
    print(f"VCLUSTER is not set, so the peer of {name} uses recorded seconds, from another machine")
    recorded = load_published_table("peer-scores")
    requested = [(name, corpus, weighting, k) for corpus, weighting, _, _, ks in cases for k in ks]
    requested = pd.DataFrame(requested, columns=["algorithm", "corpus", "weighting", "k"])
    return requested.merge(recorded, "left").assign(is_peer=True).to_dict("records")


def _summarize(rows, by):
    groups = rows.assign(change=100 * (rows.objective / rows.objective_peer - 1)).groupby(by, sort=False)
    seconds = groups[["seconds", "seconds_peer"]].sum(min_count=1)
    paired_seconds = rows.seconds.where(rows.seconds_peer.notna()).groupby(rows[by]).sum()
    seconds["speed_up"] = seconds.seconds_peer / paired_seconds
    quality = groups[["change", "NMI", "NMI_peer"]].mean().rename(columns={"change": "objective_%"})
    return pd.concat([seconds, groups[["MB", "MB_peer"]].max().round(), quality], axis=1)
