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
]


@pytest.fixture(scope="session")
def browser():
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    path = next(filter(None, map(shutil.which, names)), None)
    if not path:
        unavailable("needs Chromium on PATH, or its path in CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def tab(browser, request):
    opened = Tab(browser, ahead=getattr(request.module, "FRAMES_AHEAD", False))
    yield opened
    opened.page.context.close()


@pytest.fixture(scope="session")
def site(shelf, demo, browser):
    """The address of a dashboard on the shelf. Tests may add datasets of their own to it."""
    with serving(shelf.root) as address:
        yield address
