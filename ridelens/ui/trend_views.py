"""The controls and sections of the Trends page."""

from functools import partial

import pandas as pd
import streamlit as st

from ridelens.analytics.model import areas
from ridelens.analytics.trends.analysis import Trends
from ridelens.analytics.trends.parts import PARTS
from ridelens.analytics.trends.wording import month_name
from ridelens.data import words
from ridelens.data.errors import InputError
from ridelens.data.progress import listening
from ridelens.figures import trends as figures
from ridelens.figures.exhibit import Exhibit
from ridelens.ui import blocks, downloads, exhibits, slider, state
from ridelens.ui.controls import choice, control

AGAINST = {
    "year_before": "The year before",
    "month_before": "The month before",
    "base_year": "The base year",
}
MOST_LISTED = 200


def forget_absent(result: Trends) -> None:
    """Other filters or another source may lack the month or the year that was chosen."""
    for name, blank in (("month", {}), ("base_year", {"month": None}), ("residents", {})):
        try:
            getattr(result.with_settings(**blank), name)
        except InputError as error:
            state.drop(name, str(error))


def controls(result: Trends) -> None:
    settings, months = result.settings, result.known_months
    if len(months) > 1:
        store = partial(state.put, "month")
        slider.of_choice(
            "month", "Month", months, str(result.month), store, month_name, is_main=True
        )
    if len(result.comparable) > 1:
        widget = partial(
            st.selectbox, "Compare with", list(result.comparable), format_func=AGAINST.__getitem__
        )
        choice(widget, "against", result.compared_with, partial(state.put, "against"))
    if len(result.parts) > 1:
        widget = partial(
            st.selectbox,
            "Rank",
            result.parts,
            format_func=lambda key: words.capital(words.several(PARTS[key])),
        )
        choice(widget, "ranked_by", result.part, partial(state.put, "ranked_by"))
    steps = ["day", "week", "month", "year"][0 if result.has_dates else 2 :]
    widget = partial(st.selectbox, "Show by", steps, format_func=str.capitalize)
    choice(widget, "step", result.step, partial(state.put, "step"))
    if (
        result.base_year
        and len(years := sorted({int(month[:4]) for month in months} | {result.base_year})) > 2
    ):
        choice(
            partial(st.selectbox, "Base year", years),
            "base_year",
            result.base_year,
            partial(state.put, "base_year"),
        )
    if (
        len(numbers := areas.districts(result.dataset).columns.drop("shape"))
        and "district" in result.parts
    ):
        control(settings, "residents", options=list(numbers), index=None, placeholder="By its name")


def monthly_report(result: Trends) -> None:
    """One button. What the file withholds is listed before it can be taken."""
    if st.button(
        "The monthly report", type="primary", icon=":material/description:", width="stretch"
    ):
        _report(result)


@st.dialog("The monthly report", width="medium")
def _report(result: Trends) -> None:
    from ridelens.data.store.workspace import Workspace
    from ridelens.report.deck import make_deck
    from ridelens.report.formats import FORMATS

    dataset = Workspace.holding(result.dataset).open(result.dataset.name)
    links = result.settings.changed(month=str(result.month)).to_text()
    blocks.heading(month_name(result.month))
    with blocks.progress() as progress, listening(progress):
        deck = make_deck(dataset, links=links, is_monthly=True)
    downloads.will_withhold(deck.withheld)
    with st.container(horizontal=True):
        for form, label in (("html", "Web page or PDF"), ("pptx", "PowerPoint"), ("xlsx", "Excel")):
            downloads.file_button(
                label, f"ridership-{result.month}.{form}", partial(FORMATS[form].write, deck)
            )


def shown(result: Trends, *every: Exhibit) -> None:
    """Side by side, those that have anything to show."""
    if those := [each for each in every if each.applies_to(result)]:
        exhibits.side_by_side(result, *those)


def first_screen(result: Trends) -> None:
    has_causes = figures.causes.applies_to(result)
    main, side = (
        st.columns(exhibits.MAP_AND_SIDE, gap="medium") if has_causes else [st.container()] * 2
    )
    if figures.over_time.applies_to(result):
        with main:
            exhibits.show(figures.over_time, result, fills=True, leaves=50)
    if has_causes:
        with side:
            exhibits.show(figures.causes, result, fills=True, leaves=50)
    blocks.note_on(result, "comparison", lambda each: each.comparison_notes)


def every_row(result: Trends) -> None:
    if not result.part or len(rows := result.all_ranked) <= len(result.ranked):
        return
    key = result.part
    rows = rows.rename(columns={"part": key, "part_name": "name"}).assign(
        on_month=100 * rows.on_month,
        on_year=100 * rows.on_year,
    )
    titles = {
        "name": PARTS[key].capitalize(),
        "rides": words.capital(result.unit),
        "per_day": "A day",
    }
    titles |= {
        "on_month": "On the month before, %",
        "on_year": "On the year before, %",
        "change": "Change a day",
    }
    with st.expander(f"All {words.count(len(rows), PARTS[key])}"):
        blocks.table(rows.round(1), titles, leads_from=result.dataset)


def days_that_stand_out(result: Trends) -> None:
    if not result.can_tell_unusual:
        return
    left, right = st.columns([3, 2], gap="medium")
    with left:
        blocks.heading("Unusual days", "the furthest from usual first")
        rows = result.unusual.head(MOST_LISTED)
        titles = {
            "day": "Day",
            "rides": words.capital(result.unit),
            "usual": "Usual",
            "change": "Change",
            "event": "Event",
        }
        _list(rows, titles, "No day stands out from those around it.")
    with right:
        blocks.heading("Lasting shifts")
        _list(
            result.shifts,
            {"day": "From about", "change": "Change", "event": "Event"},
            "The level never shifted at once."
            if result.can_tell_shifts
            else "There are too few days to tell.",
        )
        if len(result.shifts) and not result.has_season:
            blocks.note("With under two years, a shift may be the season.")


def _list(rows: pd.DataFrame, titles: dict[str, str], otherwise: str) -> None:
    if rows.empty:
        blocks.note(otherwise)
        return
    days = [f"{day:%a} {words.date(day)}" for day in rows.day]
    blocks.table(
        rows.assign(day=days, change=rows.change.map(words.signed_percent, na_action="ignore")),
        titles,
    )
