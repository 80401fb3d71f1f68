from functools import partial

from ridelens.analytics.vehicles.analysis import Vehicles
from ridelens.figures import vehicles as figures
from ridelens.ui import blocks, exhibits, frame, hours, vehicle_views
from ridelens.ui.controls import controls, main_control

LINES = {
    "line": "Line",
    "towards_name": "Towards",
    "trips": "Trips counted",
    "boardings_per_trip": "Boardings a trip",
    "mean_peak_load": "Mean load",
    "highest_load": "Highest load",
}

with frame.page("Counted vehicles") as page:
    result = page.run(Vehicles)
    page.controls(partial(vehicle_views.button, page.dataset), page.foot)

    @page.controls
    def _() -> None:
        vehicle_views.line_picker(result, result.lines.line)
        if result.has_places:
            main_control(result)
        if result.has_schedule:
            controls(result.settings, "early_minutes", "late_minutes")

    blocks.finding(result)
    if not result.has_places:
        vehicle_views.ask_for_places(page.dataset)
    hours.bar(result)
    exhibits.those_that_apply(
        result, figures.trips, figures.overloaded, widths=exhibits.MAP_AND_SIDE
    )
    page.fold()
    exhibits.those_that_apply(result, figures.punctuality, figures.run_times)
    exhibits.those_that_apply(result, figures.headways, figures.bunching)
    blocks.heading("Every line")
    rows = result.lines.round(1)
    blocks.table(rows.assign(line=rows.line.map(result.called.line)), LINES)
    blocks.note(*result.notes)
