"""The guard and the sign-in's routes, with a real provider and a stand-in for Streamlit."""

import json
import shutil
import time
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import httpx
import pytest
from oidc_provider_mock import run_server_in_thread
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient
from starlette.websockets import WebSocket, WebSocketDisconnect

from benchmarks.serving import free_port
from ridelens.data.store import sign_ins, team
from ridelens.ui.signin import visitor
from ridelens.ui.signin.guard import SignInGuard
from ridelens.ui.signin.routes import COOKIE
from tests.signin.setting_up import ACCOUNTS, PEOPLE, metadata_at, write_set_up

SITE = "https://rides.city.test"
FILE, UPLOAD = "/media/made.xlsx", "/_stcore/upload_file/session/file"


@pytest.fixture(scope="module")
def provider():
    with run_server_in_thread(user_claims=ACCOUNTS) as server:
        yield server


class StandInDashboard:
    """Answers a request with what it was told of the visitor, and echoes a WebSocket's messages."""

    def __init__(self):
        self.heard = []
        self.before_answering = lambda: None

    async def __call__(self, scope, receive, send):
        if scope["type"] == "http":
            told = [value for name, value in scope["headers"] if name == visitor.HEADER.encode()]
            await PlainTextResponse(b"".join(told))(scope, receive, send)
            return
        socket = WebSocket(scope, receive, send)
        await socket.accept()
        async for text in socket.iter_text():
            self.heard.append(text)
            self.before_answering()
            await socket.send_text(text)


@pytest.fixture
def dashboard():
    return StandInDashboard()


@pytest.fixture
def start(workspace, provider, dashboard):
    """Starts a server anew on the same workspace, and returns a browser with no cookies."""

    def started(people=PEOPLE, **auth):
        auth.setdefault("server_metadata_url", metadata_at(provider.server_port))
        auth.setdefault("redirect_uri", f"{SITE}/oauth2callback")
        store = sign_ins.SignInStore(workspace, team.read(write_set_up(workspace, people, **auth)))
        return TestClient(SignInGuard(dashboard, store), SITE, follow_redirects=False)

    return started


@pytest.fixture
def hours_pass(monkeypatch):
    def move_clock(hours):
        clock = SimpleNamespace(time=lambda: time.time() + hours * 3600)
        monkeypatch.setattr(sign_ins, "time", clock)

    return move_clock


def way_back(browser, form, link="/", base=""):
    """Fill in the provider's form, and return the address that it sends the browser back to."""
    at_provider = browser.get(f"{base}/auth/login", params={"link": link}).headers["location"]
    return httpx.post(at_provider, data=form).headers["location"]


def signed_in(browser, account):
    assert browser.get(way_back(browser, {"sub": account})).status_code == 303
    return browser


def with_cookie(browser, cookie):
    browser.cookies.set(COOKIE, cookie)
    return browser


def socket_of(browser, origin=SITE):
    return browser.websocket_connect(
        "wss://rides.city.test/_stcore/stream", headers={"origin": origin}
    )


def is_shut_out(browser):
    with pytest.raises(WebSocketDisconnect), socket_of(browser):
        pass
    answers = [browser.get(path) for path in ("/", FILE, "/_stcore/metrics", "/auth/status")]
    answers += [browser.head(FILE), browser.put(UPLOAD), browser.delete(UPLOAD)]
    return {answer.status_code for answer in answers} <= {401, 403}


def test_without_a_sign_in_only_the_health_check_answers(start):
    assert is_shut_out(start())
    assert is_shut_out(with_cookie(start(), "../secrets.toml"))
    assert start().get("/_stcore/health").status_code == 200
    assert "A sign-in lasts 12 hours" in start().get("/").text


def test_viewers_download_and_only_editors_upload(start):
    viewer, editor = signed_in(start(), "vi"), signed_in(start(), "ed")
    made = viewer.get(FILE)
    assert (made.status_code, made.headers["cache-control"]) == (200, "no-store")
    assert (viewer.put(UPLOAD).status_code, editor.put(UPLOAD).status_code) == (403, 200)


