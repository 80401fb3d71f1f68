"""The sections of the Travel patterns page."""

from functools import partial

import streamlit as st

from ridelens.analytics.patterns.analysis import Patterns
from ridelens.analytics.patterns.stability import why_not_resampled
from ridelens.data import words
from ridelens.figures import patterns as figures
from ridelens.figures.maps import Key
from ridelens.ui import blocks, state
from ridelens.ui.controls import bound, widget_for


def before_and_after(result: Patterns) -> None:
    if not len(result.nodes):
        blocks.notice("No group favours any pair of stations. Under Method, ask for less evidence.")
        return
    left, right = st.columns(2, gap="medium")
    with left:
        blocks.show(figures.before, result)
        keys = [Key("dot", 11, colour, name) for name, colour in figures.palette(result).items()]
        blocks.legend(keys[:10])
        blocks.note(
            "A dot is one day, hour and fare type. Lines join those that favour the same trips."
        )
    with right:
        blocks.show(figures.after, result)
        if (last := len(result.polished.rounds) - 1) > 1:
            slider = partial(widget_for(result.settings.specs()["round"]), max_value=last)
            bound(slider, "round", result.shown_round, lambda at: state.put("round", at, last))


def choose(result: Patterns) -> None:
    """The list of patterns. A click sets the one to show."""
    listed, rider_type = result.listed, result.settings.patterns_of
    if listed.empty:
        blocks.notice(
            f"No pattern{f' holds {rider_type}' if rider_type else ' stands out'} at this threshold."
        )
        if rider_type and (other := result.threshold_for(rider_type)):
            st.button(
                f"Go to {other:g}, the nearest threshold with one",
                on_click=state.put,
                args=("threshold", other),
            )
        return
    numbers = listed.pattern.tolist()
    key = f"list-{hash((result.dataset, result.settings.changed(pattern=None)))}"

    def store() -> None:
        picked = st.session_state[key].selection
        if rows := [row for row, _ in picked.cells] or picked.rows:
            state.put("pattern", numbers[rows[0]])

    blocks.heading(
        f"Patterns with {rider_type}" if rider_type else "The patterns", "click one to see it below"
    )
    marked = listed.assign(
        pattern=[f"▸ {n}" if n == result.chosen else str(n) for n in numbers],
        rides=listed.rides.round(),
        share=100 * listed.share,
    )
    st.dataframe(
        marked[["pattern", "name", "hours", "groups", "rides", "share"]],
        hide_index=True,
        height=min(len(listed), 6) * 35 + 38,
        key=key,
        on_select=store,
        selection_mode="single-cell",
        column_config={
            "pattern": st.column_config.TextColumn("No.", width=50),
            "name": st.column_config.TextColumn("Pattern", width=330),
            "hours": st.column_config.TextColumn("Hours", width=150),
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


def details(result: Patterns) -> None:
    pattern, pairs = result.patterns.iloc[result.chosen - 1], result.chosen_pairs
    left, right = st.columns(2, gap="medium")
    with left:
        blocks.show(figures.grids, result)
        blocks.show(figures.top_pairs, result)
    with right:
        blocks.show(figures.pair_map, result)
        favoured = f"All its groups favour {words.count(len(pairs), 'pair')} of stations"
        if not pairs.linked_to_all.all():
            favoured = (
                f"No pair of stations is favoured by all {pattern.groups} of its groups. "
                f"{pairs.linked_groups.min()} or more of them favour {words.count(len(pairs), 'pair')}"
            )
        is_cut = len(pairs) > figures.MAPPED_PAIRS
        drawn = f"; the map has the {figures.MAPPED_PAIRS} busiest" if is_cut else ""
        blocks.note(f"{favoured}{drawn}.")


def stability(result: Patterns) -> None:
    with blocks.progress() as progress:
        measured = result.measure_stability(progress)
    own, draws = measured.iloc[result.chosen - 1], result.settings.resamples
    span = f"at thresholds from {own.threshold_from:g} to {own.threshold_to:g}"
    if own.threshold_from == own.threshold_to:
        span = "at this threshold only"
    recurs = why_not_resampled(result.evidence)
    if not recurs:
        recurs = f"It recurs in {round(own.recurs * draws)} of {draws} draws of days."
    firm = own.threshold_to - own.threshold_from > 0.025 and not own.recurs < 0.5
    blocks.show(figures.stability, result)
    blocks.notice(f"Pattern {result.chosen} holds {span}. {recurs}", "good" if firm else "warning")


def summaries(result: Patterns) -> None:
    blocks.side_by_side(result, figures.by_size, figures.by_shared)
    if result.rider_types:
        blocks.show(figures.by_rider_type, result)
