"""The sign-in. Every page passes through `admit` before it reads anything."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec

import streamlit as st

from ridelens.data.errors import InputError
from ridelens.data.store import team

P = ParamSpec("P")

# The provider sends people back to the first page, so their browser keeps the link meanwhile.
KEEP_LINK = "<script>sessionStorage.setItem('ridelens-link', location.href)</script>"
FOLLOW_LINK = """<script>{
  const link = sessionStorage.getItem('ridelens-link');
  sessionStorage.removeItem('ridelens-link');
  if (link) location.replace(link);
}</script>"""


def is_shared() -> bool:
    """Behind a proxy the server is on loopback, so a team list alone also turns the sign-in on."""
    listed = st.secrets.load_if_toml_exists() and "ridelens" in st.secrets
    return listed or not team.is_loopback(st.get_option("server.address"))


def role() -> team.Role | None:
    if not is_shared():
        return "editor"
    secrets = st.secrets.to_dict() if st.secrets.load_if_toml_exists() else {}
    team.check(secrets)
    return (
        team.role(secrets["ridelens"], st.user.to_dict()) if st.user.get("is_logged_in") else None
    )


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
    """Stop the page unless this browser may see it."""
    try:
        if role():
            return
    except InputError as error:
        st.text(
            f"This dashboard can be reached from other computers, so it needs a sign-in. {error}"
        )
        st.stop()
    if st.user.get("is_logged_in"):
        st.subheader("This account has no access")
        st.text(f"Ask whoever runs this dashboard to add {st.user.get('email') or 'your address'}.")
        st.button("Sign out", on_click=st.logout)
    else:
        st.subheader("Sign in to see this dashboard")
        st.html(KEEP_LINK, unsafe_allow_javascript=True)
        st.button("Sign in", type="primary", on_click=st.login)
    st.stop()


def sign_out_button() -> None:
    if is_shared():
        st.html(FOLLOW_LINK, unsafe_allow_javascript=True)
        st.button("Sign out", icon=":material/logout:", type="tertiary", on_click=st.logout)
