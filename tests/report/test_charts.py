import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from textclust.report import charts


@pytest.fixture
def capture_panels(monkeypatch):
    """Call a drawing function, and return the panels that it showed."""
    figures = []

    def capture_figure(figure, alt):
        assert alt == "alt"
        figure.canvas.draw()
        plt.close(figure)
        figures.append(figure)

    monkeypatch.setattr(charts, "show", capture_figure)

    def call_and_get_panels(function, *arguments, **options):
        function(*arguments, alt="alt", **options)
        return figures.pop().axes

    return call_and_get_panels


def test_bars_leave_no_empty_panel(capture_panels):
    panels = capture_panels(
        charts.show_bars, {str(n): pd.Series({"goal": n, "bank": 1}) for n in range(5)}, "weight"
    )
    assert [axes.patches[0].get_width() for axes in panels] == [0, 1, 2, 3, 4]


def test_heatmap_annotates_each_cell(capture_panels):
    (axes,) = capture_panels(charts.show_heatmap, pd.DataFrame([[1, 9]]))
    cells = [(text.get_position(), text.get_text(), text.get_color()) for text in axes.texts]
    assert cells == [((0, 0), "1", "black"), ((1, 0), "9", "white")]


def test_points_are_drawn_by_group_before_the_centroids(capture_panels):
    points, groups = np.array([[0, 0], [1, 1], [2, 0]]), {"end": np.array([1, 0, 1])}
    (axes,) = capture_panels(
        charts.show_points, points, groups, centroids=[np.array([[1, 0]])], axis_name="PC"
    )
    assert [collection.get_offsets().tolist() for collection in axes.collections] == [
        [[1, 1]],
        [[0, 0], [2, 0]],
        [[1, 0]],
    ]
    assert axes.get_ylabel() == "PC 2"
