"""The cards behind each row of each table, counted from the raw rides as the definitions read.

Each function takes a result and its dataset's `rides`, and returns for every table that counts
riders the columns that name a row, with the cards behind it. It uses none of the declarations.
"""

from collections import Counter
from functools import cache
from itertools import pairwise

import numpy as np
import pandas as pd
import shapely

from ridelens.analytics.areas.pairs import BANDS_KM
from ridelens.analytics.loads.analysis import Loads
from ridelens.analytics.model.network import stations
from ridelens.analytics.overview.analysis import Overview
from ridelens.analytics.profiles.analysis import Profiles
from ridelens.analytics.regularity.analysis import Regularity
from ridelens.analytics.segments.analysis import Segments
from ridelens.analytics.trips.analysis import Trips
from ridelens.analytics.walking import crossings, stops, timing
from ridelens.data.demo import service as demo_service
from tests.support import metres

WORKING = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]
PAIR = ["origin", "destination"]


def dated(rows, time, dataset):
    shifted = rows[time] - pd.Timedelta(hours=4)
    day = shifted.dt.normalize()
    day_type = day.dt.day_name().mask(day.dt.date.isin(dataset.rules.holidays), "Holiday")
    return rows.assign(day=day, hour=shifted.dt.hour + 4, day_type=day_type)


@cache
def counted(dataset):
    """Of a dataset with no rides: a row for each entry, exit or flow's rider, each a card alone."""
    rows = dataset.query(
        """SELECT is_exit, origin, destination, line, rider_type, day, hour, riders,
                  day_type::TEXT AS day_type, false AS inferred FROM counted"""
    )
    rows = rows.loc[rows.index.repeat(rows.riders)].reset_index(drop=True)
    return rows.assign(card="rider " + rows.index.astype("str"))


@cache
def rides(dataset):
    if not dataset.facts.rides:
        return counted(dataset).query("not is_exit")
    rows = dataset.query(
        """SELECT card, start, "end", origin, destination, line, rider_type, inferred
           FROM rides ORDER BY card, start, sequence"""
    )
    rows["card"] = rows.card.astype("str").fillna("ride " + rows.index.to_series().astype("str"))
    return dated(rows, "start", dataset)


@cache
def chained(dataset):
    """The rides, each with the number of its trip under the default settings."""
    places = dataset.query("FROM stations WHERE lat NOT NULL")
    where = dict(zip(places.station, zip(places.lat, places.lon, strict=True), strict=True))
    numbers, first, last = [], None, None
    for ride in rides(dataset).itertuples():
        goes_on = last and (last.card, last.day) == (ride.card, ride.day)
        goes_on = goes_on and ride.start - last.end < pd.Timedelta(minutes=60)
        if goes_on:
            ends = ride.destination, first.origin
            is_near = set(ends) <= where.keys() and metres(*map(where.get, ends)) <= 150
            goes_on = ends[0] != ends[1] and not is_near
        first, last = first if goes_on else ride, ride
        numbers.append(first.Index)
    return rides(dataset).assign(trip=numbers)


@cache
def trips(dataset):
    if not dataset.facts.rides:
        return rides(dataset)
    every = chained(dataset)
    last = every.drop_duplicates("trip", keep="last").set_index("trip")
    return every.loc[last.index].assign(
        destination=last.destination, rides=every.groupby("trip").size()
    )


def within(rows, result, only_days=False):
    settings = result.settings
    if only_days:
        settings = settings.filters.changed(hours=(), rider_types=(), lines=(), stations=())
    for column, values in (
        ("day_type", "day_types"),
        ("rider_type", "rider_types"),
        ("line", "lines"),
    ):
        if getattr(settings, values):
            rows = rows[rows[column].isin(getattr(settings, values))]
    if settings.stations:
        rows = rows[rows["station" if "direction" in rows else "origin"].isin(settings.stations)]
    if settings.hours:
        rows = rows[(rows.hour % 24).isin(settings.hours)]
    rows = rows[
        rows.day.between(str(settings.from_date or "1900"), str(settings.to_date or "2200"))
    ]
    if getattr(settings, "segment", None):
        cards = Segments.of(result.dataset).cards
        rows = rows[rows.card.isin(cards.card[cards.segment == settings.segment])]
    return rows


