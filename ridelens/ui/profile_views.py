"""The sections of the Station profiles page."""

import streamlit as st

from ridelens.analytics.profiles.analysis import Profiles
from ridelens.data import words
from ridelens.figures import clusters
from ridelens.figures import profiles as figures
from ridelens.ui import blocks, count_views, exhibits, state


def overview(result: Profiles) -> None:
    has_map = result.stations.lat.notna().any()
    exhibits.map_first(result, figures.kind_map if has_map else None, figures.make_up)
    if not has_map:
        blocks.note("For a map, load a station list with latitude and longitude on the Data page.")


def by_cluster(result: Profiles) -> None:
    has_map = result.stations.lat.notna().any()
    second = figures.morning_evening if figures.has_peaks(result) else figures.plane
    exhibits.side_by_side(result, figures.cluster_map if has_map else None, second)
    if not has_map:
        blocks.legend(figures.keys(result))
    exhibits.show(figures.cluster_curves, result)


def look_up(result: Profiles) -> None:
    blocks.heading("Look up a station")
    with st.columns(2, gap="medium")[0]:
        count_views.pick_station(result.settings, result.found.days.stations, "The busiest")
    if figures.has_peaks(result):
        blocks.notice(result.about_chosen)
    exhibits.show(figures.raw_and_smooth, result)
    if result.has_weekdays:
        exhibits.show(figures.weekdays, result)
    left, right = st.columns(2, gap="medium")
    with left:
        exhibits.show(figures.membership, result)
    with right:
        blocks.heading("The stations most like it")
        alike = result.alike.assign(difference=result.alike.difference.map(words.percent))
        titles = {"station_name": "Station", "cluster_name": "Cluster", "difference": "Differs by"}
        blocks.table(alike, titles, result.dataset)


def separation(result: Profiles) -> None:
    plane_is_shown = not figures.has_peaks(result)
    if len(result.lines) or not plane_is_shown:
        by_line = figures.by_line if len(result.lines) else None
        exhibits.side_by_side(result, by_line, None if plane_is_shown else figures.plane)
        blocks.legend(figures.keys(result))
    if figures.has_peaks(result) and {c[0] for c in result.found.days.curves[:2]} == {
        "entries",
        "exits",
    }:
        exhibits.show(figures.entries_exits, result)


def variation(result: Profiles) -> None:
    exhibits.show(figures.principal_components, result)
    rows = result.components
    rows = rows.assign(
        curve=[clusters.curve_title(c) for c in zip(rows.direction, rows.days, strict=True)],
        share=rows.share.map(words.percent),
    )
    titles = {
        "curve": "Curve",
        "component": "No.",
        "share": "Explains",
        "meaning": "A high score means",
    }
    blocks.table(rows, titles | {"highest": "Highest", "lowest": "Lowest"})
    exhibits.show(figures.covariance, result)


def how_many(result: Profiles) -> None:
    with blocks.progress() as progress:
        result.try_numbers(progress)
    if len(result.sweep) < 2:
        return
    exhibits.show(figures.sweep, result)
    best = int(result.sweep.clusters[result.sweep.suggested].iloc[0])
    blocks.note(f"Suggested: {best} clusters, the fewest that fit well and lie well apart.")
    if best != result.settings.clusters:
        default = result.settings.specs()["clusters"].default
        st.button(f"Use {best} clusters", on_click=state.put, args=("clusters", best, default))
