from functools import partial

from ridelens.analytics.crowding.analysis import Crowding
from ridelens.figures import crowding as figures
from ridelens.ui import blocks, exhibits, frame, hours, vehicle_views
from ridelens.ui.controls import control, main_control

LINES = {
    "line": "Line",
    "boardings": "Boardings",
    "passenger_km": "Passenger-km",
    "vehicle_hours": "Vehicle-hours",
    "boardings_per_vehicle_hour": "Boardings per vehicle-hour",
    "mean_load_factor": "Mean % full",
    "peak_load_factor": "Highest % full",
}

with frame.page("Crowding") as page:
    page.controls(partial(vehicle_views.button, page.dataset), page.foot)
    result = page.run(Crowding)

    @page.controls
    def _() -> None:
        if result.has_places:
            main_control(result)
            control(result.settings, "empty_below")
        vehicle_views.line_picker(result, result.lines.line)

    blocks.finding(result)
    if not result.has_places:
        vehicle_views.ask_for_places(page.dataset)
    hours.bar(result)
    has_map = result.dataset.facts.located_stations
    exhibits.map_first(result, figures.load_map if has_map else None, figures.crowded)
    page.fold()
    exhibits.those_that_apply(result, figures.by_hour)
    exhibits.those_that_apply(result, figures.lines)
    page.fold()
    exhibits.show(figures.along, result)
    exhibits.those_that_apply(result, figures.emptiest, figures.productivity)
    blocks.heading("Every line", result.mean_day.per)
    rows = result.lines.assign(line=result.lines.line.map(result.called.line))
    blocks.table(rows.assign(**100 * rows.filter(like="load_factor")).round(), LINES)
    blocks.note(*result.notes)
