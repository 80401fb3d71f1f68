"""Faults that no single row shows."""

import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model.ridership import scan
from ridelens.analytics.model.sources import RiderSource, sources_of
from ridelens.data import words
from ridelens.data.days import WORKING
from ridelens.data.store.dataset import Dataset

THIN_SHARE = 0.2
"""A day with less than this share of the usual rides for its type is probably incomplete."""
LIKE_DAYS = 17
"""What is usual is the median of so many like days around a day, since ridership shifts."""
STRAY_GAP_DAYS = 60
DARK_FROM = 20
"""A station is dark on a day with no boardings when it would usually have at least this many."""
CLOSED_DAYS = 28
"""A station with no riders for longer than this, at either end of the period, opened or closed."""
STRAY_SHARE = 0.05
"""Under this share of its usual riders, a closed station's gates have only been tried."""
BUSY_CARD_RIDES = 40

Warning = tuple[str, str]


def dated_sources(dataset: Dataset) -> list[RiderSource]:
    """Hourly and daily figures that form one run of days are checked as that."""
    dated = [source for source in sources_of(dataset) if "dates" in source.has]
    parts = [part for source in dated for part in source.parts]
    return [source for source in dated if source not in parts]


def day_warnings(source: RiderSource) -> list[Warning]:
    rows = source.rows(exits="entries" not in source.has).tallied()
    days = rows.select("day, day_type::TEXT AS day_type, sum(n)::DOUBLE AS rides")
    days = days[days.rides > 0]
    is_only_rides = [own.kind for own in sources_of(source.dataset)] == ["rides"]
    noun, within = ("ride", "") if is_only_rides else ("rider", f" in the {source.name}")
    found = []
    spell = (days.day.diff().dt.days > STRAY_GAP_DAYS).cumsum()
    stray = days.rides.groupby(spell).transform("sum") < 0.01 * days.rides.sum()
    if stray.any():
        rides = words.count(days.rides[stray].sum(), noun)
        text = f"{rides}{within} lie far from all others in time: {_spans(days.day[stray])}."
        found.append(("Stray dates", f"{text} A clock may have been wrong."))
        days = days[~stray]

    missing = pd.date_range(days.day.min(), days.day.max()).difference(days.day).to_series()
    if len(missing):
        text = f"No {noun}s{within} on {words.count(len(missing), 'day')}: {_spans(missing)}."
        found.append(("Missing days", f"{text} Means per day leave such days out."))
    usual = days.groupby("day_type").rides.transform(
        lambda rides: rides.rolling(LIKE_DAYS, min_periods=1, center=True).median()
    )
    thin = days.day[(days.rides < THIN_SHARE * usual) & (usual >= DARK_FROM)]
    if len(thin):
        effect = "Means per day leave such part days out."
        if thin.isin(source.whole_days()).any():
            effect = "If the data is incomplete there, means per day are too low."
        found.append((
            "Thin days",
            f"Under a fifth of the usual {noun}s{within} on {words.count(len(thin), 'day')}: "
            f"{_spans(thin)}. {effect}",
        ))  # fmt: skip
    return found


def by_station(dataset: Dataset) -> RiderSource | None:
    """The source in which dark stations are looked for."""
    wanted = {"stations", "entries"}
    return next((source for source in dated_sources(dataset) if wanted <= set(source.has)), None)


