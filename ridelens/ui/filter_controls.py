"""The sidebar's filters, and the choice of a source of riders. Only what the data has is offered."""

import datetime as dt
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import streamlit as st

from ridelens.analytics.engine.analysis import Analysis
from ridelens.analytics.model import network
from ridelens.analytics.model.analysis import RiderAnalysis
from ridelens.analytics.model.filters import DAY_GROUPS, Filters, run_of_days
from ridelens.analytics.model.names import Names, distinct
from ridelens.analytics.model.selection import chosen_sources
from ridelens.analytics.model.sources import RiderSource, sources_of
from ridelens.data import words
from ridelens.data.days import DAY_TYPES
from ridelens.data.errors import InputError, RidelensError
from ridelens.data.store import events
from ridelens.data.store.dataset import Dataset
from ridelens.ui import slider, state
from ridelens.ui.controls import choice, control, widget_for

DAY = dt.timedelta(1)
SOURCE = "counted_from"
FILTERS = [name for name in Filters.model_fields if name != SOURCE]


def drop_stale(dataset: Dataset) -> None:
    now = state.current(Filters)
    for name in ("rider_types", "lines", "stations"):
        try:
            Filters(**{name: getattr(now, name)}).check(dataset)
        except InputError as error:
            state.drop(name, str(error))
    if now.counted_from:
        try:
            chosen_sources(dataset, now.counted_from)
        except RidelensError as error:
            state.drop(SOURCE, str(error))


def source(result: RiderAnalysis) -> None:
    """A choice among the sources that can answer this page, if there are several."""
    assert result.works_from
    able, now = result.works_from.able(result.dataset), state.current(Filters)
    if len(able) < 2 and not now.counted_from:
        return
    names = {each.key: words.capital(each.name) for each in able}
    chosen = chosen_sources(result.dataset, now.counted_from) if now.counted_from else []
    shown = next((each.key for each in able if each in chosen), None)
    with suppress(RidelensError):
        shown = shown and result.selection.source.key
    picker = partial(
        widget_for(now.specs()[SOURCE], list(names)),
        index=None,
        placeholder="The best that can answer",
        format_func=names.get,
        help="They may be of the same riders, so a page works from one and never adds them up.",
    )
    choice(picker, SOURCE, shown, partial(state.put, SOURCE))


def _offered(dataset: Dataset, result: Analysis | None) -> Sequence[RiderSource]:
    """The source that the page would work from without filters, or else all."""
    with suppress(RidelensError):
        if isinstance(result, RiderAnalysis):
            unfiltered = Filters().model_dump(exclude={SOURCE})
            return [result.with_settings(**unfiltered).selection.source]
    return sources_of(dataset)


def filters(dataset: Dataset, result: Analysis | None) -> None:
    sources, now = sources_of(dataset), state.current(Filters)
    is_filtered = any(getattr(now, name) for name in FILTERS)
    own = _offered(dataset, result)
    spans = [span for each in own if (span := each.span)]
    dated = [span for each in own if "dates" in each.has and (span := each.span)]
    has_days = bool(dated) and min(spans)[0] < max(last for _, last in spans)
    starts = _period_starts(own)
    day_types = _day_types(own, has_days, now)
    has_hours = any("hours" in each.has for each in sources)
    named = {name: getattr(dataset.facts, name) for name in ("rider_types", "lines")}
    offered = has_days, len(starts) > 2, len(day_types) > 1, has_hours, *named.values()
    if not (is_filtered or any(offered)):
        return
    # Decided once: were it to follow the filters, it would fold up under the user's hand.
    opened = st.session_state.setdefault("filters-open", is_filtered)
    with st.expander("Filters", expanded=opened, icon=":material/filter_alt:"):
        if has_days:
            _period(now, min(spans)[0], max(last for _, last in spans))
        elif len(starts) > 2:
            _whole_periods(now, starts)
        if len(day_types) > 1:
            is_typical = not has_days and any(each.grain == "typical" for each in own)
            control(
                now,
                "day_types",
                options=day_types,
                format_func=lambda name: DAY_GROUPS.get(name, name),
                placeholder="Choose a type of day" if is_typical else "All",
            )
        if has_hours:
            hours(now, "hours", dataset.rules.day_start, "Rides that start between these times.")
        for name, options in named.items():
            if options:
                called = Names.of(dataset)
                say = called.line if name == "lines" else called.fare_type
                control(now, name, options=sorted(options, key=say), format_func=say)
        if any("stations" in each.has for each in sources):
            _stations(now, dataset)
        if has_days:
            _left_out(now, dataset)
        if is_filtered:
            st.button(
                "Clear the filters", on_click=_clear, icon=":material/close:", type="tertiary"
            )


