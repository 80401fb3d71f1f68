"""The control room's board. It redraws itself twice a second, without the rest of the page."""

import time
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from pathlib import Path

import numpy as np
import streamlit as st

from ridelens.analytics.walking import pmi, stages, timing, wording
from ridelens.analytics.walking.live import log, watching
from ridelens.analytics.walking.live.board import HISTORY_WINDOWS, Board, read_board
from ridelens.analytics.walking.live.watch import SensorView
from ridelens.data import words
from ridelens.data.errors import CannotAnswer, Question
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.workspace import Workspace
from ridelens.data.tracks.documents import FloorPlan
from ridelens.data.tracks.sensor import SensorSetup
from ridelens.figures import live as figures
from ridelens.figures.hall_maps import LEVEL_COLOURS
from ridelens.ui import access, blocks, exhibits, pictures, screen
from ridelens.ui.walking_page import sensor_controls
from ridelens.ui.walking_page.replay_controls import Player

TICK_SECONDS = 0.5
ROUTES_SHOWN, ZONES_SHOWN, ALERTS_SHOWN = 7, 4, 8
STYLE = Path(__file__).with_name("board.css")


def replaying(player: Player, image: FloorPlan | None) -> None:
    was_playing = player.is_playing

    @st.fragment(run_every=TICK_SECONDS if was_playing else None)
    def draw() -> None:
        replay = player.tick()
        if player.is_playing != was_playing:
            st.rerun()
        status = "Replay" if player.is_playing else "Ended" if replay.is_over else "Paused"
        board = read_board(replay.engine, replay.is_clock)
        _show(board, status, replay.silent_seconds, image, lead="Replay. ")

    draw()


@st.fragment(run_every=TICK_SECONDS)
def following(workspace: Workspace, name: str, setup: SensorSetup, image: FloorPlan | None) -> None:
    """Every browser draws the one view that the server makes."""
    if (
        not workspace.has(name)
        or stages.document(SensorSetup, dataset := workspace.open(name)) != setup
    ):
        st.rerun()
    view = watching.watcher(workspace).view(dataset)
    if not view.board:
        _not_following(dataset, setup, view)
        return
    after = f"{view.faults} Rows and alerts are kept for {words.count(setup.keep_days, 'day')}."
    status = "Catching up" if view.is_behind else "Live"
    _show(view.board, status, time.time() - view.heard_at, image, more=_log(view.alerts, after))


def _not_following(dataset: Dataset, setup: SensorSetup, view: SensorView) -> None:
    problem = view.problem
    if problem is None:
        blocks.notice("The sensor's rows are being read.", "info", "Catching up")
    elif not access.can_edit():
        blocks.notice("Nothing comes from the sensor. An editor sees why.", "warning", "No data")
    elif isinstance(problem, Question):
        sensor_controls.ask(dataset, setup, problem)
    elif isinstance(problem, CannotAnswer):
        blocks.notice(str(problem), "warning", "Waiting for the sensor")
    else:
        blocks.notice(str(problem), "error", "Not following")


@dataclass(frozen=True)
class _Painted:
    finding: str
    tone: str
    table: str
    other_routes: str
    plan: str
    height: int
    small_print: str


@lru_cache(8)
def _painted(board: Board, image: FloorPlan | None, is_stale: bool) -> _Painted:
    """Once for all browsers."""
    tally, latest = board.tally, board.latest
    finding, tone = board.finding, "alert" if board.alerts else ""
    if not tone and tally["fragments"] > max(10, 3 * tally["walks"]):
        finding, tone = (
            "Most tracks miss the entrance zones. Check the zones and the units.",
            "stale",
        )
    shown = max(ROUTES_SHOWN, int(board.routes.alert.sum()))
    plan = figures.hall_now(board, image, shown, is_stale)
    notes = [
        "PMI is the number of abnormal walks in 100; its range is the 95% interval.",
        wording.who_decides(board.judge),
        f"So far: {words.count(tally['walks'], 'walk')}, {tally['abnormal']:,} abnormal; "
        f"{words.count(tally['fragments'], 'fragment')} set aside.",
    ]
    if latest:
        route = pmi.route_name(latest.origin, latest.destination)
        verdict = "abnormal" if latest.abnormal else "normal"
        notes.append(f"Last to finish: track {latest.track}, {route}, {verdict}.")
    others = _table(board, slice(shown, None), is_stale) if len(board.routes) > shown else ""
    return _Painted(
        finding,
        tone,
        _table(board, slice(shown), is_stale) + _zones(board, is_stale),
        others,
        pictures.packed(plan),
        plan.layout.height,
        f'<p class="note">{escape(" ".join(notes))}</p>',
    )


