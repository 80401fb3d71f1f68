"""The sign-in in a browser, against a real OpenID Connect provider on loopback."""

import ast
import re
import sys

import pytest
from oidc_provider_mock import run_server_in_thread
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from benchmarks.serving import free_port, serving
from ridelens.data.store import boards
from ridelens.ui.signin.routes import COOKIE
from tests.browser.driving import Tab
from tests.browser.proxy import https_proxy
from tests.signin.setting_up import ACCOUNTS, metadata_at, write_set_up
from tests.support import ROOT, load, write

RIDES = "card,start,origin,destination\n" + "\n".join(
    f"{card},2025-03-03 08:01,Hush Street,B" for card in range(10)
)
PAGES = re.findall(r"pages/(\w+)\.py", (ROOT / "app.py").read_text())[1:]
STREAMLIT = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.port"]


@pytest.fixture
def share(workspace):
    """Sets the workspace up for a team that reaches it at the given address."""
    load(workspace, RIDES, name="classified")
    boards.edit(workspace, "classified", "B", lambda _: [boards.Pin(exhibit="overview.week")])
    with run_server_in_thread(user_claims=ACCOUNTS) as provider:
        yield lambda address: write_set_up(
            workspace,
            redirect_uri=f"{address}/oauth2callback",
            server_metadata_url=metadata_at(provider.server_port),
        )


@pytest.fixture
def new_browser(browser):
    """Makes a tab that shares its cookies only with those that `tab_beside` makes of it."""
    contexts = []

    def opened(ahead=False):
        contexts.append(browser.new_context(ignore_https_errors=True))
        return Tab(contexts[-1], ahead)

    yield opened
    for context in contexts:
        context.close()


def tab_beside(tab):
    return Tab(tab.page.context)


def sign_in(tab, link, account):
    tab.page.goto(link)
    tab.page.get_by_role("link", name="Sign in").click()
    tab.page.get_by_role("button", name=account, exact=True).click()
    return tab


def status_of(tab, address):
    return tab.page.request.get(address).status


def test_editors_edit_viewers_view_and_strangers_see_nothing(new_browser, workspace, share):
    port = free_port()
    share(f"http://localhost:{port}")
    with serving(workspace.root, port=port) as address:
        stranger = sign_in(new_browser(), f"{address}/data", "stranger")
        expect(stranger.page.get_by_text("This account has no access")).to_be_visible()
        assert "classified" not in stranger.page.content()

        viewer = sign_in(new_browser(), f"{address}/data", "vi").sees("Rows read")
        assert not viewer.page.locator("input[type=file], [data-testid=stTextInput]").count()
        assert not viewer.page.get_by_role(
            "button", name=re.compile("Delete|New dataset|Undo|Apply")
        ).count()
        viewer.open(f"{address}/boards?board=B").sees("1 pinned figure")
        assert not viewer.page.get_by_role("button", name="Remove").count()
        viewer.open(f"{address}/live")
        assert not viewer.page.get_by_test_id("stTextInput").count()

        editor = sign_in(new_browser(), f"{address}/data", "ed").sees("name a folder")
        expect(editor.page.get_by_test_id("stSidebar")).to_contain_text(
            "Signed in as Édith 李 (editor). A sign-in lasts 12 hours"
        )
        # Streamlit's own button for deploying is hidden only if its settings file was read.
        assert not editor.page.get_by_role("button", name="Deploy").count()


def test_behind_https_signing_out_ends_every_tab_and_download(
    new_browser, workspace, share, tmp_path
):
    public_port, port = free_port(), free_port()
    share(address := f"https://localhost:{public_port}")
    board = f"{address}/boards?board=B"
    with https_proxy(tmp_path, public_port, port):
        with serving(workspace.root, port=port):
            editor = sign_in(new_browser(), f"{address}/data", "ed").sees("name a folder")
            (cookie,) = (c for c in editor.page.context.cookies() if c["name"] == COOKIE)
            assert (cookie["secure"], cookie["httpOnly"]) == (True, True)
            editor.upload(write(workspace, RIDES))

            viewer = sign_in(new_browser(ahead=True), f"{address}/overview", "vi")
            viewer.unfold("Download this page's tables")
            with viewer.page.expect_download() as download:
                viewer.page.get_by_test_id("stDownloadButton").locator("button").last.click()
            assert download.value.path().stat().st_size > 0
            made = download.value.url
            outsider = new_browser()
            assert (status_of(editor, made), status_of(outsider, made)) == (200, 401)
            with viewer.page.expect_response(lambda got: "/frames?" in got.url) as frame:
                viewer.page.reload()
            assert (frame.value.status, status_of(outsider, frame.value.url)) == (200, 401)

            # This tab never hears of the sign-out, so its buttons stay on the screen.
            deaf = tab_beside(editor)
            deaf.page.route("**/auth/status?*", lambda route: route.abort())
            deaf.open(board).sees("1 pinned figure")
            editor.open(board)
            idle = tab_beside(editor).open(f"{address}/present?board=B")
            editor.page.get_by_role("button", name="Sign out").click()
            editor.page.get_by_role("button", name="End session").click()
            for tab in (editor, idle):
                expect(tab.page.get_by_text("Sign in to see this dashboard")).to_be_visible()
            deaf.page.get_by_role("button", name="Remove").click()
            expect(deaf.page.get_by_role("button", name="Remove")).to_be_disabled()
            deaf.page.close()
            assert len(boards.boards(workspace.open("classified"))["B"]) == 1
            outsider.page.context.add_cookies([cookie])
            assert status_of(outsider, made) == 401

        with serving(workspace.root, port=port):
            assert (status_of(outsider, board), status_of(viewer, board)) == (401, 200)
            sign_in(editor, board, "ed").sees("1 pinned figure").press("Remove")
            assert not boards.boards(workspace.open("classified")).get("B")


def test_plain_streamlit_shows_nothing_of_a_shared_workspace(tab, workspace):
    load(workspace, RIDES, name="classified")
    write_set_up(workspace)
    with serving(workspace.root, STREAMLIT) as address:
        for page in ("overview", ""):
            tab.page.goto(f"{address}/{page}?dataset=classified")
            tab.sees("start it with ridelens serve")
            assert not tab.page.locator(".context, .finding, [data-testid=stSelectbox]").count()


@pytest.mark.parametrize("page", PAGES)
def test_every_page_does_all_its_work_inside_the_frame_that_checks(page):
    body = ast.parse((ROOT / "pages" / f"{page}.py").read_text()).body
    (work,) = (
        node
        for node in body
        if not isinstance(node, ast.Import | ast.ImportFrom | ast.Assign | ast.FunctionDef)
    )
    assert ast.unparse(work).startswith("with frame.page(")


@pytest.mark.parametrize(
    ("host", "secrets"), [("0.0.0.0", {}), ("127.0.0.1", {"ridelens": {"viewers": ["@city.test"]}})]
)
def test_plain_streamlit_shows_nothing_beyond_loopback_or_with_a_team_in_its_own_secrets(
    workspace, monkeypatch, host, secrets
):
    load(workspace, RIDES)
    monkeypatch.setattr("streamlit.get_option", {"server.address": host}.get)
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=60)
    app.secrets.update(secrets)
    app.run()
    assert "needs a sign-in" in app.subheader[0].value
    assert not app.selectbox