def paired(rows):
    return rows[rows.destination.notna() & (rows.origin != rows.destination)]


def by(rows, *columns, **renamed):
    rows = rows.assign(**{name: rows[column] for name, column in renamed.items()})
    return rows.groupby([*columns, *renamed], dropna=False).card.nunique()


def on_the_mean_day(result, rows, *columns, **renamed):
    """The fewer of the cards on the days that a mean is of, and on the others."""
    if "dates" not in result.selection.source.has:
        return by(rows, *columns, **renamed)
    days = within(dated_days(result), result, only_days=True)
    working = days[days.day_type.isin(WORKING)]
    if len(working) and (not result.settings.day_types or result.name == "regularity"):
        days = working
    is_in = rows.day.isin(days.day) | days.empty
    parts = [by(part, *columns, **renamed) for part in (rows[is_in], rows[~is_in])]
    return pd.concat(parts, axis=1).min(axis=1)


def dated_days(result):
    days = result.selection.source.whole_days()
    return dated(pd.DataFrame({"noon": days + pd.Timedelta(hours=12)}), "noon", result.dataset)


def exits(dataset):
    """With the day and hour of leaving."""
    rows = dated(rides(dataset), "end", dataset) if dataset.facts.rides else counted(dataset)
    return rows.dropna(subset="destination")


def overview(result):
    rows = within(rides(result.dataset), result)
    ends = rows if result.dataset.facts.rides else within(exits(result.dataset), result)
    return rows, {
        "days": by(rows, "day"),
        "hours": by(rows, "hour"),
        "week": by(rows, "day_type", "hour"),
        "rider_types": by(rows.fillna({"rider_type": "Not given"}), "rider_type"),
        "lines": by(rows.fillna({"line": "Not given"}), "line"),
        "stations": by(rows, station="origin"),
        "alightings": by(ends, station="destination"),
        **dict.fromkeys(["od.rides", "top_flows"], by(rows, *PAIR)),
        "od.as_shown": on_the_mean_day(result, rows, *PAIR),
        "od.inferred": by(rows[rows.inferred], *PAIR),
        "weights": by(rides(result.dataset), "line"),
    }


def areas(result):
    rows = paired(within(trips(result.dataset), result))
    area_of = result.members.set_index("station").area
    rows = rows.assign(km=band_ends(result.dataset, rows))
    rows = rows.assign(origin=rows.origin.map(area_of), destination=rows.destination.map(area_of))
    own = rows
    if result.area is not None:
        own = rows[
            rows["origin" if result.settings.heading == "leaving" else "destination"] == result.area
        ]
    on_map = own.set_index(PAIR).index.isin(result.mapped.set_index(PAIR).index)
    part = (
        pd.Series("not drawn", own.index)
        .mask(on_map, "drawn")
        .mask(own.origin == own.destination, "within")
    )
    parts = pd.concat([own.assign(part="all"), own.assign(part=part)])
    gathered = own.assign(**{end: own[end].map(result.gathering.place_of) for end in PAIR})
    return rows, {
        **dict.fromkeys(["flows", "between", "mapped", "origins", "destinations"], by(rows, *PAIR)),
        "in_view": by(rows, *PAIR),
        "gathered.as_shown": on_the_mean_day(result, gathered, *PAIR),
        "circles.as_shown": on_the_mean_day(result, gathered, place=result.circled_end),
        "flows.as_shown": on_the_mean_day(result, rows, *PAIR),
        "areas.leaving": by(rows, area="origin"),
        "areas.arriving": by(rows, area="destination"),
        "areas.leaving_as_shown": on_the_mean_day(result, rows, area="origin"),
        "areas.arriving_as_shown": on_the_mean_day(result, rows, area="destination"),
        "totals": by(parts, "part"),
        "totals.as_shown": on_the_mean_day(result, parts, "part"),
        "distances": by(own, "km"),
        "distances.as_shown": on_the_mean_day(result, own, "km"),
    }


