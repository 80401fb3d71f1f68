import streamlit as st

from ridelens.analytics.walking import wording
from ridelens.analytics.walking.analysis import Walking
from ridelens.figures import walking as figures
from ridelens.ui import access, blocks, exhibits, frame, state
from ridelens.ui.controls import tabs
from ridelens.ui.walking_page import drawing, editing, sidebar, topics, trainer
from ridelens.ui.walking_page.classifier import classifier
from ridelens.ui.walking_page.gallery import gallery

NEED_ROUTES = ("Routes", "Floor plan", "Flagged walks", "Features", "Classifier")

with frame.page("Walking", filters=False) as page:
    dataset = page.dataset
    Walking.check(dataset)
    with page.working("Following every walk"):
        result = page.follow(
            lambda: Walking.of(dataset, sidebar.settings_for(dataset), walk_topic=topics.topic())
        )
        is_of_routes = result.settings.walk_topic == "routes"
        routes = list(result.routes.route) if is_of_routes else []
        if is_of_routes and result.settings.walk_route not in (None, *routes):
            state.drop("walk_route", f"No walk takes the route {result.settings.walk_route}.")
            result = result.with_settings(walk_route=None)
        if topics.drop_stale_periods(result):
            result = result.with_settings(walk_before=None, walk_after=None)
        page.result = result
        page.controls(lambda: sidebar.of_walking(result, routes))
        blocks.finding(result)
    blocks.note_on(
        result,
        "where-and-when",
        lambda r: (
            [r.where_and_when if len(r.routes) else "", wording.who_decides(r.judge)]
            if is_of_routes
            else r.notes[:1]
        ),
    )
    trainer.status(page.workspace, result)
    opened, place = tabs(topics.TABS)

    with place, page.working("Drawing"):
        if opened == "Zones" or (opened in NEED_ROUTES and not routes):
            drawing.zones(result)
            editing.edit_floor_plan(page.workspace, result)
        elif opened == "Routes":
            exhibits.side_by_side(result, figures.trouble_spot, figures.route_ranking)
            exhibits.show(figures.pmi_over_time, result)
            st.page_link("pages/live.py", label="Is it happening now?", icon=":material/sensors:")
        elif opened == "Crowding":
            exhibits.those_that_apply(result, figures.level_map, figures.density_over_time)
            exhibits.those_that_apply(result, figures.time_at_levels, figures.speed_by_density)
        elif opened == "Gates":
            exhibits.those_that_apply(result, figures.gate_map, figures.gate_flows)
            exhibits.those_that_apply(result, figures.flow_over_time)
            drawing.gates(result)
        elif opened == "Queues":
            exhibits.those_that_apply(result, figures.queue_map, figures.waits)
            exhibits.those_that_apply(result, figures.queue_lengths)
            drawing.places(result)
        elif opened == "Before and after":
            exhibits.those_that_apply(result, figures.changes)
            exhibits.those_that_apply(result, figures.trouble_change, figures.density_change)
        elif opened == "Stations":
            exhibits.those_that_apply(result, figures.stations, figures.day_parts)
            topics.day_parts(result)
        elif opened == "Floor plan":
            exhibits.side_by_side(result, figures.tracks_by_route, figures.trouble_map)
            exhibits.side_by_side(result, figures.presence_map, figures.speed_map)
        elif opened == "Flagged walks":
            gallery(page.workspace, result)
        elif opened == "Features":
            exhibits.show(figures.features_by_class, result)
        elif opened == "Classifier":
            classifier(page.workspace, result)
        else:
            checks = result.checks.assign(check=result.checks.check.str.capitalize())
            blocks.table(checks, {"check": "What", "count": "How many", "meaning": "Meaning"})
            if access.can_edit():
                blocks.download(result.fragments, "fragments", "Download the tracks set aside")
    page.fold()
    meaning = "PMI is the number of abnormal walks in 100: higher is worse." * is_of_routes
    blocks.note(meaning, *result.notes[1:])
