import streamlit as st

from ridelens.analytics.walking import wording
from ridelens.analytics.walking.analysis import Walking
from ridelens.figures import walking as figures
from ridelens.ui import access, blocks, exhibits, frame, state
from ridelens.ui.controls import control, tabs
from ridelens.ui.walking_page import sidebar
from ridelens.ui.walking_page.classifier import classifier
from ridelens.ui.walking_page.gallery import gallery
from ridelens.ui.walking_page.zones import zones

TABS = ["Routes", "Floor plan", "Flagged walks", "Features", "Classifier", "Zones", "Set aside"]

with frame.page("Walking", filters=False) as page:
    dataset = page.dataset
    Walking.check(dataset)
    with page.working("Following every walk"):
        result = page.follow(lambda: Walking.of(dataset, sidebar.settings_for(dataset)))
        routes = list(result.routes.route)
    if result.settings.walk_route not in (None, *routes):
        state.drop("walk_route", f"No walk takes the route {result.settings.walk_route}.")
        result = page.run(Walking)

    @page.controls
    def _() -> None:
        control(
            result.settings,
            "walk_route",
            options=routes or [""],
            index=None,
            placeholder="All routes",
        )
        sidebar.method(result.dataset, result.settings)

    blocks.finding(result)
    blocks.note_on(
        result,
        "where-and-when",
        lambda r: [r.where_and_when if len(r.routes) else "", wording.who_decides(r.judge)],
    )
    names = TABS if routes else TABS[-2:]
    opened, place = tabs(names)

    with place, page.working("Drawing"):
        if opened == "Routes":
            exhibits.side_by_side(result, figures.trouble_spot, figures.route_ranking)
            exhibits.show(figures.pmi_over_time, result)
            st.page_link("pages/live.py", label="Is it happening now?", icon=":material/sensors:")
        elif opened == "Floor plan":
            exhibits.side_by_side(result, figures.tracks_by_route, figures.trouble_map)
            exhibits.side_by_side(result, figures.presence_map, figures.speed_map)
        elif opened == "Flagged walks":
            gallery(page.workspace, result)
        elif opened == "Features":
            exhibits.show(figures.features_by_class, result)
        elif opened == "Classifier":
            classifier(page.workspace, result)
        elif opened == "Zones":
            zones(page.workspace, result)
        else:
            checks = result.checks.assign(check=result.checks.check.str.capitalize())
            blocks.table(checks, {"check": "What", "count": "How many", "meaning": "Meaning"})
            if access.can_edit():
                blocks.download(result.fragments, "fragments", "Download the tracks set aside")
    page.fold()
    blocks.note("PMI is the number of abnormal walks in 100: higher is worse.", *result.notes[1:])
