from ridelens.analytics.loads.analysis import Loads
from ridelens.figures import loads as figures
from ridelens.ui import blocks, frame, hours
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

    blocks.finding(result.finding)
    hours.bar(result)

    blocks.show(figures.profile, result)
    page.fold()
    has_map = result.dataset.facts.located_stations
    blocks.side_by_side(result, figures.load_map if has_map else None, figures.fullest)
    if result.has_hours:
        blocks.show(figures.by_hour, result)
    blocks.note(*result.notes)
