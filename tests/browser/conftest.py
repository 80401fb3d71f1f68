import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from benchmarks.serving import serving
from tests.browser.driving import Tab
from tests.support import unavailable


@pytest.fixture(scope="session")
def browser():
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    path = next(filter(None, map(shutil.which, names)), None)
    if not path:
        unavailable("needs Chromium on PATH, or its path in CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def tab(browser):
    opened = Tab(browser)
    yield opened
    opened.page.context.close()


@pytest.fixture(scope="session")
def site(shelf, demo, browser):
    """The address of a dashboard on the shelf. Tests may add datasets of their own to it."""
    with serving(shelf.root) as address:
        yield address
