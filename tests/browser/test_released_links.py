import shutil
from urllib.parse import parse_qs, urlsplit

from benchmarks.serving import serving
from tests.store.test_pins import FOLDER, RELEASED


def test_a_released_link_to_each_page_opens_with_all_its_settings(tab, workspace):
    shutil.copytree(FOLDER, workspace.root)
    with serving(workspace.root) as address:
        for link in RELEASED["links"]:
            tab.open(address + link)
            asked, opened = urlsplit(link), urlsplit(tab.page.url)
            assert opened.path == asked.path
            assert parse_qs(opened.query).items() >= parse_qs(asked.query).items()
            assert tab.finding.count() == 1, link
            assert not tab.page.locator(".notice.error").count(), link