def _stations(now: Filters, dataset: Dataset) -> None:
    known = network.stations(dataset)
    names = distinct(
        known["name"][known.used | known.index.isin(now.stations)].sort_values().to_dict()
    )
    control(
        now,
        "stations",
        options=list(names),
        format_func=names.get,
        help="Only those who board there.",
    )


def _left_out(now: Filters, dataset: Dataset) -> None:
    """The days of each event that has an end."""
    runs = dict(zip(now.without_days, (words.period(*run) for run in now.left_out), strict=True))
    for event in events.read(dataset):
        if event.last:
            runs[run_of_days(event.first, event.last)] = f"{event.name}, {event.when}"
    if runs:
        help = "The days of these events count in nothing, at any station."
        control(
            now,
            "without_days",
            options=sorted(runs),
            format_func=runs.get,
            placeholder="No days",
            help=help,
        )


def _day_types(sources: Sequence[RiderSource], has_days: bool, now: Filters) -> list[str]:
    every = [*DAY_GROUPS, *DAY_TYPES]
    told = {name for each in sources if "dates" not in each.has for name in each.periods().day_type}
    return [name for name in every if has_days or name in told or name in now.day_types]


def _period_starts(sources: Sequence[RiderSource]) -> list[dt.date]:
    """The dates at which totals and typical days can be cut, and the day after the last."""
    starts: set[dt.date] = set()
    for each in sources:
        if "dates" not in each.has and each.last_day:
            starts |= {*each.periods().first_day.dt.date, each.last_day + DAY}
    return sorted(starts)


def _clear() -> None:
    for name in FILTERS:
        state.put(name, None)


def _period(now: Filters, first: dt.date, last: dt.date) -> None:
    def store(start: dt.date, end: dt.date) -> None:
        state.put("from_date", start, first)
        state.put("to_date", end, last)

    span = now.from_date or first, now.to_date or last
    slider.of_days("period", "Period", (first, last), span, store, "Service days, inclusive.")


def _whole_periods(now: Filters, starts: list[dt.date]) -> None:
    """A slider that stops only between periods, since a month's total cannot be split."""

    def store(start: dt.date, end: dt.date) -> None:
        start = min(start, starts[-2])
        state.put("from_date", start, starts[0])
        state.put("to_date", max(end, starts[starts.index(start) + 1]) - DAY, starts[-1] - DAY)

    first = max((day for day in starts if day <= (now.from_date or starts[0])), default=starts[0])
    end = min((day for day in starts if day > (now.to_date or starts[-1])), default=starts[-1])
    help = "From the first of these dates up to, and without, the second."
    slider.of_span("periods", "Period", starts, (first, end), store, words.date, help)


def hours(now: Filters, name: str, day_start: int, help: str) -> None:
    """The control of a setting that lists hours."""
    day = list(range(day_start, day_start + 24))
    chosen = [hour for hour in day if hour % 24 in (getattr(now, name) or range(24))]
    if len(chosen) != chosen[-1] - chosen[0] + 1:
        control(now, name, options=range(24), format_func=words.clock)
        return

    def store(start: int, end: int) -> None:
        start = min(start, day[-1])
        state.put(name, f"{start}-{max(end - 1, start)}", f"{day[0]}-{day[-1]}")

    slider.of_span(
        name,
        now.specs()[name].label,
        [*day, day[-1] + 1],
        (chosen[0], chosen[-1] + 1),
        store,
        lambda hour: f"{words.clock(hour)}⁺" if hour >= 24 else words.clock(hour),
        f"{help} ⁺ marks the hours after midnight.",
    )
