"""`ridelens serve`."""

import sys

from ridelens import APP
from ridelens.cli.terminal import say, show_progress
from ridelens.data.errors import InputError
from ridelens.data.store import team
from ridelens.data.store.sign_ins import SignInStore
from ridelens.data.store.workspace import Workspace

LOCAL_NAMES = ("localhost", "127.0.0.1")


def start(host: str, port: int | None) -> None:
    """Serve until stopped. The options given to Streamlit here outrank any that the user has set
    for other apps."""
    workspace = Workspace.default()
    secrets = workspace.root / team.FILE_NAME
    people = team.read(secrets) if secrets.exists() else None
    if not people and not team.is_loopback(host):
        raise InputError(
            f"Other computers could reach {host}, so it needs a sign-in. Set one up in {secrets}; "
            "docs/team.md shows how."
        )
    if workspace.is_new:
        from ridelens.data.demo.generate import make_demo

        make_demo(workspace, progress=show_progress)
        say("Made a demo city to start with.")
    if people:
        _serve_team(SignInStore(workspace, people), host, port)
    else:
        _serve_this_computer(host, port)


def _serve_this_computer(host: str, port: int | None) -> None:
    from streamlit.web import cli

    flags = ["--server.address", host, "--browser.gatherUsageStats", "false"]
    for name in {*LOCAL_NAMES, host}:
        flags += ["--server.allowedHosts", name]
    if port:
        flags += ["--server.port", str(port)]
    cli.main(["run", str(APP), *flags])


def _serve_team(store: SignInStore, host: str, port: int | None) -> None:
    import streamlit as st
    from starlette.middleware import Middleware

    from ridelens.ui import serving
    from ridelens.ui.signin import visitor
    from ridelens.ui.signin.guard import SignInGuard

    options = {
        "server.address": host,
        "server.port": port,
        "server.headless": True,
        "server.allowedHosts": [*LOCAL_NAMES, store.team.host],
        "server.baseUrlPath": store.team.base_path.strip("/"),
        "server.trustedUserHeaders": {visitor.HEADER: visitor.USER_KEY},
        "browser.serverAddress": store.team.host,
        "browser.gatherUsageStats": False,
    }
    say(f"People sign in at {store.team.origin}{store.team.base_path}")
    # Streamlit looks for .streamlit/config.toml beside the program that this list names.
    sys.argv = [str(APP)]
    guard = Middleware(SignInGuard, store=store)
    st.App(APP, routes=serving.ROUTES, middleware=[guard], lifespan=serving.lifespan).run(
        config=options
    )