def band_ends(dataset, rows):
    places = dataset.query("FROM stations WHERE lat NOT NULL")
    where = dict(zip(places.station, zip(places.lat, places.lon, strict=True), strict=True))
    pairs = list(zip(rows.origin, rows.destination, strict=True))
    km = {
        (a, b): metres(where[a], where[b]) / 1000
        for a, b in set(pairs)
        if a in where and b in where
    }
    ends = {pair: float(next(end for end in BANDS_KM if end >= far)) for pair, far in km.items()}
    return [ends.get(pair) for pair in pairs]


def trips_and_transfers(result):
    every, rows = chained(result.dataset), within(trips(result.dataset), result)
    changes = every.assign(
        station=every.origin,
        from_line=every.line.shift(),
        to_line=every.line,
        minutes=((every.start - every.end.shift()).dt.total_seconds().clip(0) // 60).astype(
            "Int64"
        ),
    )[every.trip.isin(rows.trip) & (every.trip != every.index)]
    return rows, {
        "by_rides": by(rows, "rides"),
        "by_few_rides": by(rows.assign(rides=rows.rides.clip(upper=4)), "rides"),
        "transfers": by(changes, "station", "from_line", "to_line"),
        "stations": by(changes, "station"),
        "line_pairs": by(changes, "from_line", "to_line"),
        "waits": by(changes, "minutes"),
    }


def on_stretches(result, aboard):
    keys = {"loads": ["line", *PAIR, "hour"], "fullest": ["line", *PAIR], "together": PAIR}
    return {name: by(aboard, *own) for name, own in keys.items()} | {
        f"{name}.as_shown": on_the_mean_day(result, aboard, *own) for name, own in keys.items()
    }


def counted_loads(result):
    """For trips that are counted at every stop, each rider aboard being a card of their own."""
    calls = result.dataset.query(
        """SELECT line, day, day_type::TEXT AS day_type, hour, load, station AS origin,
                  lead(station) OVER (PARTITION BY day, trip ORDER BY position) AS destination
           FROM visits"""
    )
    calls = within(calls.dropna(subset="destination"), result)
    aboard = (
        calls.loc[calls.index.repeat(calls.load)].reset_index(drop=True).reset_index(names="card")
    )
    return within(rides(result.dataset), result), on_stretches(result, aboard)


