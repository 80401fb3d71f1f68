"""The controls of a replay, and what one browser remembers of it."""

import time
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from ridelens.analytics.walking import timing
from ridelens.analytics.walking.analysis import Walking
from ridelens.analytics.walking.live import sources
from ridelens.analytics.walking.settings import WalkingSettings
from ridelens.data.store.dataset import Dataset
from ridelens.ui import controls

SPEEDS = (1, 2, 5, 10, 30, 60, 200)
SEEK_STOPS = 500
SLIDER_SECONDS = 3
LONGEST_TICK_SECONDS = 2
"""After a longer silence the browser was away, and the replay takes up where it was."""


@dataclass
class Player:
    position: float
    replay: sources.Replay | None = None
    basis: Any = None
    is_playing: bool = True
    has_jumped: bool = False
    speed: int = 10
    ticked: float = field(default_factory=time.monotonic)

    def tick(self) -> sources.Replay:
        assert self.replay
        now, played = time.monotonic(), self.replay.played
        if self.is_playing:
            self.position += self.speed * min(now - self.ticked, LONGEST_TICK_SECONDS)
        self.ticked, self.position = now, min(self.position, played.end)
        self.replay.seek(self.position)
        self.is_playing &= not self.replay.is_over
        return self.replay

    def play(self, is_playing: bool) -> None:
        self.is_playing, self.ticked = is_playing, time.monotonic()
        if self.is_playing and self.replay and self.replay.is_over:
            self.position = self.replay.played.start


def controls_for(dataset: Dataset, settings: WalkingSettings, sidebar: Any) -> Player:
    result = Walking.of(dataset, settings)
    names = list(result.stored.walks.recording.unique())
    name = sidebar.selectbox("Recording", names) if len(names) > 1 else names[0]
    played = sources.recording(result.stored, name)
    if st.session_state.get("player-of") != (of := (result.stored.file, name)):
        # Some way in, so that the first look is at a board with figures on it.
        lead = min(
            2 * settings.recent_windows * settings.window_seconds, (played.end - played.start) / 4
        )
        st.session_state.update({"player-of": of, "player": Player(played.start + lead)})
    player: Player = st.session_state["player"]
    if player.basis != result:
        alerts = result.windows[result.windows.alert & (result.windows.recording == name)]
        player.replay = sources.Replay(
            played, result.judge, result.places, result.fixed, alerts.start
        )
        player.basis = result

    button, speed, seek = st.columns([1, 1.1, 6], vertical_alignment="center")
    # A switch holds its state. A button's click can be lost among the board's own reruns.
    controls.bound(partial(button.toggle, "Play"), "replay-playing", player.is_playing, player.play)
    choose = partial(
        speed.selectbox, "Speed", SPEEDS, format_func="{}×".format, label_visibility="collapsed"
    )
    controls.bound(choose, "replay-speed", player.speed, partial(setattr, player, "speed"))

    with seek:
        every = SLIDER_SECONDS if player.is_playing else None
        st.fragment(_seek_slider, run_every=every)(player, played)
    return player


def _seek_slider(player: Player, played: sources.Recording) -> None:
    """It follows the replay at a slower beat than the board, so that it can be dragged."""
    span = played.end - played.start
    step = next((s for s in (1, 5, 15, 60, 300) if span / s <= SEEK_STOPS), span // SEEK_STOPS)
    stops = [played.start + at * step for at in range(int(span // step) + 1)] + [played.end + 1]
    spell = partial(timing.stamp if span > 80_000 else timing.clock, is_clock=played.is_clock)

    key = f"replay-seek-{played.start}-{played.end}"

    def jump() -> None:
        player.position, player.has_jumped = st.session_state[key], True

    nearest = min(stops, key=lambda stop: abs(stop - player.position))
    if st.session_state.get(key) != nearest:
        st.session_state[key] = nearest
    st.select_slider(
        "Jump to", stops, format_func=spell, key=key, on_change=jump, label_visibility="collapsed"
    )
    if player.has_jumped:
        player.has_jumped = False
        st.rerun()
