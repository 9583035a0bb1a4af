import re

import numpy as np
import pytest
from scipy import stats

import textclust as tc
from tests.chapters.harness import NOTICE, run_chapter, write_corpus


def compute_mean_nmi(corpus, weighting, ks):
    X = tc.weight(corpus.counts, weighting)
    return np.mean(
        [tc.external_scores(corpus.labels, tc.cluster(X, "Kmeans", k, restarts=2))["NMI"] for k in ks]
    )


def test_table_3_on_a_users_corpus_equals_a_direct_computation(tmp_path):
    path = write_corpus(tmp_path, "<b>$\\x{$")
    run = run_chapter("whissell/idf", corpora=path, algorithms="Kmeans", ks="3,4", seeds=0, restarts=2)
    tf, tf_idf = (compute_mean_nmi(tc.read_corpus(path), name, [3, 4]) for name in ("tf", "tf-idf"))
    assert run.variables["table_3"]["NMI"].item() == pytest.approx(100 * (tf_idf / tf - 1), abs=1e-3)
    assert set(run.verdicts.values()) == {"cannot be tested here"}
    assert NOTICE in run.text
    assert "<b>" not in run.text
    assert not re.search(r"\bnan\b", run.text)


def test_a_claim_needs_all_its_corpora():
    run = run_chapter("whissell/idf", corpora="fbis,re0,tr31", algorithms="UPGMA")
    assert run.verdicts["idf helps re1, tr31, tr41, tr45 and wap."] == "cannot be tested here"
    assert run.verdicts["idf harms re0 and fbis."] != "cannot be tested here"
    # Table 4 publishes this F-measure for UPGMA.
    best_scores = run.variables["table_4"].loc["FQ", "tr31"]
    assert best_scores["score, tf-idf"] == pytest.approx(0.688, abs=5e-4)


def test_parameters_without_effect_are_not_reported():
    run = run_chapter("whissell/idf", k1=5, b=0.5)
    assert NOTICE not in run.text
    assert run.variables["is_default_run"]


def test_the_half_width_is_students_over_the_seeds():
    variables = run_chapter("whissell/idf", corpora="re0", algorithms="Kmeans").variables
    means = variables["scores"].pivot_table("NMI", "seed", "weighting")
    changes = 100 * (means["tf-idf"] / means["tf"] - 1)
    low, high = stats.ttest_1samp(changes, 0).confidence_interval()
    assert variables["half_widths_3"].loc["re0", "NMI"] == pytest.approx((high - low) / 2)
