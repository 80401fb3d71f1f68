from functools import partial

from ridelens.analytics.model.network import stations
from ridelens.analytics.service.analysis import Service
from ridelens.figures import service as figures
from ridelens.ui import blocks, exhibits, frame, streets, vehicle_views
from ridelens.ui.controls import control, main_control

LINES = {
    "line": "Line",
    "towards_name": "Towards",
    "trips": "Trips",
    "vehicle_hours": "Vehicle-hours",
    "vehicle_km": "Vehicle-km",
    "first_departure": "First",
    "last_departure": "Last",
    "headway_minutes": "Daytime headway (minutes)",
}

with frame.page("Service", filters=False) as page:
    page.controls(partial(vehicle_views.button, page.dataset), page.foot)
    result = page.run(Service)

    @page.controls
    def _() -> None:
        control(
            result.settings,
            "service_date",
            auto=result.date,
            min_value="1980-01-02",
            max_value="2100-12-30",
        )
        main_control(result)
        streets.switch(page.dataset)

    blocks.finding(result)
    if len(result.lines):
        has_map = stations(result.dataset).lat.notna().any()
        exhibits.map_first(result, figures.frequency_map if has_map else None, figures.lines)
        blocks.note(*result.notes)
        page.fold()
        exhibits.show(figures.headways, result)
        if len(result.fleet):
            exhibits.show(figures.fleet, result)
        blocks.heading("Every line")
        rows = result.lines.round({"vehicle_hours": 1, "vehicle_km": 0, "headway_minutes": 1})
        blocks.table(rows.assign(line=rows.line.map(result.called.line)), LINES)
