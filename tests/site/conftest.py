import pytest

from tests.site.browser import CHROMIUM, launch_offline_browser


@pytest.fixture(scope="session")
def browser():
    if CHROMIUM is None:
        pytest.skip("Chromium is missing: install it, or set CHROMIUM to its path")
    with launch_offline_browser() as context:
        yield context
