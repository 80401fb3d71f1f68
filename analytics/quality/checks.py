"""Faults that no single row shows."""

import pandas as pd

from ridelens.analytics.model.ridership import scan
from ridelens.data import words
from ridelens.data.days import WORKING_DAYS
from ridelens.data.store.dataset import Dataset

THIN_SHARE = 0.2
"""A day with less than this share of the usual rides for its type is probably incomplete."""
STRAY_GAP_DAYS = 60
DARK_FROM = 20
"""A station is dark on a day with no boardings when it would usually have at least this many."""
BUSY_CARD_RIDES = 40

Warning = tuple[str, str]


def day_warnings(dataset: Dataset) -> list[Warning]:
    days = dataset.select(
        "SELECT day, day_type, count(*) AS rides FROM rides GROUP BY ALL ORDER BY 1"
    )
    found = []
    spell = (days.day.diff().dt.days > STRAY_GAP_DAYS).cumsum()
    stray = days.rides.groupby(spell).transform("sum") < 0.01 * days.rides.sum()
    if stray.any():
        rides = words.count(days.rides[stray].sum(), "ride")
        text = f"{rides} lie far from all others in time: {_spans(days.day[stray])}."
        found.append(("Stray dates", f"{text} A clock may have been wrong."))
        days = days[~stray]

    missing = pd.date_range(days.day.min(), days.day.max()).difference(days.day).to_series()
    if len(missing):
        text = f"No rides on {words.count(len(missing), 'day')}: {_spans(missing)}."
        found.append(("Missing days", f"{text} Means per day leave such days out."))
    usual = days.groupby("day_type").rides.transform("median")
    thin = days[(days.rides < THIN_SHARE * usual) & (usual >= DARK_FROM)]
    if len(thin):
        found.append((
            "Thin days",
            f"Under a fifth of the usual rides on {words.count(len(thin), 'day')}: "
            f"{_spans(thin.day)}. If the data is incomplete there, means per day are too low.",
        ))  # fmt: skip
    return found


def dark_stations(dataset: Dataset) -> pd.DataFrame:
    """A station's usual boardings are its median share of like days, times that day's rides."""
    working = ", ".join(f"'{day}'" for day in WORKING_DAYS)
    first, last = dataset.facts.first_day, dataset.facts.last_day
    # With under four weeks of rides, there are too few Mondays to know what a Monday is like.
    pooled = f"day_type IN ({working})" if first and last and (last - first).days < 27 else "false"
    return scan(
        dataset,
        f"""
        WITH counts AS (
            SELECT origin AS station, day, count(*) AS rides,
                   CASE WHEN {pooled} THEN 'working' ELSE day_type::TEXT END AS kind
            FROM rides GROUP BY ALL
        ), days AS (
            SELECT day, kind, sum(rides) AS all_rides FROM counts GROUP BY ALL
        ), shares AS (
            SELECT station, kind, median(rides / all_rides) AS share
            FROM counts JOIN days USING (day, kind) GROUP BY ALL HAVING count(*) >= 3
        )
        SELECT station, name, day, CAST(share * all_rides AS BIGINT) AS usual
        FROM shares JOIN days USING (kind) JOIN stations USING (station)
        ANTI JOIN counts USING (station, day)
        WHERE share * all_rides >= {DARK_FROM} ORDER BY station, day""",
    )


def dark_warnings(dark: pd.DataFrame) -> list[Warning]:
    if dark.empty:
        return []
    worst = dark.groupby("station").usual.sum().sort_values(ascending=False, kind="stable").index
    rows = dark.set_index("station")
    named = [f"{rows.name[[s]].iloc[0]} ({_spans(rows.day[[s]], 2)})" for s in worst]
    return [(
        "Dark stations",
        f"No boardings on days that should have had {DARK_FROM} or more, at "
        f"{words.listing(named, 4)}. About {words.count(dark.usual.sum(), 'ride')} may be missing.",
    )]  # fmt: skip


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
        found.append((
            "Stations not in the list",
            f"The station list lacks {words.count(len(unlisted), 'station')}, with "
            f"{words.count(unlisted.rides.sum(), 'boarding or exit', 'boardings and exits')}: "
            f"{words.listing(unlisted.station)}.",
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
