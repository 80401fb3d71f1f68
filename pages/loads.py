from ridelens.analytics.loads.analysis import Loads
from ridelens.figures import loads as figures
from ridelens.ui import blocks, exhibits, frame, hours
from ridelens.ui.controls import control

with frame.page("Line loads", segments=True) as page:
    result = page.run(Loads)

    @page.controls
    def _() -> None:
        if len(lines := sorted(set(result.fullest.line))) > 1:
            control(
                result.settings,
                "load_line",
                options=lines,
                format_func=result.called.line,
                index=None,
                placeholder="The fullest",
            )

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
