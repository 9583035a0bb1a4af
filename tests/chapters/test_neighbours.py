import re

import numpy as np
import pytest
from scipy import stats
from sklearn.neighbors import NearestNeighbors

import textclust as tc
from tests.chapters.harness import NOTICE, run_chapter, write_corpus
from textclust.published.comparison import HOLDS, HOLDS_IN_PART, UNTESTABLE
from textclust.study.neighbours import neighbour_agreement

SMALL_GRID = {"algorithms": "UPGMA", "ks": 5}


def get_verdict(run, text):
    (verdict,) = [verdict for claim, verdict in run.verdicts.items() if text in claim]
    return verdict


def test_figure_1_on_a_users_corpus_equals_a_direct_computation(tmp_path):
    path = write_corpus(tmp_path, "<b>$\\x{$")
    run = run_chapter("whissell/neighbours", corpora=path, weightings="tf", r_max=4, k1=3, **SMALL_GRID)
    corpus = tc.read_corpus(path)
    X = tc.weight(corpus.counts, "bm25-tf-idf", k1=3).toarray()
    _, indices = NearestNeighbors(n_neighbors=4, metric="cosine").fit(X).kneighbors()
    matches = corpus.labels[indices] == corpus.labels[:, None]
    expected = [100 * matches[:, :r].mean() for r in range(1, 5)]
    assert run.variables["agreement"]["bm25-tf-idf"].tolist() == pytest.approx(expected, abs=1e-4)
    assert list(run.verdicts.values()).count(UNTESTABLE) == len(run.verdicts) - 1
    assert NOTICE in run.text
    assert "<b>" not in run.text
    assert not re.search(r"\bnan\b", run.text)


def test_a_claim_needs_all_its_corpora_and_the_correlation_equals_scipys():
    corpora = ["wap", "tr31", "fbis", "tr45"]
    run = run_chapter("whissell/neighbours", corpora=corpora, **SMALL_GRID)
    for text in ("On re0", "On new3", "Where idf helps", "Binary weights"):
        assert get_verdict(run, text) == UNTESTABLE
    assert get_verdict(run, "On fbis") == HOLDS_IN_PART

    leads, ratios = [], []
    for corpus in corpora:
        leads.append(
            np.diff([neighbour_agreement(corpus, w)["agreement"].mean() for w in ("tf", "tf-idf")])[0]
        )
        tf, tf_idf = tc.run_study(corpus, "tf,tf-idf", **SMALL_GRID)["NMI"]
        ratios.append(tf_idf / tf)
    assert run.variables["idf_effects"].loc[corpora, "lead"].tolist() == pytest.approx(leads)
    assert run.variables["idf_correlation"]["NMI"] == pytest.approx(stats.spearmanr(leads, ratios).statistic)


def test_a_single_neighbour_cannot_test_the_claims_about_far_neighbours():
    run = run_chapter("whissell/neighbours", corpora="fbis,re0", r_max=1, **SMALL_GRID)
    assert get_verdict(run, "On fbis") == UNTESTABLE
    assert get_verdict(run, "On re0") == HOLDS
    assert "r&#95;max = 1" in run.text


def test_parameters_without_effect_are_not_reported():
    run = run_chapter("whissell/neighbours", weightings="tf")
    assert NOTICE not in run.text
    assert UNTESTABLE not in run.verdicts.values()
