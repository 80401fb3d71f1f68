"""Whether two files that share hours also share rides.

Twins are rows that are alike at the coarser precision of the two files. Busy files have many twins
by chance, so what counts is how many more there are than chance would give.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from ridelens.data import sql, words
from ridelens.data.building.overlaps import pairs
from ridelens.data.errors import Question
from ridelens.data.store.manifest import Source

Verdict = Literal["same", "twins", "different"]
"""
- same: they are two exports of the same rides, so rows that are nearly alike are one ride, mended.
- twins: they have some rides in common, and chance makes hardly any twins.
- different: their twins are chance, unless they have a card.
"""

SAMPLE_ROWS = 5000
"""A pair is judged on whole hours, until the smaller file has had this many rows."""
FEW = 5
"""Nobody is asked about fewer rides than this."""
WHOLE_RIDE = "card, finish - start, origin, destination, line, riders, action"


@dataclass(frozen=True)
class Resemblance:
    """How alike two files are, in their start times and in some other columns."""

    fewer: float = 0
    """Hour by hour, the rows of the file that has fewer: the most twins that there could be."""
    more: float = 0
    """The rows of the larger file, in the time that both cover."""
    around: float = 0
    """The same in the whole hours, which reach beyond that time where the files only touch."""
    twins: float = 0
    meetings: float = 0
    """The ways to take two alike rows, one from each file."""
    chance: float = 0
    """The meetings to expect if the files had no ride in common."""

    @property
    def share(self) -> float:
        """Each ride that is in both files adds one meeting, so this is the share of such rides."""
        return (self.meetings - self.chance) / max(self.fewer, 1)

    @property
    def is_beyond_chance(self) -> bool:
        """By three standard deviations."""
        return self.meetings - self.chance > 3 * math.sqrt(2 * self.chance) + 1

    @property
    def is_complete(self) -> bool:
        return self.twins >= 0.98 * self.more > 0

    @property
    def is_high(self) -> bool:
        return self.is_complete or (self.is_beyond_chance and self.share >= 0.8)

    def chance_is_below(self, part: float) -> bool:
        return self.chance < part * self.meetings


def verdict(whole: Resemblance, boarding: Resemblance, card: Resemblance) -> Verdict | None:
    """None if it is unclear. The resemblances are in the whole ride, in its card and origin, and in
    its card alone. The last is empty unless both files have cards, and minutes."""
    if whole.is_high:
        return "same"
    is_enough = boarding.twins >= min(FEW, boarding.around)
    if boarding.is_high and (
        card.twins or whole.is_beyond_chance or (whole.share >= 0.4 and is_enough)
    ):
        return "same"
    if whole.is_beyond_chance and whole.share >= 0.5 and whole.chance_is_below(0.25):
        return "same"
    if whole.is_beyond_chance and whole.chance_is_below(0.05):
        return "twins"
    if max(whole.twins, boarding.twins, card.twins) < FEW:
        is_telling = 2 * whole.twins >= whole.fewer and whole.chance_is_below(0.25)
        return "twins" if is_telling else "different"
    if (
        any(alike.is_high and alike.is_beyond_chance for alike in (boarding, card))
        or whole.share >= (0.1 if whole.is_beyond_chance else 0.4)
        or whole.twins >= 0.95 * whole.fewer
    ):
        return None
    return "different"


def judge(con: sql.Connection, sources: Sequence[Source], asking: Collection[str]) -> None:
    """Create `verdicts`: `pairs` with their verdict and with `by_id`, which says whether the rides
    that share an id agree otherwise. Only the sources whose ids are in `asking` are asked about."""
    _create_sample(con)
    whole = _resemblance(con, WHOLE_RIDE)
    boarding = _resemblance(con, "card, origin, line, action")
    card = _resemblance(con, "card, action", f"card NOT NULL AND unit < {pairs.HOUR}")
    by_id = _agreeing_ids(con)
    found = []
    for pair in sql.records(con, "FROM pairs ORDER BY later, earlier"):
        # A coarser file has either cut its times off, or rounded them.
        ways = (pair["pair"], 0), (pair["pair"], pair["unit"] // 2)
        way = max(ways, key=lambda way: boarding.get(way, Resemblance()).twins)
        alike = [each.get(way, Resemblance()) for each in (whole, boarding, card)]
        said = verdict(*alike)
        if said is None:
            said = "different" if way in by_id else _settle(pair, alike, sources, asking)
        found.append((*way, said, way in by_id))
    con.register("frame", pd.DataFrame(found, columns=["pair", "rounding", "verdict", "by_id"]))
    con.execute("""
        CREATE TABLE verdicts AS
        FROM (SELECT * EXCLUDE (rounding) FROM pairs) JOIN frame USING (pair)""")


def _settle(
    pair: dict[str, Any],
    alike: list[Resemblance],
    sources: Sequence[Source],
    asking: Collection[str],
) -> Verdict:
    """An unclear pair. If nobody can be asked, it is the same rides if most rows have a twin."""
    earlier, later = sources[pair["earlier"]], sources[pair["later"]]
    if answer := later.options.get("overlap"):
        return "same" if answer == "same" else "different"
    if pair["both_rider_type"] and not pair["same_types"]:
        return "different"
    fewer = alike[0].fewer
    if later.id not in asking:
        return "same" if 2 * alike[0].twins >= fewer else "different"
    first, last = (pd.Timestamp(pair[end], unit="ms").date() for end in ("first", "last"))
    share = words.percent(min(max(each.twins for each in alike), fewer), fewer)
    question = Question(
        f"{later.name} and {earlier.name} both have rides in the same hours "
        f"({words.period(first, last)}), and {share} of the smaller file's rides then look like one "
        "in the other. Are those the same rides?",
        "overlap",
        {
            "same": "The same rides, exported twice: count them once",
            "different": "Different riders, such as another operator's: count them all",
        },
    )
    question.about = later.name
    raise question


def _create_sample(con: sql.Connection) -> None:
    ways = """(FROM pairs UNION ALL SELECT * REPLACE (unit // 2 AS rounding) FROM pairs
               WHERE earlier_unit <> later_unit)"""
    hours = f"""(SELECT pair, hour FROM pair_hours
                 QUALIFY sum(fewer) OVER (PARTITION BY pair ORDER BY hash(hour)) - fewer
                         < {SAMPLE_ROWS})"""
    con.execute(f"CREATE TABLE sampled AS {pairs.sides(ways, hours)}")


def _resemblance(
    con: sql.Connection, columns: str, where: str = "true"
) -> dict[tuple[int, int], Resemblance]:
    """By pair and rounding.

    Chance is the larger of two estimates: the meetings if times and the other columns were
    independent, and those that each file has within itself, as the riders of one vehicle do.
    """

    def summed(by: str, sums: str, rows: str = "is_within") -> str:
        return f"""(SELECT pair, rounding, {sums}
                    FROM (SELECT pair, rounding, count_if(NOT is_later)::DOUBLE AS a,
                                 count_if(is_later)::DOUBLE AS b
                          FROM sampled WHERE {where} AND {rows}
                          GROUP BY pair, rounding, {by})
                    GROUP BY pair, rounding)"""

    key = f"hash({columns})"
    cells = """sum(least(a, b)) AS twins, sum(a * b) AS meetings, sum(a * (a - 1)) AS within_a,
        sum(b * (b - 1)) AS within_b"""
    keys = "sum(a * b) / sum(a) / sum(b) AS key_share, greatest(sum(a), sum(b)) AS around"
    found = con.execute(f"""
        SELECT pair, rounding, fewer, greatest(a, b), around, twins, meetings,
               greatest(same_time * key_share, (within_a * b / a + within_b * a / b) / 2)
        FROM {summed("hour", "sum(least(a, b)) AS fewer, sum(a) AS a, sum(b) AS b")}
        JOIN {summed(f"start, {key}", cells)} USING (pair, rounding)
        JOIN {summed("start", "sum(a * b) AS same_time")} USING (pair, rounding)
        JOIN {summed(key, keys, "true")} USING (pair, rounding)
        WHERE a * b > 0""").fetchall()
    return {(pair, rounding): Resemblance(*numbers) for pair, rounding, *numbers in found}


def _agreeing_ids(con: sql.Connection) -> set[tuple[int, int]]:
    """Row numbers that start again in each file do not agree."""
    return set(
        con.execute("""
            SELECT pair, rounding FROM sampled a JOIN sampled b USING (pair, rounding, ride_id, action)
            WHERE b.is_later AND NOT a.is_later GROUP BY ALL
            HAVING 2 * count(*) FILTER (a.start = b.start AND coalesce(a.card = b.card, true)
                                        AND (a.origin = b.origin OR a.destination = b.destination))
                   > count(*)""").fetchall()
    )
