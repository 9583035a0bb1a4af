import numpy as np
import pandas as pd
import pytest
from scipy import stats

from textclust.published.cross_validation import (
    compute_paired_differences,
    find_best_column,
    get_selected_values,
    select_leave_one_group_out,
)


def test_related_corpora_are_left_out_together():
    scores = pd.DataFrame({"a": [9, 8, 7, 0], "b": [2, 3, 4, 1]}, ["k1a", "k1b", "wap", "re0"])
    columns = select_leave_one_group_out(scores)
    assert columns.to_dict() == {"k1a": "b", "k1b": "b", "wap": "b", "re0": "a"}
    assert get_selected_values(scores, columns).to_dict() == {"k1a": 2, "k1b": 3, "wap": 4, "re0": 0}


def test_the_selection_rule_sees_only_the_other_groups():
    scores = pd.DataFrame({"a": 0}, ["la1", "la2", "la", "re0"])
    visible_rows = select_leave_one_group_out(scores, lambda rows: " ".join(rows.index))
    assert visible_rows.tolist() == ["la re0", "la re0", "la1 la2 re0", "la1 la2 la"]


@pytest.mark.parametrize("corpora", [["re0"], ["la1", "la2"]])
def test_a_single_group_selects_nothing(corpora):
    scores = pd.DataFrame({"a": 0, "b": 1}, corpora)
    assert get_selected_values(scores, select_leave_one_group_out(scores)).empty


def test_rounding_error_does_not_break_a_tie():
    assert find_best_column(pd.DataFrame({"a": [0.3], "b": [0.1 + 0.2]})) == "a"


def test_paired_differences_equal_a_paired_t_test():
    rng = np.random.default_rng(0)
    baseline = pd.Series(rng.normal(size=9))
    table = pd.DataFrame(rng.normal(np.linspace(-0.2, 0.2, 30), 0.1, (9, 30))).add(baseline, axis=0)
    expected = stats.ttest_rel(table, np.tile(baseline, (30, 1)).T)
    summary = compute_paired_differences(table, baseline)
    assert summary["measurable"].nunique() == 2
    np.testing.assert_array_equal(summary["measurable"], expected.pvalue < 0.05)
    np.testing.assert_allclose(summary["mean"], table.to_numpy().mean(axis=0))
    low, high = expected.confidence_interval()
    np.testing.assert_allclose(summary["difference"] - summary["half-width"], low)
    np.testing.assert_allclose(summary["difference"] + summary["half-width"], high)
