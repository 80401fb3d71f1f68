"""A fixed sample of a large dataset's cards, or one of its days, from which a slider gets its answer at
once."""

import datetime as dt
import math
from dataclasses import replace

import pyarrow as pa

from ridelens.analytics.engine import cache
from ridelens.data import interest
from ridelens.data.store.dataset import Dataset, Sample

SAMPLED_RIDES = 120_000
CARDS_A_STATION = 10
"""With a card or two at each, the largest flow is mere chance, and several times too high."""
FEWEST_DAYS = 4
"""With fewer, one day is hardly quicker than all."""
MOST_RIDES_OF_A_DAY = 1_000_000
LOT = "(md5_number_lower({}) >> 32)::UINTEGER"
"""SQL for a number below 2^32 that follows from a card's id alone."""


def sampled(dataset: Dataset) -> Dataset:
    """The dataset with about `SAMPLED_RIDES` of its rides: all those of the cards with the lowest
    lots, and the same share of the rides without a card."""
    one_in = math.ceil(dataset.facts.rides / SAMPLED_RIDES)
    # Every later move needs it too, so it is finished whoever asked.
    with interest.serving(interest.ALWAYS):
        folder = cache.folder(_draw, dataset.with_documents(), one_in)
    return replace(dataset, sample=Sample(folder / "rides.parquet", one_in))


def of_day(dataset: Dataset, day: dt.date) -> Dataset:
    """The dataset with that day's rides alone, if they are few enough to need no turn in the pool."""
    if _rides_on(dataset.with_documents(), day) > MOST_RIDES_OF_A_DAY:
        return dataset
    with interest.serving(interest.ALWAYS):
        folder = cache.folder(_cut_day, dataset.with_documents(), day)
    return replace(dataset, sample=Sample(folder / "rides.parquet", 1))


@cache.cached
def _rides_on(dataset: Dataset, day: dt.date) -> float:
    return dataset.select(f"SELECT coalesce(sum(n), 0) AS n FROM daily WHERE day = DATE '{day}'").n[
        0
    ]


def _cut_day(dataset: Dataset, day: dt.date) -> dict[str, pa.Table]:
    with dataset.connect() as con:
        rides = f"SELECT * EXCLUDE (day, hour, day_type) FROM rides WHERE day = DATE '{day}'"
        return {"rides": con.sql(rides).to_arrow_table()}


@cache.cached
def cards_a_station(sample: Dataset) -> float:
    """A ride without a card counts as one."""
    return sample.select("""
        SELECT (count(DISTINCT card) + count(*) FILTER (card IS NULL))
               / (SELECT greatest(count(*), 1) FROM stations WHERE used) AS cards FROM rides""").cards[
        0
    ]


def _draw(dataset: Dataset, one_in: int) -> dict[str, pa.Table]:
    with dataset.connect() as con:
        rides = con.sql(f"""
            SELECT * EXCLUDE (day, hour, day_type) FROM rides
            WHERE card IN (FROM (SELECT DISTINCT card FROM rides)
                           WHERE {LOT.format("card")} < {2**32 // one_in})
            UNION ALL
            SELECT * EXCLUDE (day, hour, day_type) FROM rides
            WHERE card IS NULL AND hash(start, origin, destination, sequence) % {one_in} = 0""")
        return {"rides": rides.to_arrow_table()}
