from ridelens.analytics.loads.analysis import Loads
from ridelens.figures import loads as figures
from ridelens.ui import blocks, exhibits, frame, hours, vehicle_views

with frame.page("Line loads", segments=True) as page:
    result = page.run(Loads)

    page.controls(lambda: vehicle_views.line_picker(result, result.fullest.line))

    blocks.finding(result)
    hours.bar(result)

    has_map = result.dataset.facts.located_stations
    if has_map:
        exhibits.map_first(result, figures.load_map, figures.fullest)
        page.fold()
    exhibits.show(figures.profile, result)
    page.fold()
    if not has_map:
        exhibits.show(figures.fullest, result)
    if result.has_hours:
        exhibits.show(figures.by_hour, result)
    blocks.note(*result.notes)
