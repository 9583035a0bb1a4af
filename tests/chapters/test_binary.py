import re

import numpy as np
import pytest
from scipy import stats

import textclust as tc
from tests.chapters.harness import NOTICE, run_chapter, write_corpus

UNTESTABLE = "cannot be tested here"


def test_table_9_on_a_users_corpus_equals_a_direct_computation(tmp_path):
    path = write_corpus(tmp_path, "<b>$\\x{$")
    run = run_chapter("whissell/binary", corpora=path, weightings="tf", algorithms="UPGMA", ks=4, seeds=0)
    corpus = tc.read_corpus(path)
    tf, binary = (
        tc.external_scores(corpus.labels, tc.cluster(tc.weight(corpus.counts, name), "UPGMA", 4))["FQ"]
        for name in ("tf", "binary")
    )
    change = run.variables["table_9"].loc["FQ", "change"].item()
    assert change == pytest.approx(100 * (binary / tf - 1), abs=1e-3)
    assert set(run.verdicts.values()) == {UNTESTABLE}
    assert NOTICE in run.text
    assert "<b>" not in run.text
    assert not re.search(r"\bnan\b", run.text)


def test_best_scores_and_intervals_on_a_subset():
    # The order is not alphabetical, so that labels cannot be misaligned unnoticed.
    corpora, algorithms = ["tr45", "re1", "tr31"], ["UPGMA", "PAM", "Clink"]
    run = run_chapter("whissell/binary", corpora=corpora, algorithms=algorithms)

    def compute_mean_fq(corpus, weighting, algorithms):
        return tc.run_study(corpus, weighting, algorithms)["FQ"].mean()

    table_9, changes = run.variables["table_9"].loc["FQ"], []
    for corpus in corpora:
        means = {name: compute_mean_fq(corpus, "binary", name) for name in algorithms}
        assert table_9.loc[corpus, "algorithm, binary"] == max(means, key=means.get)
        assert table_9.loc[corpus, "score, binary"] == pytest.approx(max(means.values()))
        changes.append(100 * (np.mean(list(means.values())) / compute_mean_fq(corpus, "tf", algorithms) - 1))
    interval = run.variables["intervals"].loc[("tf", "FQ"), ["low", "high"]]
    assert interval.tolist() == pytest.approx(stats.ttest_1samp(changes, 0).confidence_interval())
    # Table 9 publishes this F-measure for UPGMA.
    assert table_9.loc["tr31", "score, binary"] == pytest.approx(0.558, abs=5e-4)


@pytest.mark.parametrize(("binary_score", "expected"), [(0.3, "holds"), (0.7, "does not hold")])
def test_verdicts_follow_the_scores(monkeypatch, binary_score, expected):
    scores = tc.run_study("re0,wap", "binary,tf,tf-idf", "UPGMA,PAM")
    for measure in ("NMI", "FQ", "PQ", "EQ"):
        scores[measure] = np.where(scores["weighting"] == "binary", binary_score, 0.5)
    monkeypatch.setattr(tc, "run_study", lambda **parameters: scores)
    run = run_chapter("whissell/binary", corpora="re0,wap", algorithms="UPGMA,PAM")
    assert list(run.verdicts.values()) == [expected] * 5


def test_parameters_without_effect_are_not_reported():
    run = run_chapter("whissell/binary", k1=5, b=0.5)
    assert NOTICE not in run.text
    assert list(run.verdicts.values()) == ["holds in part"] + ["holds"] * 4
