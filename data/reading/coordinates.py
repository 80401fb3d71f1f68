"""Latitudes and longitudes that put stations where they are, or a message that says why not."""

from ridelens.data import sql
from ridelens.data.errors import InputError, Question
from ridelens.data.reading import towns, values
from ridelens.data.reading.declarations import Plan
from ridelens.data.reading.options import ReadOptions
from ridelens.data.settings import setting

_NUMBER = r"(-?\d{1,3}(?:\.\d+)?(?:e-\d+)?)"
_PARTS = rf"(?i)^(?:point\s*)?[(\[]?\s*{_NUMBER}[\s,;]+{_NUMBER}\s*[)\]]?$"
"""The two coordinates in one cell."""

LIKELIER = 10
"""A reading is clearly the likelier if this many times as many people live round it."""
IN_TOWN_M, NEAR_TOWN_M, FAR_FROM_TOWN_M = 15_000, 30_000, 240_000


class CoordinateOptions(ReadOptions):
    swapped: bool | None = setting(
        None,
        "Coordinates are swapped",
        "Whether the column of latitudes holds longitudes. In one cell: whether latitude is first.",
    )


def locate(con: sql.Connection, plan: Plan, prefix: str = "") -> tuple[str, str, list[str]]:
    """SQL for the latitude and longitude in the roles with this prefix, and notes for the user."""
    lat, lon, notes = as_degrees(con, plan, prefix)
    return *if_valid(lat, lon), notes


def if_valid(lat: str, lon: str) -> tuple[str, str]:
    """(0, 0) is what a receiver reports before it has a fix."""
    valid = f"abs({lat}) <= 90 AND abs({lon}) <= 180 AND ({lat} <> 0 OR {lon} <> 0)"
    return f"CASE WHEN {valid} THEN {lat} END", f"CASE WHEN {valid} THEN {lon} END"


def as_degrees(con: sql.Connection, plan: Plan, prefix: str) -> tuple[str, str, list[str]]:
    """As `locate`, but with the points that lie nowhere."""
    table, columns = plan.table, plan.columns
    lat_column, lon_column = columns.get(f"{prefix}lat"), columns.get(f"{prefix}lon")
    if lat_column and lon_column:
        lat, lon = values.decimal(table, lat_column), values.decimal(table, lon_column)
        named = f"{lat_column} and {lon_column}"
    elif point := columns.get(f"{prefix}point"):
        lon, lat = (
            f"TRY_CAST(regexp_extract({table.cell(point)}, '{_PARTS}', {group}) AS DOUBLE)"
            for group in (1, 2)
        )
        named = point
    else:
        return "CAST(NULL AS DOUBLE)", "CAST(NULL AS DOUBLE)", []

    a, b, row = sql.row(
        con,
        f"""SELECT median(a), median(b), min(row)
            FROM (SELECT row, {lat} AS a, {lon} AS b FROM {table.source}
                  WHERE (a <> 0 OR b <> 0) AND a + b IS NOT NULL LIMIT 100000)""",
    )
    notes = []
    if row is None:
        notes.append(f"No row has readable coordinates in {named}.")
    elif max(abs(a), abs(b)) > 180 or min(abs(a), abs(b)) > 90:
        raise InputError(
            f"{table.name}, row {row:,}: the coordinates in {named}, around {a:,.0f} and {b:,.0f}, "
            "are not degrees of latitude and longitude. They may be projected metres. Export them "
            "in WGS 84 degrees, or load the file without these columns."
        )
    elif _are_swapped(plan, a, b, named, is_labelled=bool(lat_column and lon_column)):
        lat, lon = lon, lat
        if lat_column:
            notes.append(f"{named} hold each other's values, and were swapped back.")
    elif abs(b) <= 90 and towns.around(a, b).away_m > FAR_FROM_TOWN_M:
        notes.append(f"The coordinates in {named} lie far from any town. Check them on the map.")
    return lat, lon, notes


def _are_swapped(plan: Plan, lat: float, lon: float, named: str, is_labelled: bool) -> bool:
    """Transit runs where people live. Swapped, Jersey City lies in Antarctica, but Madrid lies off
    the coast of Kenya. Headings that name the axes are believed unless much speaks against them."""
    if max(abs(lat), abs(lon)) > 90:
        return abs(lat) > 90
    options = plan.options
    if isinstance(options, CoordinateOptions) and options.swapped is not None:
        return options.swapped
    written, swapped = towns.around(lat, lon), towns.around(lon, lat)
    country = plan.rules.country.partition("-")[0]
    at_home = [
        place.country == country and place.away_m < FAR_FROM_TOWN_M for place in (written, swapped)
    ]
    if at_home[0] != at_home[1]:
        return at_home[1]
    if is_labelled:
        if swapped.away_m > NEAR_TOWN_M or swapped.people < LIKELIER * written.people:
            return False
    elif swapped.away_m > FAR_FROM_TOWN_M or written.people > LIKELIER * swapped.people:
        return False
    elif swapped.people > LIKELIER * written.people:
        return True
    if written.away_m > IN_TOWN_M and swapped.people > LIKELIER**2 * written.people:
        return True
    if not isinstance(options, CoordinateOptions):
        return not is_labelled and swapped.people > written.people
    raise Question(
        f"{plan.table.name}: the coordinates in {named} can be read either way round. "
        "Where are these places?",
        "swapped",
        {"true": str(swapped), "false": str(written)},
    )
