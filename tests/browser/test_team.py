"""The sign-in, against a real OpenID Connect provider on loopback."""

import ast
import re
import sys

import pytest
from oidc_provider_mock import run_server_in_thread
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

from benchmarks.serving import free_port, serving
from ridelens.data.store import boards, team
from tests.browser.driving import Tab
from tests.support import ROOT, cli, load

RIDES = "card,start,origin,destination\n1,2025-03-03 08:01,Hush Street,B"
PAGES = re.findall(r"pages/(\w+)\.py", (ROOT / "app.py").read_text())[1:]
STREAMLIT = [sys.executable, "-m", "streamlit", "run", "app.py"]


def set_up(
    workspace, provider_port, port, people='editors = ["ed@city.test"]\nviewers = ["@city.test"]'
):
    load(workspace, RIDES, name="classified")
    (path := workspace.root / team.FILE_NAME).write_text(f"""
        [auth]
        redirect_uri = "http://localhost:{port}/oauth2callback"
        cookie_secret = "{"0123456789" * 4}"
        client_id = "ridelens"
        client_secret = "for the test"
        server_metadata_url = "http://localhost:{provider_port}/.well-known/openid-configuration"
        [ridelens]
        {people}""")
    return path


def sign_in(tab, address, email):
    tab.page.goto(f"{address}/data")
    tab.page.get_by_role("button", name="Sign in").click()
    tab.page.locator("input[name=sub]").fill(email)
    tab.page.get_by_role("button", name="Authorize").click()


def test_editors_edit_viewers_view_and_strangers_see_nothing(browser, workspace):
    port = free_port()
    with run_server_in_thread() as provider:
        set_up(workspace, provider.server_port, port)
        boards.edit(workspace, "classified", "B", lambda _: [boards.Pin(exhibit="overview.week")])
        with serving(workspace.root, port=port) as address:
            stranger, viewer, editor = tabs = [Tab(browser) for _ in range(3)]
            sign_in(stranger, address, "ed@city.test.example")
            expect(stranger.page.get_by_text("This account has no access")).to_be_visible()
            assert "classified" not in stranger.page.content()

            sign_in(viewer, address, "vi@city.test")
            viewer.sees("Rows read")
            assert not viewer.page.locator("input[type=file], [data-testid=stTextInput]").count()
            assert not viewer.page.get_by_role(
                "button", name=re.compile("Delete|New dataset|Undo|Apply")
            ).count()
            viewer.open(f"{address}/boards?board=B").sees("1 pinned figure")
            assert not viewer.page.get_by_role("button", name="Remove").count()
            viewer.open(f"{address}/live")
            assert not viewer.page.get_by_test_id("stTextInput").count()

            sign_in(editor, address, "ed@city.test")
            editor.sees("name a folder")
            for tab in tabs:
                tab.page.context.close()


def test_a_deep_link_as_the_first_request_meets_the_sign_in_as_does_every_page(tab, workspace):
    secrets = set_up(workspace, free_port(), 1)
    with serving(
        workspace.root, [*STREAMLIT, "--secrets.files", str(secrets), "--server.port"]
    ) as address:
        for page in PAGES:
            tab.page.goto(f"{address}/{page}?dataset=classified")
            expect(tab.page.get_by_role("button", name="Sign in")).to_be_visible()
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


def test_streamlit_told_to_listen_everywhere_shows_nothing_without_a_sign_in(
    workspace, monkeypatch
):
    load(workspace, RIDES)
    monkeypatch.setattr("streamlit.get_option", {"server.address": "0.0.0.0"}.get)
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=60).run()
    assert "needs a sign-in" in app.text[0].value
    assert not app.selectbox


def test_serving_refuses_a_set_up_that_names_nobody(workspace):
    set_up(workspace, 1, 1, people="")
    ran = cli("serve", "--host", "0.0.0.0")
    assert (ran.code, "needs `editors` or `viewers`" in ran.err) == (2, True)


def test_an_unverified_address_has_no_role():
    people = {"editors": ["Ed@City.test"]}
    assert team.role(people, {"email": "ed@city.test"}) == "editor"
    assert team.role(people, {"email": "ed@city.test", "email_verified": False}) is None
