import numpy as np
import pandas as pd
import pytest
from scipy import stats

from textclust.published.comparison import compare_with_published, compute_interval


def test_the_interval_equals_scipys():
    observations = pd.DataFrame(np.random.default_rng(0).normal(size=(7, 3)))
    low, high = stats.ttest_1samp(observations, 0).confidence_interval()
    assert compute_interval(observations)[["low", "high"]].to_numpy() == pytest.approx(np.c_[low, high])
    assert compute_interval(observations[:1])["low"].isna().all()


def test_rows_are_matched_by_name_and_only_numbers_get_a_difference():
    ours = pd.DataFrame({"score": [3.0, 1.0], "winner": ["x", "y"]}, ["own", "shared"])
    published = pd.DataFrame({"winner": ["z", "y"], "score": [9.0, 4.0]}, ["absent", "shared"])
    comparison = compare_with_published(ours, published)
    assert comparison.index.tolist() == ["own", "shared", "absent"]
    assert comparison.loc["shared"].tolist() == [4, 1, -3, "y", "y"]
    assert comparison["score", "diff"].isna().tolist() == [True, False, True]
