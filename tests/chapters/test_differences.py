import re

import pytest

import textclust as tc
from tests.chapters.harness import NOTICE, run_chapter, write_corpus
from textclust.published.tables import load_published_table


@pytest.fixture(scope="module")
def partial_run():
    return run_chapter("whissell/differences", corpora="tr45", algorithms="RB-I2", seeds=0, k1=5)


def test_purity_bound_equals_a_manual_computation_and_exceeds_our_purity(partial_run):
    variables = partial_run.variables
    assert variables["compute_purity_bound"]([1, 6, 3], [1, 2, 5]) == pytest.approx((0.6 + 0.9 + 1) / 3)
    purity = variables["scores"].groupby("weighting")["PQ"].mean()
    assert purity.max() <= variables["bound"]["tr45"]


def test_a_cell_has_the_published_value_the_peers_mean_and_ours(partial_run):
    peer = load_published_table("peer-scores").query(
        "corpus == 'tr45' and weighting == 'tf' and algorithm == 'RB-I2'"
    )
    expected = [0.622, peer["NMI"].mean(), tc.run_study("tr45", "tf", "RB-I2")["NMI"].mean()]
    cell = partial_run.variables["nmi_cells"].loc["tf", "tr45", "RB-I2"]
    assert cell[["paper", "peer", "ours"]].tolist() == pytest.approx(expected)


def test_a_partial_run_supports_no_hypothesis(partial_run):
    assert set(partial_run.variables["hypotheses"]["support"]) == {"untested"}
    assert "Kendall" not in partial_run.text
    assert "bm25-tf" not in partial_run.variables["re0_changes"].index
    assert "k1 =" not in partial_run.text


def test_other_ks_are_compared_only_with_the_peers_scores_at_those_ks():
    run = run_chapter("whissell/differences", corpora="tr31", algorithms="UPGMA", ks=5)
    assert run.variables["cells"]["ours"].isna().all()
    expected = tc.run_study("tr31", "tf,tf-idf", "UPGMA", 5)["NMI"].mean()
    assert run.variables["peer_means"]["NMI_peer"].item() == pytest.approx(expected, abs=1e-4)


def test_a_users_corpus_with_a_published_name_is_not_compared(tmp_path):
    paths = [write_corpus(tmp_path, name) for name in ("tr31", "<b>$\\x{$")]
    run = run_chapter("whissell/differences", corpora=paths, algorithms="UPGMA", ks=3)
    # 2 corpora, 5 weightings and 5 seeds.
    assert run.variables["row_counts"] == {"this run": 50, "same_settings": 0, "same_ks": 0}
    assert NOTICE in run.text
    assert "<b>" not in run.text
    assert not re.search(r"\bnan\b", run.text)


def test_an_algorithm_with_a_changed_setting_is_not_compared(monkeypatch):
    run_study = tc.run_study
    # The recorded scores stand in for those with restarts=10, which is the default of RB-I2 only.
    monkeypatch.setattr(tc, "run_study", lambda restarts, **parameters: run_study(**parameters))
    run = run_chapter("whissell/differences", corpora="tr45", algorithms="Kmeans,RB-I2", seeds=0, restarts=10)
    assert run.variables["peer_means"].index.tolist() == [("RB-I2", "CLUTO")]