@cache
def aboard(dataset):
    """A row for each ride and each stretch that it passes, for networks on which every ride stays on its own
    line. `begins` and `ends` mark its first and its last. With the demo's timetable, the hour is that of passing."""
    stops = (
        dataset.query("FROM stops WHERE course = '1' ORDER BY position")
        .groupby("line")
        .station.agg(list)
    )
    seconds = Counter()
    if dataset.manifest.made_up:
        for _, trip in demo_service.stop_times().groupby("trip_id"):
            seconds |= dict(zip(pairwise(trip.stop_id), np.diff(trip.second), strict=True))
    found = []
    for ride in paired(rides(dataset)).itertuples():
        order = stops[ride.line]
        first, last = order.index(ride.origin), order.index(ride.destination)
        way = order[first : last + 1] if first < last else order[last : first + 1][::-1]
        second = 3600 * ride.hour + (60 * ride.start.minute + ride.start.second if seconds else 0)
        for at, stretch in enumerate(pairwise(way)):
            hour = (second // 3600 - 4) % 24 + 4
            found.append(
                (
                    ride.Index,
                    hour,
                    *stretch,
                    way[-1],
                    at == 0,
                    at == len(way) - 2,
                    int(first > last),
                )
            )
            second += seconds[stretch]
    columns = ["ride", "hour", *PAIR, "exit", "begins", "ends", "way"]
    return pd.DataFrame(found, columns=columns).join(
        rides(dataset)[["card", "day", "line", "rider_type"]], on="ride"
    )


def passing(result):
    """The rides within the filters, and their rows of `aboard`."""
    of_all_hours = result.with_settings(hours=())
    own = aboard(result.dataset)
    own = own[own.ride.isin(within(rides(result.dataset), of_all_hours).index)]
    own = own[(own.hour % 24).isin(result.settings.hours or range(24))]
    return paired(within(rides(result.dataset), result)), own


def loads(result):
    if result.selection.source.kind == "visits":
        return counted_loads(result)
    rows, own = passing(result)
    return rows, on_stretches(result, own)


def against_service(result):
    """`passing`, on the days of the mean."""
    rows, _ = passing(result.with_settings(lines=()))
    own = passing(result)[1]
    dates = result.mean_day.selection.dates if result.mean_day.selection else own.day
    return rows, own[own.day.isin(dates)]


def crowding(result):
    rows, own = against_service(result)
    cells, ons = by(own, "line", *PAIR, "hour"), own[own.begins]
    at_stops = [
        by(ons, "line", "way", station="origin"),
        by(own[own.ends], "line", "way", station="destination"),
    ]
    along = pd.concat([*at_stops, by(own, "line", "way", station="origin")], axis=1).min(axis=1)
    hours = result.summary.hours()
    empty = ons.merge(
        hours[hours.load_factor < result.settings.empty_below / 100][["line", "way", "hour"]]
    )
    return rows, {
        **dict.fromkeys(["stretches", "peaks", "crowded", "fullest", "leading", "of_line"], cells),
        "lines": by(ons, "line"),
        "emptiest.riders": by(empty, "line"),
        "along": along,
        "along_line": along,
    }


def scenario(result):
    rows, own = against_service(result)
    ons = own[own.begins].assign(district=lambda ons: ons.origin.map(stations(result.dataset).zone))
    if result.kind == "closure":
        touched = ons[ons.origin.isin(result.closed) | ons.exit.isin(result.closed)]
    else:
        touched = ons.merge(
            result.today.cells.loc[result.outcome.is_changed, ["line", *PAIR, "hour"]]
        )

    def fewest(*columns, **renamed):
        return pd.concat([by(each, *columns, **renamed) for each in (ons, touched)], axis=1).min(
            axis=1
        )

    return rows, {
        "lines": fewest("line"),
        "fare_types": fewest("rider_type"),
        "districts": fewest("district"),
        **dict.fromkeys(["stations", "changed_stations"], fewest(station="origin")),
        **dict.fromkeys(["needed", "of_line"], by(own, "line", *PAIR, "hour")),
    }


def vehicles(result):
    """Each rider who is counted is a card of their own."""
    visits = result.dataset.query(
        "SELECT day, line, direction, trip, sum(entries) AS n FROM visits GROUP BY ALL"
    )
    trips = visits.set_index(["day", "line", "direction", "trip"]).n
    keys = ["line", "direction", "day_type", "origin", "departure"]
    lowest = result.departures.set_index(keys).lowest_load
    return None, {
        "trips": trips,
        "lines": result.lines.set_index(["line", "direction"]).boardings,
        **dict.fromkeys(["departures", "overloaded", "leading", "of_line"], lowest),
    }


def journeys(result):
    rows = paired(within(rides(result.dataset), result))
    rows = rows[(rows.end > rows.start) & ~rows.inferred]
    return rows, {
        **dict.fromkeys(["pairs", "slowest", "least_reliable", "busiest"], by(rows, *PAIR)),
        **dict.fromkeys(["lines", "busiest_lines"], by(rows.dropna(subset="line"), "line")),
        **dict.fromkeys(["hours", "busy_hours"], by(rows, "hour")),
    }


def regularity(result):
    rows = within(trips(result.dataset), result)
    rows = rows[rows.day_type.isin(WORKING)]

    def kinds(setting, values):
        return pd.concat(
            Regularity.of(result.dataset, result.settings, **{setting: value}).cards.assign(
                **{setting: value}
            )
            for value in set(values)
        )

    own = rows.merge(result.cards)
    timely = own[own.kind.isin(["both", "time"])]
    bands = {
        n: max(first for first in result.day_bands if first <= n) for n in set(timely.travel_days)
    }
    return rows, {
        "summary": by(own, "kind"),
        "by_travel_days": by(own, "travel_days", "kind"),
        "hours": by(own, "kind", "hour"),
        "hours.as_shown": on_the_mean_day(result, own, "kind", "hour"),
        "hours_by_days": by(
            timely.assign(days_from=timely.travel_days.map(bands)), "days_from", "hour"
        ),
        "places_by_days": result.places_by_days.set_index(
            ["half", "side", "station", "days_from"]
        ).cards,
        "irregular": by(own[own.kind == "neither"], "day", station="destination"),
        "over_share": by(kinds("min_share", result.over_share.min_share), "min_share", "kind"),
        "over_eps": by(kinds("eps_minutes", result.over_eps.eps_minutes), "eps_minutes", "kind"),
        "places": result.places.set_index(["half", "side", "station"]).cards,
    }


def segments(result):
    rows = within(rides(result.dataset), result)
    own = rows.merge(result.cards, how="left")
    part = own.segment.notna().map({True: "in a segment", False: "too few rides"})
    coverage = by(own.assign(part=part), "part")
    own = own.dropna(subset="segment").astype({"segment": int})
    own = own.assign(day=own.day.dt.day_name(), hour=own.hour % 24)
    zone = pd.Series(result.zones.names)[result.zones.of_station.argmax(axis=1)]
    zone.index = result.dataset.query("FROM stations").station
    spans = {
        "mornings, 06–10": 6,
        "middays, 10–14": 10,
        "afternoons, 14–17": 14,
        "evenings, 17–21": 17,
    }
    time = pd.Series("Weekday nights, 21–06", own.index)
    for name, first in spans.items():
        time[own.hour.between(first, 20)] = f"Weekday {name}"
    features = (
        time.where(own.day.isin(WORKING), "Weekends"),
        "Boarding in " + own.origin.map(zone),
        "Fare type " + own.rider_type.astype("str"),
    )
    return rows, {
        "segments": by(own, "segment"),
        "districts": by(own, "segment"),
        "firmness": by(own, "segment"),
        "coverage": coverage,
        "week": by(own, "segment", "day", "hour"),
        **dict.fromkeys(["tickets", "top_tickets"], by(own, "segment", "rider_type")),
        "boardings": by(own, "segment", station="origin"),
        "differences": by(
            pd.concat(own.assign(feature=each) for each in features), "segment", "feature"
        ),
        "collections": result.collections.set_index(["segment", "other"]).cards,
    }


def patterns(result):
    rows = paired(within(rides(result.dataset), result))
    unknown = "Not given" if result.dataset.facts.rider_types else "All riders"
    rows, group = rows.fillna({"rider_type": unknown}), ["day_type", "hour", "rider_type"]
    own = rows.merge(
        result.members[["pattern", *group]].astype({"day_type": "str", "rider_type": "str"})
    )
    return rows, {
        **dict.fromkeys(["patterns", "listed", "stability", "middles"], by(own, "pattern")),
        **dict.fromkeys(["members", "linked_groups", "nodes", "chosen_members"], by(rows, *group)),
        **dict.fromkeys(["pairs", "chosen_pairs"], by(own, "pattern", *PAIR)),
    }


def change(result):
    """Of one dataset. A row rests on the side with fewer cards."""
    every = (
        within(rides(result.dataset), result).assign(part="all").merge(result.days[["day", "side"]])
    )
    rows = every[every.day.isin(result.days.day[result.days.compared])]
    sides = [rows[rows.side == side] for side in ("before", "after")]

    def fewer(*columns, **renamed):
        return pd.concat([by(side, *columns, **renamed) for side in sides], axis=1).min(axis=1)

    return min((side for side in sides if len(side)), key=lambda side: side.card.nunique()), {
        "total": fewer("part"),
        "days": by(every, "side", "day"),
        "hours": fewer("hour"),
        **dict.fromkeys(
            ["stations", "ranked_stations", "mapped_stations"], fewer(station="origin")
        ),
        **dict.fromkeys(["rider_types", "ranked_rider_types"], fewer("rider_type")),
        **dict.fromkeys(["lines", "ranked_lines"], fewer("line")),
        **dict.fromkeys(["flows", "ranked_flows", "mapped_flows"], fewer(*PAIR)),
        **against_the_rest(result, rows),
    }


def against_the_rest(result, rows):
    is_working = rows.day_type.isin(WORKING)
    rows = rows[is_working | bool(result.settings.day_types)].assign(place=rows.origin)
    places = by(rows, "place", "side").groupby("place").min()
    if not result.settings.done_to_stations:
        places = places[:0]
    return {
        **dict.fromkeys(["against_the_rest", "ranked_against_the_rest"], places),
        "mapped_against_the_rest": places,
        "effect_days": by(rows[rows.origin.isin(result.settings.done_to_stations)], "side", "day"),
    }


def in_months(rows):
    week = rows.day - pd.to_timedelta(rows.day.dt.day_of_week, "D")
    rows = rows.fillna({"line": "Not given", "rider_type": "Not given"})
    return rows.assign(
        month=rows.day.dt.strftime("%Y-%m"), year=rows.day.dt.year, week=week, station=rows.origin
    )


def trends(result):
    rows = in_months(within(rides(result.dataset), result))
    rows = rows.assign(district=rows.station.map(result.district_of))
    rows = rows.assign(part=rows[result.part])
    own, paid = rows[rows.month == str(result.month)], rows[: len(rows) if result.has_fares else 0]
    compared = rows[rows.day.isin(result.days.day[result.days.compared])]
    kinds = compared.day_type.map(lambda day: "Working days" if day in WORKING else f"{day}s")
    return rows, {
        **dict.fromkeys(["days", "unusual"], by(rows, "day")),
        "weeks.rides": by(rows, "week"),
        "months.rides": by(rows, "month"),
        **dict.fromkeys(["months.per_day", "season", "whole_change"], by(compared, "month")),
        "years.rides": by(rows, "year"),
        **{f"{key}s": by(own, key) for key in ("line", "station", "rider_type", "district")},
        **dict.fromkeys(["ranked", "causes"], by(own, "part")),
        "curves": by(compared, "part", "month"),
        "day_types": by(
            compared.assign(day_type=kinds)[compared.month == str(result.month)], "day_type"
        ),
        "per_resident": by(own, "district", "rider_type"),
        "revenue": by(paid, "month", "rider_type", "line"),
        **{f"revenue_by_{key}": by(paid, key) for key in ("month", "rider_type", "line")},
        **{
            f"earned_by_{key}": by(paid[paid.month == str(result.month)], key)
            for key in ("rider_type", "line")
        },
        "riders": result.riders.set_index("month").lost,
        "retention": result.retention.set_index(["cohort", "month"]).cards,
    }


def portrait(result):
    every = within(rides(result.dataset), result.of_all(Overview))
    rows = in_months(
        every[every["origin" if result.key == "station" else "line"] == result.subject]
    )
    cards = {
        **dict.fromkeys(["days", "unusual"], by(rows, "day")),
        "months": by(rows, "month"),
        "rider_types": by(rows, "rider_type"),
    }
    changes = trips_and_transfers(result.of_all(Trips))[1]
    if result.key == "line":
        own = {"hours": by(rows, "hour"), "stations": by(rows, "station"), "flows": by(rows, *PAIR)}
        stretches = loads(result.of_all(Loads))[1]["fullest"]
        return rows, cards | own | {"transfers": changes["line_pairs"], "fullest": stretches}
    passing = passages(result.of_all(Profiles))
    own = dict.fromkeys(["destinations", "origins"], by(every, *PAIR))
    own["hours"] = by(passing[passing.station == result.subject], "direction", "days")
    return rows, cards | own | {"transfers": changes["transfers"]}


def passages(result):
    entering, leaving = rides(result.dataset), exits(result.dataset)
    sides = [
        entering.assign(direction="entries", station=entering.origin),
        leaving.assign(direction="exits", station=leaving.destination),
    ]
    rows = within(pd.concat(sides), result)
    coverage = result.selection.source.coverage()
    is_late = rows.day > result.selection.source.whole_days().max()
    rows = rows[(rows.day.map(coverage) != "part") & ~is_late]
    return rows.assign(days=rows.day_type.isin(WORKING).map({True: "working", False: "other"}))


def profiles(result):
    rows = passages(result)
    direction, days = result.found.days.curves[0]
    first = by(rows[(rows.direction == direction) & (rows.days == days)], "station")
    own = rows.merge(result.stations[["station", "cluster"]])
    curves = by(own, "cluster", "direction", "days")
    return rows, {
        **dict.fromkeys(["stations", "memberships", "alike"], first),
        "clusters.per_day": curves.groupby("cluster").max(),
        "curves": curves,
        "weekdays": by(
            rows[rows.station == result.stations.station[result.chosen]], "direction", "day_type"
        ),
        **dict.fromkeys(["mean_days", "smooth_days"], by(rows, "station", "direction", "days")),
    }


def forecast(result):
    every, origin = passages(result), pd.Timestamp(result.origin)
    rows = every[every.day.between(origin - pd.Timedelta(weeks=4), origin, "left")]
    shown = every[
        every.station.isin(result.subject[1]) & (every.direction == result.direction_name)
    ]
    groups = [rows.assign(group="Whole network")]
    if result.can_cluster(result.period):
        names = dict(enumerate(result.found.names, 1))
        groups.append(rows.assign(group=rows.station.map(result.found.numbers).map(names)))
    return rows, {
        **dict.fromkeys(["forecast", "daily", "series"], by(rows, "station", "direction")),
        "groups": by(pd.concat(groups), "group", "direction"),
        **dict.fromkeys(["track.actual", "counted_days"], by(shown, "day")),
        "counted_hours": by(
            shown.assign(time=shown.day + pd.to_timedelta(shown.hour, "h")), "time"
        ),
        "unusual": by(every, "station", "direction", "day"),
    }


def quality(result):
    rows = rides(result.dataset)
    aside = result.dataset.query("SELECT reason AS step, card FROM set_aside")
    kinds = (
        rows.destination.isna()
        .map({True: "unknown", False: "recorded"})
        .mask(rows.inferred, "inferred")
    )
    ends = pd.concat(rows.assign(station=rows[end]) for end in PAIR)
    return rows, {
        "funnel": by(
            pd.concat([aside, rows.assign(step="read"), rows.assign(step="kept")]), "step"
        ),
        "exits": by(rows.assign(exit=kinds), "exit"),
        "unlisted": by(ends, "station"),
    }


def walking(result):
    rows = result.tracks.assign(card=result.tracks.track)
    seconds = result.settings.window_seconds
    starts = (rows.end // seconds * seconds).astype(int)
    walks = result.walks
    paths = result.paths_of(walks.index)
    samples = pd.DataFrame({"card": paths.walk, "x": paths.x, "y": paths.y})
    samples["recording"] = walks.recording.to_numpy()[paths.walk]
    samples["start"] = ((paths.times(np.arange(len(samples))) + 1e-4) // seconds * seconds).astype(
        int
    )

    def on(grid):
        return samples.assign(
            column=((samples.x - grid.left) // grid.side_m).astype(int),
            row=((samples.y - grid.bottom) // grid.side_m).astype(int),
        )

    shown = on(result.grid)[samples.card.isin(result.shown.index)]
    abnormal = shown[shown.card.isin(walks.index[walks.astray])]
    in_zones = pd.concat(
        samples[shapely.intersects_xy(shape, samples.x, samples.y)].assign(zone=name)
        for name, shape in result.hall.zones.items()
    )
    crossed = pd.DataFrame(crossings.find(paths, result.gates)).rename(columns={"walk": "card"})
    crossed["start"] = ((crossed.time + 1e-4) // seconds * seconds).astype(int)
    waits = stops.waits(pd.DataFrame(stops.find(paths)), result.places)
    waits = waits.rename(columns={"walk": "card"})
    recording, step, _ = result.timeline_span
    focus = rows[(rows[PAIR] == result.focus[PAIR]).all(axis=1) & (rows.recording == recording)]
    counts = {
        **dict.fromkeys(["routes", "ranked_routes"], by(rows, *PAIR)),
        "windows.tracks": by(rows.assign(start=starts), "recording", *PAIR, "start"),
        "timeline": by(focus.assign(start=(focus.end // step * step).astype(int)), "start"),
        "checks": result.checks.set_index("check")["count"],
        **dict.fromkeys(["presence", "speeds"], by(shown, "row", "column")),
        **dict.fromkeys(["trouble", "focus_trouble"], by(abnormal, "row", "column")),
        "density": by(in_zones, "recording", "zone", "start"),
        "zones": by(in_zones.merge(result.zones[["zone", "start"]]), "zone"),
        **dict.fromkeys(["densest", "density_change"], by(on(result.wide_grid), "row", "column")),
        "trouble_change": by(
            on(result.grid)[samples.card.isin(walks.index[walks.astray])], "row", "column"
        ),
        "crossings.walks": by(crossed, "gate", "direction"),
        "flow": by(crossed, "gate", "direction", "start"),
        "queues.walks": by(waits, "place"),
        "waiting": by(
            timing.in_windows(waits, seconds)
            .query("seconds > 0")
            .eval("start = window * @seconds"),
            "place",
            "start",
        ),
        "speed_by_density": result.speed_by_density.set_index("density").walks,
        "gate_peaks": result.gate_peaks.set_index(["gate", "direction"]).walks,
        "changes": result._people_compared().groupby(["measure", "where"]).people.min(),
        "stations": by(rows.assign(station=result.dataset.name), "station"),
        "day_parts": by(rows.assign(part="Morning"), "part"),
        "feature_spread": result.shown.groupby("abnormal").size(),
    }
    drawn_of = {f"{name}_timeline": name for name in ("density", "flow", "waiting")}
    drawn_of["leading_changes"] = "changes"
    return rows, counts | {drawn: counts[name] for drawn, name in drawn_of.items()}


BEHIND = {
    "overview": overview,
    "areas": areas,
    "trips": trips_and_transfers,
    "loads": loads,
    "service": lambda _: (None, {}),
    "crowding": crowding,
    "vehicles": vehicles,
    "journeys": journeys,
    "scenario": scenario,
    "regularity": regularity,
    "segments": segments,
    "patterns": patterns,
    "change": change,
    "profiles": profiles,
    "forecast": forecast,
    "trends": trends,
    "station": portrait,
    "line": portrait,
    "quality": quality,
    "walking": walking,
}
"""For each analysis. `table.column` stands for that column alone."""

RESTS_ON_THE_WHOLE = {
    "overview": {"totals", "periods"},
    "areas": {"members"},
    "trips": {"curve"},
    "segments": {"variance", "choice"},
    "patterns": {"sweep", "by_size", "by_shared", "by_rider_type"},
    "profiles": {"lines", "components", "sweep", "make_up"},
    "forecast": {
        "choice",
        "backtest",
        "accuracy",
        "comparison",
        "hours_ahead",
        "days_ahead",
        "months",
    },
    "service": {
        "lines",
        "departures",
        "headways",
        "hours",
        "patterns",
        "stretches",
        "stops",
        "fleet",
    },
    "vehicles": {"headways", "run_times", "punctuality", "punctuality_by_hour"},
    "journeys": {"totals"},
    "scenario": {"totals"},
    "change": {"effect"},
    "trends": {"shifts"},
    **{name: {"summary", "shifts", "forecast"} for name in ("station", "line")},
    "quality": {"dark"},
    "walking": {"scores", "ring", "usual_paths", "levels"},
}
"""The tables that are curves or fits, or that count no riders. Single walks have a test of their own."""

AT_MOST = {"speeds", "trouble", "focus_trouble", "densest", "density_change", "trouble_change"}
"""These rest on only some of the walks that are counted here."""
STRICTER = {"trends", "station", "line", "crowding", "scenario", "vehicles"}
"""Their rows also rest on other months, days or stretches, so more is withheld."""
