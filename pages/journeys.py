from ridelens.analytics.journeys.analysis import Journeys
from ridelens.figures import journeys as figures
from ridelens.ui import blocks, exhibits, frame
from ridelens.ui.controls import main_control

PAIRS = {
    "origin_name": "From",
    "destination_name": "To",
    "rides": "Rides",
    "median_minutes": "Median (minutes)",
    "p90_minutes": "9 in 10 (minutes)",
    "scheduled_minutes": "Timetable (minutes)",
    "km": "km",
    "speed_kmh": "km/h",
}

with frame.page("Journey times") as page:
    result = page.run(Journeys)

    @page.controls
    def _() -> None:
        main_control(result)

    blocks.finding(result)
    beside, below = (
        (figures.slowest, figures.hours)
        if len(result.slowest)
        else (figures.hours, figures.slowest)
    )
    exhibits.those_that_apply(result, figures.distance, beside, widths=exhibits.MAP_AND_SIDE)
    page.fold()
    exhibits.those_that_apply(result, below, figures.least_reliable)
    exhibits.those_that_apply(result, figures.lines)
    blocks.heading("The busiest pairs")
    rows = result.pairs.head(500).round(1)
    blocks.table(
        rows, {column: title for column, title in PAIRS.items() if rows[column].notna().any()}
    )
    blocks.note(*result.notes)
