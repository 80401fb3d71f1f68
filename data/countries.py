"""Countries by name, and their time zones."""

import datetime as dt
import zoneinfo
from functools import cache
from importlib import resources


@cache
def names() -> dict[str, str]:
    """By code, in the order of their names: the countries whose holidays are known."""
    import holidays

    known = holidays.list_supported_countries()
    named = sorted((name, code) for code, name, *_ in _table("iso3166.tab") if code in known)
    return {code: name for name, code in named}


def regions(country: str) -> dict[str, str]:
    """The name of each region that has holidays of its own, by a code such as US-NJ."""
    import holidays

    calendar = holidays.country_holidays(country)
    # A region's full name comes before its other names.
    named = {code: name for name, code in reversed(calendar.subdivisions_aliases.items())}
    found = sorted((named.get(code, code), code) for code in calendar.subdivisions)
    return {f"{country}-{code}": name for name, code in found}


def zones(country: str) -> list[str]:
    """The time zones of a country, or of the country of a region."""
    code = country.partition("-")[0]
    return [zone for own, _, zone, *_ in _table("zone.tab") if own == code]


def only_zone(country: str) -> str:
    """The country's time zone if all its clocks agree, summer and winter. Otherwise ''."""
    year, found = dt.date.today().year, zones(country)
    days = [dt.datetime(year, month, 15) for month in range(1, 13)]
    offsets = {tuple(map(zoneinfo.ZoneInfo(zone).utcoffset, days)) for zone in found}
    return found[0] if len(offsets) == 1 else ""


@cache
def all_zones() -> list[str]:
    return [*sorted(zone for _, _, zone, *_ in _table("zone.tab")), "UTC"]


@cache
def _table(name: str) -> list[list[str]]:
    text = resources.files("tzdata").joinpath("zoneinfo", name).read_text("utf-8")
    return [line.split("\t") for line in text.splitlines() if not line.startswith("#")]
