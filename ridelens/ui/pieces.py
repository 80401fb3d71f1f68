"""The one component, which mounts a piece that `browser/` draws: a figure, a slider or a marker.

Streamlit's own slider tells its value only on release, and its charts are thrown away and drawn anew
at every change. The browser gets all scripts from this server.
"""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any

import plotly
import pydeck
import streamlit as st
import streamlit.components.v1
import streamlit.components.v2

SCRIPTS = Path(__file__).with_name("browser")
LIBRARIES = {
    "plotly": (Path(plotly.__file__).with_name("package_data"), "plotly.min.js"),
    "pydeck": (Path(pydeck.__file__).with_name("nbextension") / "static", "index.js"),
}
ENTRY = """
const address = new URL("{}", location.href);
export default async (piece) => (await import(address)).default(piece);
"""


@cache
def _version() -> str:
    """Browsers keep scripts, so their address changes when they do."""
    own = b"".join(path.read_bytes() for path in sorted(SCRIPTS.glob("*.js")))
    return hashlib.sha256(own + f"{plotly.__version__}{pydeck.__version__}".encode()).hexdigest()[
        :8
    ]


def _served(name: str, folder: Path, file: str) -> str:
    files = st.components.v1.declare_component(f"{name}-{_version()}", path=folder)
    return f"component/{files.name}/{file}"


def _registered() -> tuple[Any, dict[str, str]]:
    if "piece" not in st.session_state:
        entry = ENTRY.format(_served("browser", SCRIPTS, "piece.js"))
        st.session_state["piece"] = (
            st.components.v2.component("piece", js=entry, isolate_styles=False),
            {name: _served(name, *where) for name, where in LIBRARIES.items()},
        )
    return st.session_state["piece"]


def libraries() -> dict[str, str]:
    return _registered()[1]


def mount(kind: str, key: str, data: dict[str, Any], **options: Any) -> None:
    _registered()[0](key=key.replace("__", "-"), data={"kind": kind, **data}, **options)
