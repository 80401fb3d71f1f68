from functools import partial

from ridelens.analytics.scenario.analysis import Scenario
from ridelens.figures import scenario as figures
from ridelens.ui import blocks, exhibits, frame, scenario_views, vehicle_views

with frame.page("What if") as page:
    page.controls(partial(vehicle_views.button, page.dataset), page.foot)
    scenario_views.drop_stale(page.run(Scenario))
    result = page.run(Scenario)
    page.controls(partial(scenario_views.sidebar, result))

    scenario_views.kinds(result)
    if not result.has_places:
        vehicle_views.ask_for_places(page.dataset)
    if result.has_places or result.kind != "needed":
        blocks.finding(result)
        scenario_views.numbers(result)
        exhibits.those_that_apply(result, figures.stations, figures.vehicles, figures.crowding)
        page.fold()
        exhibits.those_that_apply(result, figures.fare_types, figures.districts)
        exhibits.those_that_apply(result, figures.shortfall)
        blocks.heading("What it assumes")
        blocks.note_on(result, "assumptions", lambda shown: shown.notes)
