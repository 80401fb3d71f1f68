"""`ridelens serve`."""

import ipaddress

from ridelens import APP
from ridelens.cli.terminal import say, show_progress
from ridelens.data.errors import InputError
from ridelens.data.store.workspace import Workspace


def start(host: str, port: int | None) -> None:
    if not _is_loopback(host):
        raise InputError(
            f"ridelens has no sign-in, so it serves this computer only, and {host} is not a "
            "loopback address. From another computer, reach it through an SSH tunnel."
        )
    if (workspace := Workspace.default()).is_new:
        from ridelens.data.demo.generate import make_demo

        make_demo(workspace, progress=show_progress)
        say("Made a demo city to start with.")

    from streamlit.web import cli

    # Flags outrank any Streamlit settings that the user has for other apps.
    flags = ["--server.address", host, "--browser.gatherUsageStats", "false"]
    for allowed in {"localhost", "127.0.0.1", host}:
        flags += ["--server.allowedHosts", allowed]
    cli.main(["run", str(APP), *flags, *(["--server.port", str(port)] if port else [])])


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
