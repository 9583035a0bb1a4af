"""Ranks, comparisons and verdicts on synthetic scores, for which the results are known."""

import numpy as np
import pandas as pd
import pytest

from tests.chapters.harness import run_chapter
from textclust.measures.indices import INDICES
from textclust.published import tables
from textclust.published.comparison import FAILS, HOLDS, UNTESTABLE
from textclust.study import validity

CLASS_COUNTS = tables.load_published_table("balbi-table-2").set_index("corpus")["classes"]
PUBLISHED_RANKS = (
    tables.load_published_table("balbi-table-3")
    .merge(tables.load_published_table("balbi-table-4"))
    .set_index("corpus")
)


@pytest.fixture
def run_with_ranks(monkeypatch):
    """Run a chapter on scores in which index `name` gives k = g the rank `get_rank(corpus, name, seed)`."""

    def run(chapter, get_rank, **parameters):
        def compute_value(corpus, name, seed, g, k):
            loss = get_rank(corpus, name, seed) - 0.5 if k == g else k - 1 - (k > g)
            return loss if INDICES[name].best == "min" else -loss

        scores = pd.DataFrame(
            {"corpus": corpus, "weighting": "tf", "rows": rows, "seed": seed, "g": g, "k": k}
            | {name: compute_value(corpus, name, seed, g, k) for name in INDICES}
            | {"mixed": 100, "old_S": k, "old_DB": k}
            for rows in validity.ROW_SCALINGS
            for corpus, g in CLASS_COUNTS.items()
            for seed in (0, 1)
            for k in range(2, 2 * g + 1)
        )
        monkeypatch.setattr(validity, "validity_study", lambda **_: scores)
        return run_chapter(f"balbi/{chapter}", weightings="tf", seeds="0,1", **parameters)

    return run


def get_published_rank(corpus, name, seed):
    return PUBLISHED_RANKS.at[corpus, name]


def test_the_published_table_3_has_no_error_and_supports_its_claims(run_with_ranks):
    run = run_with_ranks("indices", get_published_rank)
    assert (run.variables["table_3"] == PUBLISHED_RANKS.drop(columns="BMS")).all(axis=None)
    assert run.variables["distances"].loc["tf, unit"].tolist() == pytest.approx([0, 0, 1])
    assert list(run.verdicts.values()) == [HOLDS] * 4


def test_the_published_table_4_supports_all_claims_except_the_mean_gain(run_with_ranks):
    run = run_with_ranks("cosine_dunn", get_published_rank)
    assert list(run.verdicts.values()) == [HOLDS, FAILS, HOLDS, HOLDS, HOLDS]
    assert run.variables["first_counts"].loc["tf, raw"].tolist() == [4, 4, 6, 6]


@pytest.mark.parametrize(
    ("chapter", "expected_verdicts"),
    [("indices", [FAILS] * 4), ("cosine_dunn", [HOLDS, HOLDS, HOLDS, FAILS, FAILS])],
)
def test_verdicts_when_dunn_is_the_worst_index(run_with_ranks, chapter, expected_verdicts):
    run = run_with_ranks(chapter, lambda corpus, name, seed: 2 if name == "D" else 1)
    assert list(run.verdicts.values()) == expected_verdicts


def test_equal_ranks_show_no_gain(run_with_ranks):
    assert list(run_with_ranks("cosine_dunn", lambda *_: 5).verdicts.values()) == [FAILS] * 4 + [HOLDS]


def test_a_comparison_of_dunn_and_bms_needs_raw_rows(run_with_ranks):
    verdicts = run_with_ranks("cosine_dunn", get_published_rank, rows="unit").verdicts
    assert list(verdicts.values()) == [HOLDS, UNTESTABLE, UNTESTABLE, UNTESTABLE, HOLDS]


def test_an_undefined_value_ranks_last(run_with_ranks):
    table_4 = run_with_ranks("cosine_dunn", lambda *_: np.nan).variables["table_4"]
    assert table_4["D"].tolist() == (2 * CLASS_COUNTS - 1).tolist()


def test_rank_g_is_one_half_and_seeds_are_compared(run_with_ranks):
    run = run_with_ranks("indices", lambda corpus, name, seed: CLASS_COUNTS[corpus] + (2 if seed else -2))
    assert run.variables["intervals"]["tf, raw"].to_numpy() == pytest.approx(0.5)
    assert (run.variables["seed_ranges"] == 4).all(axis=None)
    assert run.variables["distances"]["between two seeds"].dropna().tolist() == [4, 4]


def test_the_clustercrit_comparison_identifies_the_source_of_a_table(monkeypatch):
    parameters = {"weightings": "tf", "rows": "raw", "seeds": 0}
    variables = run_chapter("balbi/indices", **parameters).variables
    standard_table = variables["table_3"]
    clustercrit_table = standard_table.assign(**variables["clustercrit_ranks"].droplevel(["variant", "seed"]))
    for table, expected_evidence in ((clustercrit_table, "for"), (standard_table, "against")):
        monkeypatch.setattr(tables, "load_published_table", lambda name, table=table: table.reset_index())
        software = run_chapter("balbi/indices", **parameters).variables["software"].loc["tf, raw"]
        assert set(software.loc[["G", "T", "PB"], "evidence"]) == {expected_evidence}


def test_the_default_run_fails_after_a_change_to_one_score(monkeypatch):
    scores = validity.validity_study()
    scores.loc[scores.index[-1], "BMS"] = 0.9
    monkeypatch.setattr(validity, "validity_study", lambda **_: scores)
    with pytest.raises(AssertionError):
        run_chapter("balbi/cosine_dunn")
