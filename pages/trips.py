from ridelens.analytics.trips.analysis import Trips
from ridelens.figures import trips as figures
from ridelens.ui import blocks, exhibits, frame
from ridelens.ui.controls import control, main_control

with frame.page("Trips and transfers") as page:
    result = page.run(Trips)

    @page.controls
    def _() -> None:
        main_control(result)
        control(result.settings, "return_m")

    blocks.finding(result)

    if len(result.stations):
        has_map = result.dataset.facts.located_stations
        exhibits.map_first(
            result, figures.transfer_map if has_map else None, figures.transfer_stations
        )
    page.fold()
    if len(result.line_pairs):
        exhibits.show(figures.line_pairs, result)
    exhibits.side_by_side(result, figures.by_rides, figures.waits if len(result.waits) else None)
    page.fold()
    exhibits.show(figures.curve, result)
    blocks.note(*result.notes)
