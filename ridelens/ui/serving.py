"""What the server does beside running pages."""

import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.routing import Route

from ridelens.analytics.walking.live import watching
from ridelens.data.store.workspace import Workspace
from ridelens.ui import frames

ROUTES = [Route(path, frames.frame) for path in ("/frames", "/{base:path}/frames")]


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    """Sensors are followed for as long as the server runs."""
    # Streamlit opens no browser for an app with routes of its own.
    if not st.get_option("server.headless"):
        host, port = map(st.get_option, ("browser.serverAddress", "server.port"))
        threading.Thread(
            target=webbrowser.open, args=[f"http://{host}:{port}"], daemon=True
        ).start()
    sensors = watching.watcher(Workspace.default())
    sensors.start()
    try:
        yield
    finally:
        sensors.stop()
