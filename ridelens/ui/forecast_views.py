"""The sections of the Forecasts page."""

import datetime as dt
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from ridelens.analytics.forecast import backtest, methods
from ridelens.analytics.forecast.analysis import Forecast
from ridelens.analytics.model.joining import among
from ridelens.data import words
from ridelens.data.store import events
from ridelens.figures import forecast as figures
from ridelens.ui import blocks, count_views, downloads, exhibits, state
from ridelens.ui.controls import choice, control, controls, main_control, widget_for

MOST_A_DAY = 3


def horizon(result: Forecast) -> None:
    limits: dict[str, Any] = {"min_value": dt.date(1980, 1, 1), "max_value": dt.date(2100, 1, 1)}
    control(result.settings, "origin", auto=result.origin, **limits)
    main_control(result)


def method(result: Forecast) -> None:
    labels = {"best": methods.LABELS[methods.SEASONAL], **methods.LABELS}
    control(result.settings, "forecast_method", format_func=labels.get)
    span = result.selection.source.span
    weeks = (result.origin - span[0]).days // 7 if span else 0
    control(result.settings, "train_weeks", auto=max(weeks, 2))
    controls(result.settings, "backtest_weeks")
    if events.read(result.dataset):
        control(result.settings, "use_events")
    if result.has_hours and result.noun == "station":
        controls(result.settings, "clusters", "scale")
        count_views.method(result.settings)


def pick_cluster(result: Forecast) -> None:
    if not result.can_cluster(result.period):
        return
    names, settings = dict(enumerate(result.cluster_names, 1)), result.settings

    def store(number: int | None) -> None:
        state.put("cluster_shown", number)
        state.put("station", None)

    spec = settings.specs()["cluster_shown"]
    widget = partial(
        widget_for(spec, list(names)), index=None, placeholder="None chosen", format_func=names.get
    )
    shown = settings.cluster_shown if settings.station is None else None
    choice(widget, "cluster_shown", shown if shown in names else None, store)


def first_screen(result: Forecast) -> None:
    if figures.months.applies_to(result):
        days, months = st.columns(exhibits.MAP_AND_SIDE, gap="medium")
        with days:
            exhibits.show(figures.daily, result, fills=True, leaves=90)
        with months:
            exhibits.show(figures.months, result, fills=True, leaves=90)
    else:
        exhibits.show(figures.hourly if result.has_hours else figures.daily, result)


def own_files(result: Forecast) -> None:
    """Of the station, cluster or network that is shown."""
    tables = {"days_ahead": "by day", "months": "by month"} | (
        {"hours_ahead": "by hour"} if result.has_hours else {}
    )
    with st.container(horizontal=True):
        for name, label in tables.items():
            downloads.one_table(result, name, f"This forecast {label}")


def record(result: Forecast) -> None:
    if not result.rounds:
        blocks.notice(result.why_no_backtest, "warning", "Not tested yet")
        return
    scores = result.accuracy.set_index("method").dropna(subset="wape")
    if backtest.CHOSEN not in scores.index:
        blocks.notice("This has no counts in the weeks that were tested.", "warning")
        return
    length = words.count(result.horizon_weeks, "week")
    blocks.heading(
        "How wrong were such forecasts?",
        f"{words.count(len(result.rounds), 'backtest')} of {length}, each from the days before it",
    )
    own = scores.loc[backtest.CHOSEN]
    numbers = {f"Miss in a {result.noun}’s day": f"{own.wape_daily:.1f}%"}
    if result.has_hours:
        numbers[f"Miss in a {result.noun}’s hour"] = f"{own.wape:.1f}%"
    numbers["Too high or low, in all"] = f"{own.bias:+.1f}%"
    steps = "Hours" if result.has_hours else "Days"
    numbers[f"{steps} within the 80% band"] = f"{own.coverage:.0f}%"
    blocks.numbers(numbers)
    exhibits.side_by_side(result, figures.track_record, figures.against_baselines)
    with st.expander("Each backtest, over the whole network"):
        rows = result.backtest
        wide = rows.pivot(index="origin", columns="method", values="wape")
        chosen = rows[rows.method == backtest.CHOSEN].join(wide, on="origin").round(1)
        titles = {"origin": "From", "wape": "Miss, %"}
        titles |= {name: f"{methods.LABELS[name]}, %" for name in ("last_week", "weekday_mean")}
        blocks.table(chosen, titles | {"coverage": "In band, %"})


def unusual(result: Forecast) -> None:
    rows = result.unusual[among(result.unusual.station, result.subject[1])]
    blocks.heading("Unusual days", "far outside the band, in the weeks tested")
    if rows.empty:
        blocks.notice("No day fell far outside its band.", "good")
        return
    shown = rows.drop_duplicates(["station", "day"]).groupby("day").head(MOST_A_DAY).head(10)
    shown = shown.assign(
        day=[f"{day:%a} {words.date(day)}" for day in shown.day],
        band=[f"{a:,.0f} to {b:,.0f}" for a, b in zip(shown.low, shown.high, strict=True)],
    )
    titles = {
        "day": "Day",
        "station_name": result.noun.capitalize(),
        "direction": "Of",
        "actual": "Counted",
        "forecast": "Forecast",
        "band": "80% band",
        "stations_that_day": f"Unusual {result.noun}s that day",
    }
    blocks.table(shown, titles, result.dataset)
    if len(rows) > len(shown):
        blocks.note(f"All {len(rows):,} are in the table “unusual”, at the foot of the page.")


def comparison(result: Forecast) -> None:
    if result.comparison.empty:
        return
    exhibits.show(figures.clustered_or_not, result)
    whole = result.comparison.iloc[-1]
    if pd.notna(whole.station_rmse_own):
        blocks.note(
            f"For single stations the RMSE is {whole.station_rmse_unclustered:,.1f} riders an hour "
            f"with one forecast for all, {whole.station_rmse_clustered:,.1f} with their cluster’s, "
            f"and {whole.station_rmse_own:,.1f} with their own. These clusters come from that "
            "test’s training days alone."
        )
