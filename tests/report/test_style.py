import matplotlib.pyplot as plt
import numpy as np
import pytest

import textclust as tc
from textclust.errors import InputError
from textclust.report.style import LINES, compute_checksums, show, subplots

PLOT_FUNCTIONS = {
    "line": lambda axes, y: axes.plot(y),
    "bars": lambda axes, y: axes.barh(["a", "b", "c"], y),
    "points": lambda axes, y: axes.scatter([1, 2, 3], y),
    "band": lambda axes, y: axes.fill_between([1, 2, 3], y),
    "errors": lambda axes, y: axes.errorbar([1, 2, 3], [1, 1, 1], yerr=y),
    "image": lambda axes, y: axes.imshow([y]),
    "mesh": lambda axes, y: axes.pcolormesh([y]),
    "dates": lambda axes, y: axes.plot(np.arange(3).astype("datetime64[D]"), y),
}


def test_each_weighting_has_its_own_colour_and_dashes():
    assert set(LINES) == set(tc.WEIGHTINGS)
    for key in ("color", "linestyle"):
        assert len({line[key] for line in LINES.values()}) == len(LINES)


@pytest.mark.parametrize("kind", PLOT_FUNCTIONS)
def test_checksums_follow_the_data_but_not_its_last_digits(kind):
    def get_checksums(*y):
        figure, axes = subplots()
        PLOT_FUNCTIONS[kind](axes, np.array(y))
        plt.close(figure)
        return compute_checksums(axes)

    assert get_checksums(0.1, 0.5, 0.9) == get_checksums(0.1, 0.5 + 1e-12, 0.9)
    assert get_checksums(0.1, 0.5, 0.9) != get_checksums(0.1, 0.502, 0.9)
    assert get_checksums(0.1, 0.5, 0.9) != get_checksums(0.9, 0.5, 0.1)


def test_alt_text_is_required():
    with pytest.raises(InputError, match="alt text"):
        show(plt.Figure(), " ")