@cached
def days_without_riders(dataset: Dataset) -> pd.DataFrame:
    """station, name, day, usual, is_shut: whether it had not opened yet, or had closed.

    A station's usual boardings are its median share of like days, times that day's rides.
    """
    source = by_station(dataset)
    if not (source and source.first_day and source.last_day):
        columns = {
            "station": "str",
            "name": "str",
            "day": "datetime64[us]",
            "usual": int,
            "is_shut": bool,
        }
        return pd.DataFrame(columns=list(columns)).astype(columns)
    rows, first, last = source.rows(), source.first_day, source.last_day
    # With under four weeks of rides, there are too few Mondays to know what a Monday is like.
    pooled = dataset.calendar.condition([WORKING]) if (last - first).days < 27 else "false"
    return scan(
        dataset,
        f"""
        WITH counts AS (
            SELECT origin AS station, day, sum({rows.riders}) AS rides,
                   CASE WHEN {pooled} THEN 'working' ELSE day_type::TEXT END AS kind
            FROM {rows.sql()} GROUP BY ALL HAVING sum({rows.riders}) > 0
        ), days AS (
            SELECT day, kind, sum(rides) AS all_rides FROM counts GROUP BY ALL
        ), shares AS (
            SELECT station, kind, median(rides / all_rides) AS share
            FROM counts JOIN days USING (day, kind) GROUP BY ALL HAVING count(*) >= 3
        ), served AS (
            SELECT station, min(day) AS opened, max(day) AS closed
            FROM (FROM counts QUALIFY rides >= {STRAY_SHARE} * median(rides) OVER (PARTITION BY station))
            GROUP BY ALL
        )
        SELECT station, name, day, CAST(share * all_rides AS BIGINT) AS usual,
               (day < opened AND opened - DATE '{first}' > {CLOSED_DAYS})
               OR (day > closed AND DATE '{last}' - closed > {CLOSED_DAYS}) AS is_shut
        FROM shares JOIN days USING (kind) JOIN stations USING (station) JOIN served USING (station)
        ANTI JOIN counts USING (station, day)
        WHERE share * all_rides >= {DARK_FROM} ORDER BY station, day""",
    )


def dark_warnings(without: pd.DataFrame) -> list[Warning]:
    """From `days_without_riders`."""

    def named(rows: pd.DataFrame) -> str:
        worst = rows.groupby("station").usual.sum().sort_values(ascending=False, kind="stable")
        own = (rows[rows.station == station] for station in worst.index[:4])
        shown = [f"{days['name'].iloc[0]} ({_spans(days.day, 2)})" for days in own]
        return words.listing([*shown, *worst.index[4:]], 4)

    found = []
    if len(dark := without[~without.is_shut]):
        found.append((
            "Dark stations",
            f"No boardings on days that should have had {DARK_FROM} or more, at {named(dark)}. "
            f"About {words.count(dark.usual.sum(), 'ride')} may be missing.",
        ))  # fmt: skip
    if len(shut := without[without.is_shut]):
        found.append((
            "Stations that opened or closed",
            f"No boardings for over {CLOSED_DAYS} days at the start or the end of the period, at "
            f"{named(shut)}. A station that got a new id looks the same: merge the two.",
        ))  # fmt: skip
    return found


def card_warnings(dataset: Dataset) -> list[Warning]:
    cards = rides = most = 0
    for shard in dataset.shards:
        with dataset.connect(shard) as con:
            ((count, total, top),) = con.execute(f"""
                SELECT count(DISTINCT card), coalesce(sum(n), 0), coalesce(max(n), 0)
                FROM (SELECT card, count(*) AS n FROM rides WHERE card IS NOT NULL
                      GROUP BY card, day HAVING n > {BUSY_CARD_RIDES})""").fetchall()
        cards, rides, most = cards + count, rides + total, max(most, top)
    if not cards:
        return []
    return [(
        "Impossibly busy cards",
        f"{words.count(cards, 'card')} made over {BUSY_CARD_RIDES} rides in a day (up to {most:,}), "
        f"{rides:,} in all. Such cards are often staff, tests, or one id for all cash fares.",
    )]  # fmt: skip


def station_warnings(stations: pd.DataFrame, unlisted: pd.DataFrame) -> list[Warning]:
    found = []
    if len(unlisted):
        riders = unlisted.rides.sum()
        used = words.count(riders, "boarding or exit", "boardings and exits")
        found.append((
            "Stations not in the list",
            f"The station list lacks {words.count(len(unlisted), 'station')}"
            f"{f', with {used}' if riders else ''}: {words.listing(stations['name'][unlisted.station])}.",
        ))  # fmt: skip
    if len(far := stations[stations.off_map]):
        found.append((
            "Coordinates far away",
            f"Left off the maps, being hundreds of kilometres from the rest: "
            f"{words.listing(far['name'])}. Their rides still count.",
        ))  # fmt: skip
    return found


def _spans(days: pd.Series, most: int = 5) -> str:
    runs = days.groupby((days.diff().dt.days != 1).cumsum().to_numpy()).agg(["min", "max"])
    return words.listing((words.period(*run) for run in runs.itertuples(index=False)), most)
