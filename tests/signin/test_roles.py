"""Who gets which role, and which set-ups are refused."""

import re
from textwrap import dedent

import pytest

from ridelens.data.errors import InputError
from ridelens.data.store import team
from tests.signin.setting_up import write_set_up
from tests.support import ROOT, cli

PEOPLE = """
editors = ["Ed@City.test", { groups = "data" }, { sub = "7" }, { tid = "ours", roles = "Editor" }]
viewers = ["@city.test"]
"""
ED = {"email": "ed@city.test"}
EVERY_TENANT = "https://login.microsoftonline.com/common/v2.0/.well-known/openid-configuration"


@pytest.fixture
def people(workspace):
    return team.read(write_set_up(workspace, PEOPLE))


@pytest.mark.parametrize(
    ("claims", "role"),
    [
        (ED, "editor"),
        ({"email": "ED@city.test", "email_verified": "true"}, "editor"),
        ({**ED, "tid": "any", "xms_edov": True}, "editor"),
        ({**ED, "tid": "any", "xms_edov": "1"}, "editor"),
        ({"email": "vi@city.test", "email_verified": True}, "viewer"),
        ({"email": "vi@city.test", "groups": ["other", "data"]}, "editor"),
        ({**ED, "xms_edov": False, "groups": "data"}, "editor"),
        ({"sub": "7"}, "editor"),
        ({"tid": "ours", "roles": ["Editor"]}, "editor"),
    ],
)
def test_who_has_a_role(people, claims, role):
    assert people.role(claims) == role


@pytest.mark.parametrize(
    ("claims", "reason"),
    [
        ({"email": "vi@sub.city.test"}, "to add vi@sub.city.test"),
        ({"email": "ed@city.test@else.test"}, "to add"),
        ({**ED, "email_verified": False}, "email_verified is not true"),
        ({**ED, "email_verified": None}, "email_verified is not true"),
        ({**ED, "xms_edov": False, "email_verified": True}, "xms_edov is not true"),
        ({**ED, "xms_edov": "0"}, "xms_edov is not true"),
        ({**ED, "tid": "ours"}, "needs the optional claim “xms_edov”"),
        ({**ED, "iss": "https://login.microsoftonline.com/ours/v2.0"}, "Microsoft Entra did not"),
        ({"preferred_username": "ed@city.test"}, "left the e-mail address out"),
        ({"email": "@city.test"}, "left the e-mail address out"),
        ({"email": ["ed@city.test"]}, "left the e-mail address out"),
        ({"sub": "77", "groups": "big data"}, "Ask whoever"),
        ({"tid": "theirs", "roles": ["Editor"]}, "Ask whoever"),
        ({"sub": "8"}, "sent no “groups” claim"),
        ({"_claim_names": {"groups": "src1"}}, "too many groups"),
    ],
)
def test_who_has_none_and_is_told_why(people, claims, reason):
    assert people.role(claims) is None
    assert reason in " ".join(people.why_no_role(claims))


@pytest.mark.parametrize(
    ("people", "auth", "message"),
    [
        ('editors = "ed@city.test"', {}, "must be lists"),
        ('editors = ["ed"]', {}, "is not an address"),
        ("editors = [{}]", {}, "is not an address"),
        ("editors = [{ groups = 7 }]", {}, "is not an address"),
        ('editors = [{ email = "ed@city.test" }]', {}, "cannot be matched on email"),
        ('editors = [{ roles = "Editor" }]', {"server_metadata_url": EVERY_TENANT}, "add tid"),
        (PEOPLE + "sign_in_hour = 1", {}, "no setting sign_in_hour"),
        (PEOPLE + "sign_in_hours = 0", {}, "above 0"),
        (PEOPLE + "sign_in_hours = nan", {}, "above 0"),
        (PEOPLE + 'sign_in_hours = "8"', {}, "above 0"),
        (PEOPLE, {"cookie_secret": "short"}, "32 or more"),
        (PEOPLE, {"client_secret": ""}, "lacks client_secret"),
        (PEOPLE, {"redirect_uri": "https://city.test/"}, "must look like"),
        (PEOPLE, {"redirect_uri": "city.test/oauth2callback"}, "must look like"),
        ("editors = [", {}, "cannot be read"),
    ],
)
def test_a_faulty_set_up_is_refused(workspace, people, auth, message):
    with pytest.raises(InputError, match=message):
        team.read(write_set_up(workspace, people, **auth))


def test_serving_refuses_a_set_up_that_names_nobody(workspace):
    write_set_up(workspace, people="")
    ran = cli("serve", "--host", "0.0.0.0")
    assert (ran.code, "needs `editors` or `viewers`" in ran.err) == (2, True)


def test_the_origin_is_written_as_a_browser_writes_it(workspace):
    path = write_set_up(workspace, redirect_uri="https://City.test:443/Rides/oauth2callback")
    people = team.read(path)
    assert (people.origin, people.base_path) == ("https://city.test", "/Rides/")


def test_the_documented_set_up_is_accepted_and_shows_the_default_length(tmp_path):
    text = re.search(r"```toml\n(.*?)```", (ROOT / "docs" / "team.md").read_text("utf-8"), re.S)[1]
    (path := tmp_path / team.FILE_NAME).write_text(dedent(text).replace("...", "x" * 32))
    people = team.read(path)
    assert people.role({"groups": ["data-team"]}) == "editor"
    assert people.sign_in_hours == team.DEFAULT_HOURS
