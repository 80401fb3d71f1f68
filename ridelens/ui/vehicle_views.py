"""Where users type the places in their vehicles and, without a feed, their headways."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from ridelens.analytics.model.analysis import RiderAnalysis
from ridelens.analytics.model.service import feeds, typed
from ridelens.data import loading
from ridelens.data.errors import BadSetting, RidelensError
from ridelens.data.rules import Rules
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.workspace import Workspace
from ridelens.data.vehicles import typed as spelling
from ridelens.ui import access, blocks
from ridelens.ui.controls import control

EVERY_LINE = "Every line"
DAYS = {"": "Every day", "working": "Working days", "weekend": "Weekends and holidays"}


@access.editors_only
def button(dataset: Dataset, key: str = "vehicles", kind: Any = "tertiary") -> None:
    if st.button("Places and headways", key, icon=":material/directions_bus:", type=kind):
        _dialogue(dataset)


def ask_for_places(dataset: Dataset) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        blocks.notice(
            "How many places does a vehicle have? With that, this page says how full they are."
        )
        button(dataset, "vehicles-asked", "primary")


def line_picker(result: RiderAnalysis, lines: pd.Series) -> None:
    if len(options := sorted(set(lines))) > 1:
        name = result.called.line
        control(
            result.settings,
            "load_line",
            options=options,
            format_func=name,
            index=None,
            placeholder="The fullest",
        )


@st.dialog("Places and headways", width="large")
def _dialogue(dataset: Dataset) -> None:
    rules, spec = dataset.rules, Rules.specs()["capacity"]
    lines = [line for line in typed.known_lines(dataset) if line]
    without_feed = sorted(set(lines) - set(feeds.lines(dataset).line))
    with st.form(f"vehicles-{dataset.version}", border=False):
        capacity = st.number_input(
            spec.label, 0, spelling.MOST_PLACES, rules.capacity, help=spec.help, width=240
        )
        by_line = _by_line(dataset, lines, bool(without_feed))
        headways = _headways(rules, without_feed) if without_feed or not lines else None
        if not st.form_submit_button("Save", type="primary") or not access.can_edit():
            return
    values: dict[str, Any] = {"capacity": capacity}
    for rule in by_line.columns.drop(["line", "listed"], errors="ignore"):
        given = by_line.dropna(subset=rule)
        values[rule] = tuple(
            f"{line}={value:g}" for line, value in zip(given.line, given[rule], strict=True)
        )
    if headways is not None:
        if (given := headways.dropna(how="all")).isna().any(axis=None):
            blocks.notice(
                "Each headway needs its line, minutes, hours and days. Nothing was changed.",
                "error",
            )
            return
        values["headways"] = tuple(map(_spelled, given.itertuples()))
    try:
        loading.change_rules(
            Workspace.holding(dataset), dataset.name, partial(Rules.changed, **values)
        )
    except RidelensError as error:
        cause = error.labelled if isinstance(error, BadSetting) else error
        blocks.notice(f"{cause} Nothing was changed.", "error")
    else:
        st.rerun()


def _by_line(dataset: Dataset, lines: list[str], has_run_times: bool) -> pd.DataFrame:
    """line, and a column for each rule."""
    rules, number = dataset.rules, st.column_config.NumberColumn
    given = {"line_capacity": spelling.by_line(rules.line_capacity, spelling.MOST_PLACES)}
    if has_run_times:
        given["run_minutes"] = spelling.by_line(rules.run_minutes, spelling.LONGEST_RUN_MINUTES)
    given = {rule: typed.by_line(dataset, own) for rule, own in given.items()}
    rows = pd.DataFrame(given, pd.Index(lines, "str", name="line"), dtype=float).reset_index()
    if listed := typed.by_line(dataset, typed.listed_places(dataset)):
        rows.insert(1, "listed", rows.line.map(listed))
    columns = {
        "line": st.column_config.TextColumn("Line", disabled=True),
        "listed": number("Places in the loaded table", disabled=True),
        "line_capacity": number("Its own places", min_value=1, max_value=spelling.MOST_PLACES),
        "run_minutes": number(
            "Minutes from end to end, if no feed has it",
            min_value=1,
            max_value=spelling.LONGEST_RUN_MINUTES,
        ),
    }
    if rows.empty:
        return rows[["line"]]
    return st.data_editor(
        rows,
        column_config=columns,
        hide_index=True,
        placeholder="",
        height=min(38 + 35 * len(rows), 250),
    )


def _headways(rules: Rules, lines: list[str]) -> pd.DataFrame:
    blocks.note(
        "Headways, for lines that no feed has. Add a row for each part of the day. A later row wins."
    )
    rows = pd.DataFrame(spelling.headways(rules.headways), columns=spelling.Headway._fields)
    rows = rows.astype(
        {
            "line": "str",
            "minutes": float,
            "first_hour": "Int64",
            "last_hour": "Int64",
            "days": "str",
        }
    )
    rows = rows.assign(
        line=rows.line.replace(spelling.EVERY_LINE, EVERY_LINE), days=rows.days.replace(DAYS)
    )
    number, choice = st.column_config.NumberColumn, st.column_config.SelectboxColumn
    first, last = spelling.USUAL_HOURS
    columns = {
        "line": choice(
            "Line",
            options=list(dict.fromkeys([EVERY_LINE, *lines, *rows.line])),
            default=EVERY_LINE,
        ),
        "minutes": number("Minutes between vehicles", min_value=1, max_value=240),
        "first_hour": number("First hour", min_value=0, max_value=27, step=1, default=first),
        "last_hour": number(
            "Last hour, inclusive", min_value=0, max_value=47, step=1, default=last
        ),
        "days": choice("Days", options=list(DAYS.values()), default=DAYS[""]),
    }
    if rows.empty:
        rows.loc[0] = EVERY_LINE, float("nan"), first, last, DAYS[""]
    edited = st.data_editor(
        rows, column_config=columns, hide_index=True, num_rows="dynamic", placeholder=""
    )
    return edited.dropna(subset="minutes")


def _spelled(row: Any) -> str:
    line = spelling.EVERY_LINE if row.line == EVERY_LINE else row.line
    days = next(key for key, name in DAYS.items() if name == row.days)
    return str(spelling.Headway(line, row.minutes, int(row.first_hour), int(row.last_hour), days))