def test_pages_are_told_the_role_by_the_guard_and_never_by_the_browser(start):
    claimed = {visitor.HEADER: json.dumps({"role": "editor"})}
    assert signed_in(start(), "vi").get("/", headers=claimed).json()["role"] == "viewer"
    assert signed_in(start(), "many-groups").get("/").json()["role"] == "editor"
    assert signed_in(start(), "ed").get("/").json()["name"] == "Édith 李"


def test_another_site_cannot_open_the_socket(start):
    browser = signed_in(start(), "ed")
    with pytest.raises(WebSocketDisconnect), socket_of(browser, "https://blog.city.test"):
        pass


def test_signing_out_ends_that_sign_in_and_no_other(start, dashboard):
    browser, other_device = signed_in(start(), "ed"), signed_in(start(), "ed")
    cookie = browser.cookies[COOKIE]
    with socket_of(browser) as tab:
        tab.send_text("before")
        assert tab.receive_text() == "before"
        left = browser.post("/auth/logout")
        tab.send_text("after")
        with pytest.raises(WebSocketDisconnect):
            tab.receive_text()
    assert dashboard.heard == ["before"]
    assert "id_token_hint" in parse_qs(urlsplit(left.headers["location"]).query)
    assert is_shut_out(with_cookie(start(), cookie))
    assert with_cookie(start(), other_device.cookies[COOKIE]).get(FILE).status_code == 200
    assert signed_in(browser, "ed").get(FILE).status_code == 200


def test_a_result_that_is_ready_after_the_sign_in_has_ended_is_not_sent(
    start, dashboard, workspace
):
    dashboard.before_answering = lambda: shutil.rmtree(workspace.root / sign_ins.FOLDER)
    with socket_of(signed_in(start(), "ed")) as tab:
        tab.send_text("compute")
        with pytest.raises(WebSocketDisconnect):
            tab.receive_text()
    assert dashboard.heard == ["compute"]


def test_an_open_tab_learns_that_someone_else_has_signed_in_since(start):
    browser = signed_in(start(), "ed")
    asking = f"/auth/status?sign_in={browser.get('/').json()['sign_in']}"
    assert browser.get(asking).status_code == 204
    browser.post("/auth/logout")
    assert signed_in(browser, "vi").get(asking).status_code == 401


def test_a_second_sign_in_of_one_browser_ends_the_first(start):
    first = signed_in(start(), "ed").cookies[COOKIE]
    browser = start()
    back = way_back(browser, {"sub": "vi"})
    with_cookie(browser, first).get(back)
    assert is_shut_out(with_cookie(start(), first))


@pytest.mark.parametrize(("setting", "hours"), [("", 12), ("sign_in_hours = 0.5", 0.5)])
def test_a_sign_in_lasts_as_long_as_stated(start, workspace, hours_pass, setting, hours):
    browser = signed_in(start(f"{PEOPLE}\n{setting}"), "ed")
    with socket_of(browser) as tab:
        hours_pass(hours * 0.9)
        assert browser.get(FILE).json()["duration"] == f"{hours} hours"
        hours_pass(hours)
        tab.send_text("late")
        with pytest.raises(WebSocketDisconnect):
            tab.receive_text()
    assert is_shut_out(browser)
    signed_in(start(f"{PEOPLE}\n{setting}"), "vi")
    assert len(list((workspace.root / sign_ins.FOLDER).iterdir())) == 1


@pytest.mark.parametrize(
    "change", [{"people": 'editors = ["al@city.test"]'}, {"cookie_secret": "another one" * 4}]
)
def test_a_changed_set_up_applies_to_sign_ins_from_before(start, change):
    cookie = signed_in(start(), "ed").cookies[COOKIE]
    assert is_shut_out(with_cookie(start(**change), cookie))


