"""The control room's board. It redraws itself twice a second, without the rest of the page."""

import math
import time
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from ridelens.analytics.walking import pmi, wording
from ridelens.analytics.walking.live.board import HISTORY_WINDOWS, Board, read_board
from ridelens.analytics.walking.live.engine import Engine
from ridelens.analytics.walking.live.sources import Following
from ridelens.data import words
from ridelens.data.errors import Question, RidelensError
from ridelens.data.tracks.documents import FloorPlan
from ridelens.figures import live as figures
from ridelens.ui import blocks, exhibits, screen
from ridelens.ui.walking_page import live_sources
from ridelens.ui.walking_page.live_sources import Player

TICK_SECONDS = 0.5
ROUTES_SHOWN = 8
STYLE = Path(__file__).with_name("board.css")


def replaying(player: Player, image: FloorPlan | None) -> None:
    was_playing = player.is_playing

    @st.fragment(run_every=TICK_SECONDS if was_playing else None)
    def draw() -> None:
        replay = player.tick()
        if player.is_playing != was_playing:
            st.rerun()
        status = "Replay" if player.is_playing else "Ended" if replay.is_over else "Paused"
        _show(replay.engine, status, replay.silent_seconds, replay.is_clock, image)

    draw()


@st.fragment(run_every=TICK_SECONDS)
def following(source: Following, image: FloorPlan | None) -> None:
    tail: Any = source.sensor
    try:
        source.poll(time.time())
    except Question as question:
        live_sources.ask(question)
        return
    except RidelensError as error:
        blocks.notice(str(error), "error", "Not following")
        return
    if not math.isfinite(source.engine.now):
        cause = "holds no whole rows of tracks" if tail.path.exists() else "does not exist"
        blocks.notice(f"{tail.path} {cause} yet.", "warning", "Waiting for the sensor")
        return
    status = "Catching up" if tail.bytes_behind > 1e6 else "Live"
    _show(source.engine, status, source.silent_seconds, source.is_clock, image)
    faults = {
        "unreadable line": tail.unreadable,
        "wrong timestamp": source.strays,
        "restart": source.restarts,
    }
    if any(faults.values()):
        blocks.note(
            f"From the sensor: {words.listing(words.count(n, f) for f, n in faults.items() if n)}."
        )


def _show(
    engine: Engine, status: str, silent: float, is_clock: bool, image: FloorPlan | None
) -> None:
    board, tally = read_board(engine), engine.tally
    is_stale = silent > engine.settings.stale_seconds and status != "Catching up"
    finding, tone = board.finding, "alert" if board.routes.alert.any() else ""
    if is_stale:
        quiet = f"{silent:.0f} s" if silent < 120 else f"{silent / 60:,.0f} min"
        finding = f"No data for {quiet}. The board shows the past, not the present."
        status, tone = "Stale", "stale"
    elif not tone and tally["fragments"] > max(10, 3 * tally["walks"]):
        finding, tone = (
            "Most tracks miss the entrance zones. Check the zones and the units.",
            "stale",
        )
    st.html(
        f'<div class="headline {tone}" role="status">{screen.headline(finding)}'
        f'<div class="clock">{status}<b>{wording.clock(engine.now, is_clock)}</b></div></div>'
    )
    shown = max(ROUTES_SHOWN, int(board.routes.alert.sum()))
    left, right = st.columns([4, 3], gap="medium")
    with left:
        st.html(_table(board, slice(shown), engine.settings.window_seconds, is_stale))
    with right:
        exhibits.chart(figures.hall_now(engine, board, image, shown, is_stale), "hall-now")
        blocks.legend(figures.KEYS)
    latest = engine.latest
    blocks.note(
        "PMI is the number of abnormal walks in 100; its range is the 95% interval.",
        wording.who_decides(engine.judge),
        f"So far: {words.count(tally['walks'], 'walk')}, {tally['abnormal']:,} abnormal; "
        f"{words.count(tally['fragments'], 'fragment')} set aside.",
        f"Last to finish: track {latest.track}, {pmi.route_name(latest.origin, latest.destination)}, "
        f"{'abnormal' if latest.abnormal else 'normal'}." if latest else "",
    )  # fmt: skip
    if (more := len(board.routes) - shown) > 0 and st.toggle("Show the other routes too"):
        st.html(_table(board, slice(shown, shown + more), engine.settings.window_seconds, is_stale))


def _table(board: Board, rows: slice, window_seconds: int, is_stale: bool) -> str:
    lines = []
    for route in board.routes[rows].itertuples():
        now = f"{route.pmi:.0f}" if route.recent_tracks else "–"
        sure = f" <small>{route.low:.0f}–{route.high:.0f}</small>" if route.recent_tracks else ""
        usual = "–" if np.isnan(route.usual) else f"{route.usual:.0f}"
        history = _history(board.tracks[route.Index], board.abnormal[route.Index])
        tone, sign = ("alert", "⚠ ") if route.alert else ("", "")
        lines.append(
            f'<tr class="{tone}" style="--colour:{figures.colour_of(route, is_stale)}">'
            f'<th title="{escape(route.route)}">{sign}{escape(route.route)}</th>'
            f"<td><b>{now}</b>{sure}</td><td>{route.recent_abnormal} of {route.recent_tracks}</td>"
            f'<td>{usual}</td><td><div class="history">{history}</div></td></tr>'
        )
    return (
        f'<table class="board {"stale" if is_stale else ""}"><thead><tr><th>Route, in {board.span}</th>'
        "<th>PMI <small>range</small></th><th>Abnormal</th><th>Usual</th>"
        f"<th>Last {HISTORY_WINDOWS * window_seconds / 60:g} min</th></tr></thead>{''.join(lines)}</table>"
    )


def _history(tracks: np.ndarray, abnormal: np.ndarray) -> str:
    """A bar for each window's PMI. A window without walks has none, not one of height 0."""
    return "".join(
        f'<i style="height:{6 + 94 * flagged / count:.0f}%"></i>' if count else "<i></i>"
        for count, flagged in zip(tracks, abnormal, strict=True)
    )
