from pathlib import Path

import pytest

from textclust.published.comparison import (
    FAILS,
    HOLDS,
    HOLDS_IN_PART,
    UNTESTABLE,
    evaluate_checks,
    find_missing,
)


@pytest.mark.parametrize(
    ("checks", "expected"),
    [([[1, 1], [1, 1]], HOLDS), ([1, 0], HOLDS_IN_PART), ([1, 0, 0], FAILS), ([], UNTESTABLE)],
)
def test_the_fraction_of_passed_checks_determines_the_verdict(checks, expected):
    assert evaluate_checks(checks)[0] == expected


def test_a_claim_needs_every_name_and_the_minimum_counts():
    parameters = {"corpora": ["tr23", Path("re0")], "algorithms": ["PAM"], "r_max": 30}
    assert find_missing(parameters, "tr23", "PAM", min_corpora=2) == []
    missing = find_missing(parameters, "tr23", "re0", min_algorithms=2)
    assert evaluate_checks([True], missing) == (
        UNTESTABLE,
        "This run lacks re0, the minimum of 2 algorithms.",
    )
