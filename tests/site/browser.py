"""Open built pages in Chromium with no network, and list their problems.

To take a screenshot: python -m tests.site.browser PAGE.html SCREENSHOT.png [--dark] [--phone]
"""

import argparse
import contextlib
import functools
import os
import re
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import sync_playwright

SITE_DIRECTORY = Path(os.environ.get("SITE", Path(__file__).parents[2] / "_build" / "html")).resolve()
CHROMIUM = shutil.which(os.environ.get("CHROMIUM", "chromium"))
DESKTOP, PHONE = {"width": 1280, "height": 900}, {"width": 375, "height": 740}
LOCAL_PATH = re.compile(r"(?<![\w.~])/(?:home|Users|root|tmp|work|private|var/folders)/\w|site-packages")
RAW_MARKUP = re.compile(r"\\[a-zA-Z]{2,}|\\[(\[]|\$\$|\$[^$\s]+\$|\{(?:glue|cite|ref|doc|eq)[:}]")
FITS_VIEWPORT_SCRIPT = "document.documentElement.scrollWidth <= window.innerWidth"
GET_PROSE_SCRIPT = """() => {
    const body = document.body.cloneNode(true);
    body.querySelectorAll('pre, code, script, style, mjx-container').forEach(node => node.remove());
    return body.textContent;
}"""


@contextlib.contextmanager
def launch_offline_browser():
    flags = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
        yield browser.new_context(offline=True, viewport=DESKTOP)
        browser.close()


def open_page(browser, path):
    """Return the loaded page, and a list that collects its failed requests and script errors."""
    page, problems = browser.new_page(), []
    page.on("requestfailed", lambda request: problems.append(f"failed request: {request.url}"))
    page.on("pageerror", lambda error: problems.append(f"script error: {error}"))
    page.on("console", lambda line: line.type == "error" and problems.append(f"script error: {line.text}"))
    page.goto(path.resolve().as_uri())
    page.evaluate("async () => { await window.MathJax?.startup?.promise; }")
    return page, problems


@functools.cache
def read_anchors(path):
    return set(re.findall(r'\b(?:id|name)="([^"]*)"', path.read_text(encoding="utf-8")))


def is_broken(link):
    parts = urlsplit(link)
    if parts.scheme != "file":
        return False
    target = Path(url2pathname(parts.path))
    return not target.is_file() or (
        bool(parts.fragment) and unquote(parts.fragment) not in read_anchors(target)
    )


def find_problems(browser, path):
    page, problems = open_page(browser, path)

    def get_properties(selector, property_name):
        return page.eval_on_selector_all(selector, f"nodes => nodes.map(node => node.{property_name})")

    problems += [f"raw markup: {text}" for text in RAW_MARKUP.findall(page.evaluate(GET_PROSE_SCRIPT))]
    math_error_selector = '[data-mml-node="merror"], [data-mml-node="mtext"][fill="red"]'
    problems += [
        f"bad maths: {text}"
        for text in get_properties(math_error_selector, "closest('mjx-container').textContent")
    ]
    problems += [
        f"broken link: {link}"
        for link in set(get_properties("a[href]:not(svg a)", "href"))
        if is_broken(link)
    ]
    problems += [f"local path: {text}" for text in LOCAL_PATH.findall(path.read_text(encoding="utf-8"))]
    for alt in get_properties(".cell_output img", "alt"):
        if not alt or alt.endswith(".png") or alt.startswith("<Figure"):
            problems.append(f"no alt text: {alt}")
    if get_properties(".traceback, .stderr", "className") or "Traceback (most recent" in page.content():
        problems.append("traceback: or other error output")
    page.set_viewport_size(PHONE)
    with contextlib.suppress(PlaywrightTimeout):  # The sidebars' closing transition takes time.
        page.wait_for_function(FITS_VIEWPORT_SCRIPT, timeout=1500)
    if not page.evaluate(FITS_VIEWPORT_SCRIPT):
        problems.append("too wide: the page scrolls sideways on a phone")
    page.close()
    return problems


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Save a screenshot of a page, and print its problems.")
    parser.add_argument("page", type=Path)
    parser.add_argument("screenshot", type=Path)
    parser.add_argument("--dark", action="store_true")
    parser.add_argument("--phone", action="store_true")
    options = parser.parse_args()
    with launch_offline_browser() as browser:
        print(*find_problems(browser, options.page) or ["no problems"], sep="\n")
        page, _ = open_page(browser, options.page)
        page.set_viewport_size(PHONE if options.phone else DESKTOP)
        if options.dark:
            page.evaluate("document.documentElement.dataset.theme = 'dark'")
        page.screenshot(path=options.screenshot, full_page=True, animations="disabled")
