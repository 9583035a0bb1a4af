"""The explorer's controls, against the recorded scores."""

import numpy as np
import pandas as pd
import pytest

import textclust as tc
from tests.site.browser import PHONE, SITE_DIRECTORY, open_page
from textclust.report.style import COLOURS

SELECTION = {"corpus": "tr41", "algorithm": "Kmeans", "measure": "FQ"}


@pytest.fixture(scope="module")
def scores():
    return tc.run_study(seeds="0..4")


@pytest.fixture(scope="module")
def summary(scores):
    selected = scores.query("corpus == 'tr41' and algorithm == 'Kmeans'")
    return selected.groupby(["weighting", "k"]).FQ.agg(["mean", "min", "max"])


@pytest.fixture
def page(browser):
    page, problems = open_page(browser, SITE_DIRECTORY / "book" / "explorer.html")
    for name, value in SELECTION.items():
        page.select_option(f"select[name={name}]", value)
    yield page
    page.close()
    # Chromium reports a link that turns into a download as a failed request.
    assert [problem for problem in problems if not problem.endswith("scores.csv")] == []


def read_table(page):
    return np.array(page.locator("#explorer td").all_inner_texts(), dtype=float).reshape(-1, 3)


def get_expected_table(summary, k):
    return pytest.approx(summary.xs(k, level="k").loc[list(tc.WEIGHTINGS)].to_numpy(), abs=6e-5)


def read_points(shape):
    return np.array([pair.split(",") for pair in shape.get_attribute("points").split()], dtype=float)


def test_line_and_band_coordinates_match_the_scores(page, summary):
    tick_positions = [float(line.get_attribute("y1")) for line in page.locator(".chart .grid").all()]
    tick_values = [float(text) for text in page.locator(".chart [text-anchor=end]").all_text_contents()]
    position_to_score = np.polynomial.Polynomial.fit(tick_positions, tick_values, 1)
    for weighting, colour in COLOURS.items():
        line, band = (
            page.locator(f".chart {shape}='{colour}']") for shape in ("polyline[stroke", "polygon[fill")
        )
        mean, lowest, highest = summary.loc[weighting].to_numpy().T
        assert position_to_score(read_points(line)[:, 1]) == pytest.approx(mean, abs=6e-5)
        assert position_to_score(read_points(band)[:, 1]) == pytest.approx(
            [*lowest, *highest[::-1]], abs=6e-5
        )


def test_every_control_is_keyboard_accessible(page, summary):
    assert read_table(page) == get_expected_table(summary, 10)
    page.focus("select[name=measure]")
    for key in ("Tab", "End", "ArrowLeft"):
        page.keyboard.press(key)
    assert read_table(page) == get_expected_table(summary, 29)
    for key in ("Tab", "Space"):
        page.keyboard.press(key)
    assert page.locator(".chart polyline").count() == 4
    assert page.locator(".chart [data-weighting=binary]").count() == 0
    page.focus("select[name=algorithm]")
    page.keyboard.press("ArrowDown")
    assert "PAM is deterministic" in page.inner_text("output[name=note]")


def test_a_click_selects_k_on_a_phone(page, summary):
    page.set_viewport_size(PHONE)
    page.wait_for_function("document.querySelector('.chart .grid').x2.baseVal.value < 375")
    page.locator(".chart text").get_by_text("20", exact=True).click()
    assert read_table(page) == get_expected_table(summary, 20)


def test_the_url_stores_the_selection(page, summary):
    page.reload()
    assert read_table(page) == get_expected_table(summary, 10)
    page.goto(page.url.replace("tr41", "unknown"))
    assert page.input_value("select[name=corpus]") == "Mean of all"


def test_hiding_every_weighting_leaves_an_empty_chart(page):
    for checkbox in page.get_by_role("checkbox").filter(visible=True).all():
        checkbox.uncheck()
    assert page.locator(".chart polyline").count() == 0
    assert "NaN" not in page.inner_html(".chart")


def test_both_downloads_contain_the_scores(page, scores, summary):
    def download_csv(text):
        with page.expect_download() as download_info:
            page.get_by_text(text).click()
        return pd.read_csv(download_info.value.path())

    chart = download_csv("This chart as CSV").set_index(["weighting", "k"]).sort_index()
    assert chart[["mean", "lowest", "highest"]].to_numpy() == pytest.approx(summary.to_numpy(), abs=6e-5)
    assert chart[list(SELECTION)].drop_duplicates().to_dict("records") == [SELECTION]
    pd.testing.assert_frame_equal(download_csv("All scores as CSV"), scores)
