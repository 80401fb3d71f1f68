import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from benchmarks.serving import serving
from tests.browser.driving import Tab
from tests.support import unavailable

FLAGS = [
    # No other host can be reached.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    # Without a graphics card, this takes far less processor. WebGL still works.
    "--disable-gpu-compositing",
    # A new tab then finds the dashboard's scripts compiled, and opens in half the time.
    "--process-per-site",
]


@pytest.fixture(scope="session")
def browser():
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    path = next(filter(None, map(shutil.which, names)), None)
    if not path:
        unavailable("needs Chromium on PATH, or its path in CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture(scope="session")
def first_tab(browser, site):
    """It stays open, and so keeps the process that the other tabs share."""
    page = browser.new_context().new_page()
    page.goto(f"{site}/_stcore/health")
    return page


@pytest.fixture
def tab(first_tab, request):
    profile = first_tab.context
    yield Tab(profile, ahead=getattr(request.module, "FRAMES_AHEAD", False))
    for page in profile.pages[1:]:
        page.close()
    first_tab.evaluate("localStorage.clear()")
    profile.clear_cookies()


@pytest.fixture(scope="session")
def site(shelf, demo, browser):
    """The address of a dashboard on the shelf. Tests may add datasets of their own to it."""
    with serving(shelf.root) as address:
        yield address
