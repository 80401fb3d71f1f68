from functools import partial

from ridelens.analytics.line.analysis import Line
from ridelens.data.errors import InputError
from ridelens.figures import line as figures
from ridelens.figures.exhibit import Exhibit
from ridelens.ui import frame, portrait_views, state

with frame.page("A line") as page:
    try:
        _ = page.run(Line).subject
    except InputError as error:
        state.drop("line_shown", str(error))
    result = page.run(Line)
    page.controls(partial(portrait_views.picker, result, "line_shown"))

    filtered = {"lines": (result.subject,)}
    parts: dict[Exhibit, portrait_views.Link] = {
        figures.trend: ("trends", filtered),
        figures.day: ("overview", filtered),
        figures.forecast: ("forecast", filtered | {"station": None}),
        figures.fare_types: ("overview", filtered),
        figures.stations: ("overview", filtered),
        figures.flows: ("overview", filtered),
        figures.fullest: ("loads", {"load_line": result.subject}),
        figures.transfers: ("trips", {}),
        figures.unusual: ("trends", filtered),
    }
    with page.working("Gathering what is known"):
        portrait_views.first_screen(result, parts)
    page.fold()
    portrait_views.rest(result)
