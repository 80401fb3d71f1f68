"""What a browser sees in place of the dashboard. These are plain pages, with no Streamlit."""

from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlencode

import jinja2
from starlette.responses import HTMLResponse

from ridelens.data.store.team import Claims, Team
from ridelens.ui.signin import paths

HERE = Path(__file__).parent
TEMPLATE = jinja2.Template((HERE / "screen.html").read_text("utf-8"), autoescape=True)
LOGO = (HERE.parent / "logo.svg").read_text("utf-8")


def invitation(team: Team, link: str) -> HTMLResponse:
    """`link` is the path and query to open after the sign-in, here and below."""
    text = f"Use your organisation's account. A sign-in lasts {team.duration}."
    return _screen(team, 401, "Sign in to see this dashboard", [text], "Sign in", {"link": link})


def no_access(team: Team, claims: Claims, link: str) -> HTMLResponse:
    return _screen(
        team,
        403,
        "This account has no access",
        team.why_no_role(claims),
        "Use another account",
        {"link": link, "account": "other"},
        footnote=f"This account's subject (sub) is {claims.get('sub')}",
    )


def failure(team: Team, status: int, title: str, text: str, link: str) -> HTMLResponse:
    return _screen(team, status, title, [text], "Sign in", {"link": link})


def _screen(
    team: Team,
    status: int,
    title: str,
    sentences: Sequence[str],
    action: str,
    query: dict[str, str],
    footnote: str = "",
) -> HTMLResponse:
    # The address is the public one, because the provider sends the browser back there.
    address = f"{team.origin}{team.base_path}{paths.SIGN_IN}?{urlencode(query)}"
    page = TEMPLATE.render(
        logo=LOGO,
        title=title,
        sentences=sentences,
        action=action,
        address=address,
        footnote=footnote,
    )
    return HTMLResponse(page, status, {"Cache-Control": "no-store"})
