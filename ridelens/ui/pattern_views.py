"""The sections of the Travel patterns page."""

from functools import partial
from html import escape
from typing import Any

import pandas as pd
import streamlit as st

from ridelens.analytics.patterns import naming
from ridelens.analytics.patterns.analysis import Patterns
from ridelens.analytics.patterns.settings import PatternSettings
from ridelens.analytics.patterns.stability import what_is_drawn
from ridelens.data import words
from ridelens.figures import patterns as figures
from ridelens.figures.maps import Key
from ridelens.ui import blocks, exhibits, pictures, screen, slider, state
from ridelens.ui.controls import control

LEGEND_PX = 52
FIRM = "firm-patterns"


def pick(result: Patterns, number: int | None) -> None:
    state.put("pattern", number)
    state.put("pattern_of", result.picked_with if number else None)


def hold_on(result: Patterns) -> None:
    """A pattern that a link or a fare type brought up is followed from here on, like one clicked."""
    settings = result.settings
    if not result.followed and (
        settings.pattern or (settings.patterns_of and result.is_chosen_shown)
    ):
        pick(result, result.chosen or None)


def fare_type(result: Patterns, types: list[str]) -> None:
    control(
        result.settings,
        "patterns_of",
        options=types,
        format_func=result.called.fare_type,
        index=None,
        placeholder="Every fare type",
        then=partial(pick, result, None),
    )


def first_screen(result: Patterns) -> None:
    if not len(result.nodes):
        blocks.notice("No group favours any pair of stations. Under Method, ask for less evidence.")
        return
    graph, listing, place = st.columns([14, 9, 10], gap="small")
    with graph:
        exhibits.show(figures.after, result, fills=True, leaves=LEGEND_PX)
        screen.text("patterns:legend", _legend, result)
    with listing:
        screen.text("patterns:heading", lambda _: blocks.heading_html("The firm patterns"), result)
        _firm_list(result)
    with place:
        if result.gone:
            _gone(result)
        elif result.is_chosen_shown and result.dataset.facts.located_stations:
            exhibits.show(figures.pair_map, result, fills=True)
        elif result.is_chosen_shown:
            exhibits.show(figures.top_pairs, result)


def _legend(result: Patterns) -> str:
    held = set(naming.family(result.nodes, result.dataset.facts.rider_types))
    keys = [
        Key("dot", 11, colour, result.called.fare_type(name))
        for name, colour in figures.palette(result).items()
        if name in held
    ]
    return pictures.legend(keys[:10])


def _firm_list(result: Patterns) -> None:
    def store(number: int) -> None:
        pick(Patterns.of(result.dataset, state.current(PatternSettings)), int(number))

    screen.current().handlers[FIRM] = store
    screen.text(FIRM, _choices, result)
    rider_type = result.settings.patterns_of
    if rider_type and not result.listed.firm.any() and (other := result.threshold_for(rider_type)):
        label = f"Go to {other:g}, the nearest threshold with one"
        st.button(label, on_click=state.put, args=("threshold", other))


def _choices(result: Patterns) -> str:
    choices = "".join(
        f'<label><input type="radio" data-pick="{FIRM}" name="{FIRM}" value="{row.pattern}"'
        f"{' checked' if row.pattern == result.chosen else ''}>"
        f"<span>{row.pattern}. {escape(row.name)} <small>{escape(_caption(row))}</small></span></label>"
        for row in result.listed[result.listed.firm == 1].itertuples()
    )
    if not choices:
        return '<p class="note">There are none at this threshold.</p>'
    return f'<div class="choices" role="radiogroup" aria-label="Pattern">{choices}</div>'


def _caption(pattern: Any) -> str:
    share = f"{words.percent(pattern.share)} of rides"
    return share if pattern.hours in pattern.name else f"{share}, hours {pattern.hours}"


def _gone(result: Patterns) -> None:
    assert result.followed
    blocks.notice(result.gone, "warning")
    if closest := result.followed.closest:
        st.button("Show the closest", on_click=pick, args=(result, closest))
    st.button("Show the largest", on_click=pick, args=(result, None))


