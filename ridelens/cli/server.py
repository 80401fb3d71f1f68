"""`ridelens serve`."""

import tomllib
from urllib.parse import urlsplit

from ridelens import APP
from ridelens.cli.terminal import say, show_progress
from ridelens.data.errors import InputError
from ridelens.data.store import team
from ridelens.data.store.workspace import Workspace


def start(host: str, port: int | None) -> None:
    workspace = Workspace.default()
    # Flags outrank any Streamlit settings that the user has for other apps.
    flags = ["--server.address", host, "--browser.gatherUsageStats", "false"]
    names = {"localhost", "127.0.0.1"}
    if (secrets := workspace.root / team.FILE_NAME).exists():
        try:
            set_up = tomllib.loads(secrets.read_text("utf-8"))
        except (OSError, ValueError) as error:
            raise InputError(f"{secrets} cannot be read: {error}") from error
        team.check(set_up)
        public = urlsplit(set_up["auth"]["redirect_uri"]).hostname or host
        names.add(public)
        flags += [
            "--secrets.files",
            str(secrets),
            "--browser.serverAddress",
            public,
            "--server.headless",
            "true",
        ]
    elif team.is_loopback(host):
        names.add(host)
    else:
        raise InputError(
            f"Other computers could reach {host}, so it needs a sign-in. Set one up in {secrets}; "
            "docs/team.md shows how."
        )
    if workspace.is_new:
        from ridelens.data.demo.generate import make_demo

        make_demo(workspace, progress=show_progress)
        say("Made a demo city to start with.")

    from streamlit.web import cli

    for name in names:
        flags += ["--server.allowedHosts", name]
    cli.main(["run", str(APP), *flags, *(["--server.port", str(port)] if port else [])])
