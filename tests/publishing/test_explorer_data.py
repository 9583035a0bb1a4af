import itertools

import pandas as pd
import pytest

from explorer_data import MEAN_LABEL, build_explorer_data
from textclust.report.style import COLOURS


@pytest.fixture
def data():
    """Scores rise with the seed on corpus a and fall on corpus b, so their mean is constant."""
    rows = []
    for corpus, algorithm, k, seed in itertools.product("ab", ["PAM", "Kmeans"], [3, 2], [0, 1, 2]):
        score = k / 10 + (0.01 if corpus == "a" else -0.01) * seed**2 * (algorithm == "Kmeans")
        rows.append([corpus, algorithm, "tf", k, seed, score, 0.1, 0.2, 1 - score])
    columns = ["corpus", "algorithm", "weighting", "k", "seed", "NMI", "FQ", "PQ", "EQ"]
    return build_explorer_data(pd.DataFrame(rows, columns=columns))


def test_a_curve_is_the_mean_minimum_and_maximum_by_k(data):
    assert data["ks"] == [2, 3]
    assert data["curves"]["a"]["Kmeans"]["NMI"]["tf"] == [[0.2167, 0.3167], [0.2, 0.3], [0.24, 0.34]]
    assert data["curves"]["a"]["PAM"]["EQ"]["tf"] == [[0.8, 0.7]] * 3
    assert (data["deterministic"], data["seedCount"], data["lines"]["tf"]["colour"]) == (
        ["PAM"],
        3,
        COLOURS["tf"],
    )


def test_means_are_computed_within_each_seed(data):
    assert data["choices"]["algorithm"] == [MEAN_LABEL, "PAM", "Kmeans"]
    assert data["curves"][MEAN_LABEL]["Kmeans"]["NMI"]["tf"] == [[0.2, 0.3]] * 3
    assert data["curves"]["a"][MEAN_LABEL]["NMI"]["tf"][2] == [0.22, 0.32]
