"""What a page knows of the sign-in. The guard in `ui/signin/` has already checked it."""

import datetime as dt
import json
from collections.abc import Callable
from functools import wraps
from html import escape
from string import Template
from typing import ParamSpec
from zoneinfo import ZoneInfo

import streamlit as st

from ridelens.data import words
from ridelens.data.store import team
from ridelens.data.store.workspace import Workspace
from ridelens.ui.signin import paths
from ridelens.ui.signin.visitor import USER_KEY, Visitor

P = ParamSpec("P")

# The server stops answering a tab whose sign-in has ended, and the script then clears its screen.
# It leaves alone the tab that is signing out, which is on its way to the provider.
SIGN_OUT = Template("""<form method="post" action="$sign_out" id="sign-out">
<button style="border: 0; padding: 0; background: none; color: inherit; font: inherit;
  text-decoration: underline; cursor: pointer">Sign out</button></form>
<script>if (!window.ridelensSignInWatch) {
  let leaving = false;
  const check = () => fetch($status).then(
    answer => { if (answer.status === 401 && !leaving) location.reload(); }, () => {});
  window.ridelensSignInWatch = setInterval(check, 5000);
  document.addEventListener('visibilitychange', check);
  document.addEventListener('submit', event => { leaving = event.target.id === 'sign-out'; });
  window.addEventListener('pageshow', () => { leaving = false; check(); });
}</script>""")


def role() -> team.Role | None:
    """Whoever uses a dashboard that is not shared is its editor."""
    if visitor := _visitor():
        return visitor.role
    return None if _is_shared() else "editor"


def can_edit() -> bool:
    """Viewers change nothing that is stored, and name no path on the server."""
    return role() == "editor"


def editors_only(draw: Callable[P, None]) -> Callable[P, None]:
    """Controls that viewers do not get at all."""

    @wraps(draw)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> None:
        if can_edit():
            draw(*args, **kwargs)

    return guarded


def admit() -> None:
    """Stop the page if the dashboard is shared but was started without the guard."""
    if role():
        return
    st.subheader("This dashboard needs a sign-in")
    st.markdown(
        "It is set up for a team, or other computers can reach it, but it was started without "
        "the sign-in that guards its pages and files. Stop it, and start it with `ridelens serve`, "
        f"with `{team.FILE_NAME}` in the workspace as docs/team.md shows."
    )
    st.stop()


def sign_out_button() -> None:
    """Who is signed in and until when, and the way out."""
    if not (visitor := _visitor()):
        return
    ends = dt.datetime.fromtimestamp(visitor.ends, _browser_time_zone())
    text = (
        f"Signed in as {visitor.name} ({visitor.role}). A sign-in lasts {visitor.duration}: "
        f"this one ends on {words.date(ends)} at {ends:%H:%M %Z}."
    )
    form = SIGN_OUT.substitute(
        sign_out=escape(visitor.base_path + paths.SIGN_OUT),
        status=json.dumps(f"{visitor.base_path}{paths.STATUS}?sign_in={visitor.sign_in}"),
    )
    st.html(
        f'<div style="font-size: 0.875rem; opacity: 0.75">{escape(text)}</div>{form}',
        unsafe_allow_javascript=True,
    )


def _visitor() -> Visitor | None:
    introduction = st.user.get(USER_KEY)
    return Visitor.model_validate_json(introduction) if isinstance(introduction, str) else None


def _is_shared() -> bool:
    """Behind a proxy the server is on loopback, so a team's set-up alone also counts, whether it
    lies in the workspace or among Streamlit's own secrets."""
    return (
        not team.is_loopback(st.get_option("server.address"))
        or (Workspace.default().root / team.FILE_NAME).exists()
        or (st.secrets.load_if_toml_exists() and "ridelens" in st.secrets)
    )


def _browser_time_zone() -> dt.tzinfo:
    try:
        return ZoneInfo(st.context.timezone or "UTC")
    except (KeyError, ValueError, OSError):
        return dt.UTC
