"""What the server does beside running pages."""

import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.routing import Route

from ridelens.ui import frames

ROUTES = [Route(path, frames.frame) for path in ("/frames", "/{base:path}/frames")]


@asynccontextmanager
async def opening_a_browser(app: st.App) -> AsyncIterator[None]:
    """Streamlit does not do that for an app with routes of its own."""
    if not st.get_option("server.headless"):
        host, port = map(st.get_option, ("browser.serverAddress", "server.port"))
        threading.Thread(
            target=webbrowser.open, args=[f"http://{host}:{port}"], daemon=True
        ).start()
    yield
