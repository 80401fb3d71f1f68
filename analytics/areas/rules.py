"""What may be sent of the tables of Areas and flows."""

from dataclasses import replace

from ridelens.analytics.engine.sending import Cells, Total
from ridelens.analytics.model import daily
from ridelens.analytics.model.ridership import PAIRS

ENDS = {"leaving": "origin", "arriving": "destination"}
BOTH_ENDS = {"origin": "origin", "destination": "destination"}

_FLOWS = Cells(
    "flows",
    PAIRS,
    "trips",
    lambda r: r._people_by(**BOTH_ENDS),
    totals=(
        Total(("origin",), "areas.leaving", ("area",)),
        Total(("destination",), "areas.arriving", ("area",)),
        Total(lambda r: r._parts(), "totals"),
    ),
    anonymous=True,
)
FLOWS = (
    _FLOWS,
    daily.mean_day_cells(
        _FLOWS,
        lambda r: r._people_by(True, **BOTH_ENDS),
        (
            Total(("origin",), "areas.leaving_as_shown", ("area",)),
            Total(("destination",), "areas.arriving_as_shown", ("area",)),
            Total(lambda r: r._parts(), "totals.as_shown"),
            Total(lambda r: r._places_of_flows(), "gathered", goes_first=True),
        ),
    ),
)
AS_ITS_FLOW = daily.follows("flows", PAIRS)

GATHERED = Cells(
    "lines of the map",
    PAIRS,
    daily.AS_SHOWN,
    lambda r: r._people_by_place(**BOTH_ENDS),
    (Total(lambda r: r.gathered[[r.circled_end]], "circles", ("place",)),),
    anonymous=True,
)
CIRCLES = Cells(
    "circles of the map",
    ("place",),
    daily.AS_SHOWN,
    lambda r: r._people_by_place(place=r.circled_end),
)

_TOTALS = Cells("totals", ("part",), "trips", lambda r: r._people_in_parts(), totals=())
TOTALS = _TOTALS, daily.mean_day_cells(_TOTALS, lambda r: r._people_in_parts(True), ())

_DISTANCES = Cells("distances", ("km",), "trips", lambda r: r._people_by_distance())
DISTANCES = (
    _DISTANCES,
    replace(
        daily.mean_day_cells(_DISTANCES, lambda r: r._people_by_distance(True)),
        columns=(daily.AS_SHOWN, "share"),
    ),
)


def of_areas(heading: str) -> tuple[Cells, Cells]:
    """The rules for the trips that leave each area, or arrive there."""
    end, column = ENDS[heading], f"{heading}_as_shown"
    total = Cells(
        f"totals of those {heading}{' in' if heading == 'arriving' else ''} an area",
        ("area",),
        heading,
        lambda r: r._people_by(area=end),
        columns=(heading,),
    )
    return total, daily.mean_day_cells(total, lambda r: r._people_by(True, area=end), column=column)
