import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from textclust.published.comparison import compare_with_published
from textclust.report import tables
from textclust.report.charts import draw_heatmap


def test_cells_labels_and_the_caption_are_escaped():
    table = pd.DataFrame({"<i>": ["<i>"], "x": [1.0]}, index=["<i>"])
    assert "<i>" not in tables.create_styler(table, caption="<i>").to_html()


def test_a_difference_is_shaded_by_its_sign_and_size(monkeypatch):
    outputs = []
    monkeypatch.setattr(tables, "display", outputs.append)
    ours = pd.DataFrame({"x": [0.9, 1, -2, 5, np.nan]})
    tables.show_comparison(compare_with_published(ours, ours * 0), "{:z.1f}", 4, "Caption")
    shaded = re.findall(r'((?:above|below)-\d)" ?>([^<]*)', outputs[0].data)
    assert shaded == [("above-1", "+1.0"), ("below-2", "-2.0"), ("above-3", "+5.0")]


def test_heatmap_text_contrasts_with_its_cell():
    axes = plt.Figure().subplots()
    draw_heatmap(axes, pd.DataFrame([[0, 9], [np.nan, 1]]), cmap="Blues")
    texts = [(text.get_text(), text.get_color()) for text in axes.texts]
    assert texts == [("0", "black"), ("9", "white"), ("1", "black")]