def details(result: Patterns) -> None:
    pattern, pairs = result.chosen_pattern, result.chosen_pairs
    has_map = result.dataset.facts.located_stations
    exhibits.side_by_side(result, figures.grids, figures.top_pairs if has_map else None)
    favoured = f"All its groups favour {words.count(len(pairs), 'pair')} of stations"
    if not pairs.linked_to_all.all():
        favoured = (
            f"No pair of stations is favoured by all {pattern.groups} of its groups. "
            f"{pairs.linked_groups.min()} or more of them favour {words.count(len(pairs), 'pair')}"
        )
    is_cut = has_map and len(pairs) > figures.MAPPED_PAIRS
    drawn = f"; the map has the {figures.MAPPED_PAIRS} busiest" if is_cut else ""
    blocks.note(f"{favoured}{drawn}.")


def stability(result: Patterns) -> None:
    own, draws = result.stability.iloc[result.chosen - 1], result.settings.resamples
    span = f"at thresholds from {own.threshold_from:g} to {own.threshold_to:g}"
    if own.threshold_from == own.threshold_to:
        span = "at this threshold only"
    recurs = "One day cannot show whether it recurs."
    if pd.notna(own.recurs):
        drawn = what_is_drawn(result.evidence)
        recurs = f"It recurs in {round(own.recurs * draws)} of {draws} draws of {drawn}."
    is_firm = result.chosen_pattern.firm
    exhibits.show(figures.stability, result)
    blocks.notice(
        f"Pattern {result.chosen} holds {span}. {recurs} It is {'' if is_firm else 'not '}firm.",
        "good" if is_firm else "warning",
    )


def every_pattern(result: Patterns) -> None:
    """The list of all patterns. A click sets the one to show."""
    listed = result.listed
    numbers = listed.pattern.tolist()
    key = f"list-{hash((result.dataset, result.settings))}"

    def store() -> None:
        picked = st.session_state[key].selection
        if rows := [row for row, _ in picked.cells] or picked.rows:
            pick(result, numbers[rows[0]])

    blocks.heading("All patterns, firm or not", "click one to see it above")
    marked = listed.assign(
        pattern=[f"▸ {n}" if n == result.chosen else str(n) for n in numbers],
        firm=listed.firm.map({1: "Firm", 0: "Not firm"}),
        rides=listed.rides.round(),
        share=100 * listed.share,
    )
    st.dataframe(
        marked[["pattern", "name", "firm", "hours", "groups", "rides", "share"]],
        hide_index=True,
        height=min(len(listed), 8) * 35 + 38,
        key=key,
        on_select=store,
        selection_mode="single-cell",
        column_config={
            "pattern": st.column_config.TextColumn("No.", width=50),
            "name": st.column_config.TextColumn("Pattern", width=330),
            "firm": st.column_config.TextColumn("Firm?", width=70),
            "hours": st.column_config.TextColumn("Hours", width=130),
            "groups": st.column_config.NumberColumn("Groups", width=70),
            "rides": st.column_config.NumberColumn("Rides", format="localized", width=80),
            "share": st.column_config.ProgressColumn(
                "Share of rides",
                format="%.2f%%",
                max_value=100 * float(result.patterns.share.max()),
                color="blue",
            ),
        },
    )


def rounds(result: Patterns) -> None:
    """What the graph is, and a slider through its rounds."""
    explanation, place = st.columns(2, gap="medium", vertical_alignment="center")
    with explanation:
        blocks.note(
            "A dot is one day, hour and fare type. Links join those that favour the same trips. "
            "Pale dots lie in no firm pattern."
        )
    if (last := len(result.polished.rounds) - 1) > 1:
        spec = result.settings.specs()["round"]
        with place:
            store = partial(state.put, "round", default=last)
            slider.of_setting(spec, spec.label, result.shown_round, store, high=last)


def summaries(result: Patterns) -> None:
    exhibits.side_by_side(result, figures.by_size, figures.by_shared)
    if result.rider_types:
        exhibits.show(figures.by_rider_type, result)