def test_the_workspace_keeps_no_cookie_and_only_its_owner_reads_a_sign_in(start, workspace):
    cookie = signed_in(start(), "ed").cookies[COOKIE]
    (stored,) = (workspace.root / sign_ins.FOLDER).iterdir()
    assert cookie not in stored.name + stored.read_text("utf-8")
    assert stored.stat().st_mode & 0o077 == 0
    stored.write_text("{")
    assert is_shut_out(with_cookie(start(), cookie))


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ({"sub": "stranger"}, "to add ed@city.test.example"),
        ({"sub": "no-address"}, "left the e-mail address out"),
        ({"sub": "unverified"}, "has not verified the address"),
        ({"action": "deny"}, "It answered access_denied"),
    ],
)
def test_a_refusal_names_its_cause(start, form, cause):
    browser = start()
    assert cause in browser.get(way_back(browser, form)).text
    assert is_shut_out(browser)


def test_an_answer_meant_for_another_browser_signs_nobody_in(start):
    browser = start()
    assert "out of date" in browser.get(way_back(start(), {"sub": "ed"})).text
    assert is_shut_out(browser)


def test_free_text_of_an_error_goes_to_the_log_and_not_to_the_page(start, caplog):
    page = start().get("/oauth2callback?error=Call+555&error_description=Or+556").text
    assert "an unknown error" in page
    assert "Call 555" not in page
    assert "Or 556" not in page
    assert "Call 555: Or 556" in caplog.text


def test_a_provider_that_goes_down_is_named_and_does_not_hinder_signing_out(start):
    with run_server_in_thread(free_port(), user_claims=ACCOUNTS) as provider:
        inside, halfway, outside = (
            start(server_metadata_url=metadata_at(provider.server_port)) for _ in range(3)
        )
        cookie = signed_in(inside, "ed").cookies[COOKIE]
        back = way_back(halfway, {"sub": "ed"})
    provider.server_close()
    assert "provider cannot be reached" in halfway.get(back).text
    assert "provider cannot be reached" in outside.get("/auth/login").text
    assert inside.get(FILE).status_code == 200
    assert inside.post("/auth/logout").headers["location"] == f"{SITE}/"
    assert is_shut_out(with_cookie(inside, cookie))


def test_a_wrong_client_secret_is_named(start):
    with run_server_in_thread(require_client_registration=True) as provider:
        client = httpx.post(
            f"http://localhost:{provider.server_port}/oauth2/clients",
            json={"redirect_uris": [f"{SITE}/oauth2callback"]},
        ).json()
        metadata = metadata_at(provider.server_port)
        browser = start(server_metadata_url=metadata, client_id=client["client_id"])
        assert "It answered invalid_client" in browser.get(way_back(browser, {"sub": "ed"})).text


@pytest.mark.parametrize(
    ("issuer", "status"),
    [("http://localhost:{tenantid}", 303), ("http://{tenantid}", 502), ("http://localhost:1", 502)],
)
def test_a_token_must_come_from_the_issuer_of_the_metadata(start, issuer, status):
    """The provider's port plays the part of an Entra tenant's ID."""
    with run_server_in_thread() as provider:
        port = provider.server_port

        @provider.app.after_request
        def rename_issuer(response):
            if response.is_json and "issuer" in response.json:
                response.data = json.dumps({**response.json, "issuer": issuer})
            return response

        httpx.put(f"http://localhost:{port}/users/al", json={"tid": str(port), "groups": ["data"]})
        browser = start(server_metadata_url=metadata_at(port))
        answer = browser.get(way_back(browser, {"sub": "al"}))
    assert (answer.status_code, "token is not valid" in answer.text) == (status, status == 502)


@pytest.mark.parametrize(
    ("link", "landing"),
    [("/areas?area=1&hours=7", "/areas?area=1&hours=7"), ("@else.test", "/"), ("/" * 2000, "/")],
    ids=["a page", "another site", "too long"],
)
def test_people_return_to_their_link_on_this_site(start, link, landing):
    browser = start()
    assert browser.get(way_back(browser, {"sub": "ed"}, link)).headers["location"] == SITE + landing


def test_a_dashboard_under_a_path_is_guarded_there(start):
    browser = start(redirect_uri=f"{SITE}/rides/oauth2callback")
    assert browser.get(f"/rides{FILE}").status_code == 401
    browser.get(way_back(browser, {"sub": "ed"}, base="/rides"))
    assert browser.get(f"/rides{FILE}").status_code == 200
