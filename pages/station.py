from functools import partial

from ridelens.analytics.station.analysis import Station
from ridelens.figures import station as figures
from ridelens.figures.exhibit import Exhibit
from ridelens.ui import count_views, frame, portrait_views

with frame.page("A station") as page:
    result = page.run(Station)
    count_views.forget_absent_station(result.settings, result.choices.to_frame())
    result = page.run(Station)
    page.controls(partial(portrait_views.picker, result, "station"))

    chosen, filtered = {"station": result.subject}, {"stations": (result.subject,)}
    parts: dict[Exhibit, portrait_views.Link] = {
        figures.trend: ("trends", filtered),
        figures.day: ("profiles", chosen),
        figures.forecast: ("forecast", chosen),
        figures.fare_types: ("overview", filtered),
        figures.destinations: ("areas", {"area": result.subject, "heading": "leaving"}),
        figures.origins: ("areas", {"area": result.subject, "heading": None}),
        figures.transfers: ("trips", {}),
        figures.unusual: ("trends", filtered),
    }
    with page.working("Gathering what is known"):
        portrait_views.first_screen(result, parts)
    page.fold()
    portrait_views.rest(result)