def _show(
    board: Board,
    status: str,
    silent: float,
    image: FloorPlan | None,
    lead: str = "",
    more: str = "",
) -> None:
    is_behind = status == "Catching up"
    is_stale = is_behind or silent > board.judge.settings.stale_seconds
    painted = _painted(board, image, is_stale)
    finding, tone = painted.finding, painted.tone
    if is_stale:
        cause = "Reading earlier rows" if is_behind else f"No data for {timing.duration(silent)}"
        finding, tone = f"{cause}. The board shows the past, not the present.", "stale"
        status = status if is_behind else "Stale"
    st.html(
        f'<div class="headline {tone}" role="status">{screen.headline(lead + finding)}'
        f'<div class="clock">{status}<b>{board.clock}</b></div></div>'
    )
    with st.container(horizontal=True, gap="medium", key="board"):
        st.html(painted.table)
        with st.container():
            exhibits.packed_chart(painted.plan, painted.height, "hall-now")
            blocks.legend(figures.KEYS)
    st.html(painted.small_print + more)
    if painted.other_routes and st.toggle("Show the other routes too"):
        st.html(painted.other_routes)


def _table(board: Board, rows: slice, is_stale: bool) -> str:
    lines = []
    for route in board.routes[rows].itertuples():
        now = f"{route.pmi:.0f}" if route.recent_tracks else "–"
        sure = f" <small>{route.low:.0f}–{route.high:.0f}</small>" if route.recent_tracks else ""
        usual = "–" if np.isnan(route.usual) else f"{route.usual:.0f}"
        history = _history(board.tracks[route.Index], board.abnormal[route.Index])
        errands = route.recent_abnormal - route.astray
        aside = f'<div class="errands">{words.count(errands, "errand")}</div>' if errands else ""
        tone, sign = ("alert", "⚠ ") if route.alert else ("", "")
        lines.append(
            f'<tr class="{tone}" style="--colour:{figures.colour_of(route, is_stale)}">'
            f'<th title="{escape(route.route)}">{sign}{escape(route.route)}</th>'
            f"<td><b>{now}</b>{sure}</td><td>{route.recent_abnormal} of {route.recent_tracks}{aside}</td>"
            f'<td>{usual}</td><td><div class="history">{history}</div></td></tr>'
        )
    minutes = HISTORY_WINDOWS * board.judge.settings.window_seconds / 60
    return (
        f'<div class="routes"><table class="board {"stale" * is_stale}"><thead><tr>'
        f"<th>Route, in {board.span}</th><th>PMI <small>range</small></th><th>Abnormal</th>"
        f"<th>Usual</th><th>Last {minutes:g} min</th></tr></thead>{''.join(lines)}</table></div>"
    )


def _history(tracks: np.ndarray, abnormal: np.ndarray) -> str:
    """A bar for each window's PMI. A window without walks has none, not one of height 0."""
    return "".join(
        f'<i style="height:{6 + 94 * flagged / count:.0f}%"></i>' if count else "<i></i>"
        for count, flagged in zip(tracks, abnormal, strict=True)
    )


def _zones(board: Board, is_stale: bool) -> str:
    chips = "".join(
        f'<span class="{"alert" * zone.alert}" style="--colour:{LEVEL_COLOURS[zone.level]}" '
        f'title="{zone.density:.2f} people per m²">{escape(words.shorten(zone.zone, 18))} '
        f"<b>{zone.level}</b></span>"
        for zone in board.zones.head(ZONES_SHOWN).itertuples()
    )
    return f'<div class="levels {"stale" * is_stale}">Level of service {chips}</div>'


def _until(alert: log.LoggedAlert) -> str:
    return (
        f"until {timing.clock(alert.last, alert.is_clock)}" if alert.is_over else "<b>goes on</b>"
    )


def _log(alerts: tuple[log.LoggedAlert, ...], note: str) -> str:
    lines = "".join(
        f"<tr><td>{timing.stamp(alert.start, alert.is_clock)}</td>"
        f"<td>{_until(alert)}</td>"
        f"<td>{escape(alert.text)}</td><td>{escape(alert.webhook)}</td></tr>"
        for alert in alerts[: -ALERTS_SHOWN - 1 : -1]
    )
    aside = (
        f"the latest of {len(alerts):,}" if len(alerts) > ALERTS_SHOWN else "" if alerts else "none"
    )
    heading = blocks.heading_html("Log of alerts", aside)
    return f'{heading}<table class="log">{lines}</table><p class="note">{escape(note)}</p>'
