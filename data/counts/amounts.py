"""Which columns hold riders, and what each heading says of them."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import cast

from ridelens.data import words
from ridelens.data.counts import wide
from ridelens.data.counts.options import CountOptions
from ridelens.data.errors import InputError, Question
from ridelens.data.reading import periods, titles
from ridelens.data.reading.declarations import Plan, Proposal
from ridelens.data.reading.periods import When
from ridelens.data.reading.survey import Column, survey
from ridelens.data.reading.table import Table
from ridelens.data.reading.vocabulary import fold, meanings, senses, side, spaced, words_of
from ridelens.data.settings import as_text

ROLES = ("entries", "exits", "count", "riders")
MODES = r"(?i)bus|rail|metro|tram|subway|ferry|train|[lm]rt|brt"
SCALES = {
    r"thousands|in thousand|['(]000s?\b|\b000s\b|en miles|milliers|tausend|千人|천명": 1e3,
    r"[万萬]人": 1e4,
    r"millions?\b|millones|millionen|\bmio\b|\(m\)|\bmill\b": 1e6,
}


@dataclass(frozen=True)
class Amount:
    """A column of riders."""

    column: str
    direction: str | None = None
    when: When = field(default_factory=When)
    labels: dict[str, str] = field(default_factory=dict)
    """The station, destination, line or fare type that its heading names."""
    is_mean: bool = False


def propose(proposal: Proposal, count: str) -> None:
    """Give the roles `entries` and `exits` where names tell them apart, or else the role `count`.
    If several columns fit equally well, the reader asks which to add up."""
    if proposal.spread or (count in proposal.columns):
        return
    free = [column for column in proposal.free() if column.may_be_riders]
    if not free and "time" not in proposal.found:
        # Beside dates alone, a column called `trip` or `passenger` counts them, if no other does.
        nouns = {"record", "trip", "user"}
        free = [c for c in proposal.free("number") if c.words <= nouns and not c.is_row_number]
    named = [column for column in free if column.names_riders]
    wanted = {count: named or [c for c in free if c.words & {"total", "mean"}] or free}
    sided = [c for c in free if side(c.name) and (c.names_riders or not named)]
    if count == "count" and (sided or {"entries", "exits"} & proposal.found):
        wanted = {role: [c for c in sided if side(c.name) == role] for role in ("entries", "exits")}
    # Of a total and a mean, the total is taken where it has a period of its own.
    has_days = any(c.looks in ("date", "instant") for c in proposal.of("date", "time"))
    has_months = (
        bool(proposal.found & {"date", "month", "year"}) and "day_type" not in proposal.found
    )
    is_dated = has_days or has_months
    wanted = {
        role: found for role, found in wanted.items() if role not in proposal.found | proposal.given
    }
    best = {role: _best(found, free, is_dated) for role, found in wanted.items()}
    for column in best.get(count, [])[:1]:
        # `Adult riders` beside `Pupils` and `Seniors` may be only a part.
        others = [
            c
            for c in free
            if not c.names_riders and c.distinct > 2 and c.words <= {"?", "ticket", "birth", "card"}
        ]
        others = [c for c in others if (c.numbers % 1 == 0).all()]
        if (
            "?" in column.words
            and "total" not in column.words
            and len(others) > 1
            and column not in others
            and not wide.is_sum_of(column, others)
        ):
            best[count] = [c for c in free if c in best[count] or c in others]
    if any(len(found) > 1 for found in best.values()):
        proposal.several = {role: [c.name for c in found] for role, found in best.items() if found}
    else:
        for role, found in best.items():
            proposal.choose(role, found)


def _best(columns: list[Column], free: list[Column], is_dated: bool) -> list[Column]:
    """The sum of the others, or else those whose names say least beyond that they count riders."""
    for column in columns:
        if wide.is_sum_of(column, [other for other in columns if other is not column]):
            return [column]

    def rank(column: Column) -> tuple[object, ...]:
        extra = [s for s in senses(column.name) if not s & {*wide.ABOUT_RIDERS, "station", "id"}]
        per_trip = any("trip" in sense for sense in extra)
        return per_trip, len(extra), ("mean" in column.words) == is_dated

    top = min(map(rank, columns), default=None)
    best = [column for column in columns if rank(column) == top]
    if len(best) > 1 and (sums := [c for c in free if c not in best and wide.is_sum_of(c, best)]):
        return sums[:1]
    alike = all(
        c.name in doors(best[0].name, [c.name for c in best]) or c.cells.equals(best[0].cells)
        for c in best
    )
    return best[:1] if alike else best


def doors(column: str, header: list[str] | tuple[str, ...]) -> list[str]:
    """The column, and those named like it but for one digit, as `boarding_1` and `boarding_2`."""
    if not side(column) or len(re.findall(r"\d", column)) != 1:
        return [column]
    return [name for name in header if re.sub(r"\d", "0", name) == re.sub(r"\d", "0", column)]


def of(plan: Plan) -> list[Amount]:
    table, columns, options = plan.table, plan.columns, cast(CountOptions, plan.options)
    if options.count_columns:
        for lacking in (name for name in options.count_columns if not table.find(name)):
            raise InputError(f"{table.name} has no column {lacking}.")
        chosen = [str(table.find(name)) for name in options.count_columns]
        timed = {name: periods.read(name)[0] for name in chosen}
        timed = {name: when for name, when in timed.items() if when.year} | wide.by_time(table)
        if (
            columns.keys() & {"station", "line", "origin"}
            or len(chosen) == 1
            or set(chosen) <= timed.keys()
        ):
            return [Amount(name, side(name), timed.get(name, When())) for name in chosen]
        return _by_place(chosen, options)
    if roles := [role for role in ROLES if role in columns]:
        return [
            Amount(name, role if role in ROLES[:2] else None)
            for role in roles
            for name in doors(columns[role], table.header)
        ]
    spread = list(plan.proposal.spread)
    if several := [name for names in plan.proposal.several.values() for name in names]:
        raise _which_columns(table, several)
    if plan.kind == "flows" and (matrix := wide.matrix(table)):
        return [Amount(name, labels={"destination": name}) for name in matrix.columns]
    _check_total(table, spread)
    _check_fellows(table, spread)
    _check_blocks(table, spread)
    if set(spread) <= (by_time := wide.by_time(table)).keys():
        return [Amount(name, side(name), by_time[name]) for name in spread]
    _check_places(plan, spread)
    return _by_place(spread, options)


def _check_places(plan: Plan, spread: list[str]) -> None:
    """Columns are taken for stations only if they are all of a kind. A report that has a column for
    each of its figures has others beside them: sums of some, distances, waits."""
    parts = [survey(plan.table)[name] for name in spread]
    others = [c for c in plan.proposal.free("number") if not wide.is_beside_places(c, parts)]
    if all(column.names_riders for column in parts):
        others = [column for column in others if column.names_riders]
    elif not cast(CountOptions, plan.options).headings:
        others += [c for c in parts if c.words & {"ticket", "card", "sum", "mean"}]
    if others:
        singly = [c.name for c in (*parts, *others) if c.names_riders or "sum" in c.words]
        choices = {as_text([name]): name for name in singly}
        choices[as_text(spread)] = f"All of {words.listing(spread, 4)}"
        listed = words.listing(dict.fromkeys(c.name for c in (*others[:2], *parts)), 5)
        text = f"{plan.table.name} has numbers of several kinds, in {listed}. Which are the riders?"
        raise Question(text, "count_columns", choices)


def _check_total(table: Table, spread: list[str]) -> None:
    """Where a wide table has its own total, the columns that are read must come to it."""
    columns = survey(table)
    totals = [c for c in columns.values() if c.name not in spread and wide.is_total(c.name)]
    totals = [c for c in totals if c.may_be_riders and not periods.read(c.name)[0].known]
    parts = [columns[name] for name in spread]
    is_sum = not any(
        "mean" in c.words or side(c.name) or periods.read(c.name)[0].day_type for c in parts
    )
    if is_sum and len(totals) == 1 and not wide.is_sum_of(totals[0], parts, 0.02):
        listed = words.listing(spread, 4)
        raise Question(
            f"In {table.name}, the columns {listed} do not add up to {totals[0].name}. Which are the riders?",
            "count_columns",
            {as_text(spread): listed, as_text([totals[0].name]): totals[0].name},
        )


def _check_blocks(table: Table, spread: list[str]) -> None:
    """A sheet may have several blocks of columns for the same years, each of another figure."""
    blocks = defaultdict(list)
    for column in survey(table).values():
        when, rest = periods.read(column.name)
        if when.year and column.names_riders and column.looks == "number":
            blocks[wide.other_words(rest), "mean" in column.words].append(column.name)
    alike = {said: names for said, names in blocks.items() if len(names) >= len(spread) > 1}
    if len(alike) > 1 and not any(
        names == spread for (other, _), names in alike.items() if not other
    ):
        choices = {as_text(names): words.listing(names, 2) for names in alike.values()}
        text = (
            f"{table.name} has several blocks of columns for the same years. Which are the riders?"
        )
        raise Question(text, "count_columns", choices)


def _check_fellows(table: Table, spread: list[str]) -> None:
    """Beside columns of entries for some times, a like column of entries may be of another."""
    columns, timed = survey(table), wide.by_time(table)
    sizes = [columns[name].total for name in spread if name in timed and side(name)]
    for column in columns.values() if sizes else ():
        is_alike = (
            column.may_be_riders
            and side(column.name)
            and min(sizes) / 2 < column.total < 1.5 * max(sizes)
        )
        is_known = column.name in spread or periods.read(column.name)[0].known
        if (
            is_alike
            and not is_known
            and wide.other_words(column.name)
            and "mean" not in column.words
        ):
            raise Question(
                f"{table.name}: the heading {column.name} names no time that is known. Rename it, "
                "or shall the file be read without that column?",
                "count_columns",
                {as_text(spread): "Read it without"},
            )


def _by_place(names: list[str], options: CountOptions) -> list[Amount]:
    """A heading has a direction only if there is one for each way, as in `Quay in`, `Quay out`."""
    bare = {
        name: " ".join(w for w in re.split(r"[\s_]+", name) if not side(w)).strip(" -:")
        for name in names
    }
    sides = defaultdict(set)
    for name in names:
        sides[bare[name]].add(side(name))
    paired = 2 * sum(len(found - {None}) == 2 for found in sides.values()) > len(sides)
    lines = [name for name in names if "line" in meanings(name) or re.search(MODES, name)]
    guess = "lines" if 2 * len(lines) >= len(names) else "stations"
    role = {"stations": "station", "lines": "line", "fare_types": "rider_type"}[
        options.headings or guess
    ]
    return [
        Amount(name, side(name) if paired else None, labels={role: bare[name] if paired else name})
        for name in names
    ]


def _which_columns(table: Table, names: list[str]) -> Question:
    groups = defaultdict(list)
    for name in names:
        groups[tuple(word for word in words_of(name) if not side(word))].append(name)
    choices = {as_text(own): words.listing(own) for own in groups.values()}
    choices[as_text(names)] = "All of them, added up"
    text = f"{table.name} has numbers in {words.listing(names, 8)}. Which are the riders?"
    return Question(text, "count_columns", choices)


def scale(table: Table, amounts: list[Amount]) -> float:
    """What a 1 stands for: a heading or a title may say that the numbers are thousands."""
    for text in (amounts[0].column, *table.header[:1], *titles.texts(table)):
        for pattern, size in SCALES.items():
            if re.search(pattern, spaced(text)):
                return size
    return 1


def trips_column(plan: Plan, amounts: list[Amount]) -> str | None:
    """The column of vehicle trips that the numbers are multiplied by, if they are means of one."""
    trips = [
        column.name
        for column in plan.proposal.free("number")
        if "trips" in words_of(column.name) and column.words <= {"riders", "id", "total"}
    ]
    said = [meanings(a.column) | set(words_of(a.column)) for a in amounts if not a.when.known]
    are_means = said and all(
        "mean" in each and not each & {"sum", "daily", "date"} for each in said
    )
    per_trip = cast(CountOptions, plan.options).per_trip
    if trips and are_means and per_trip is None:
        raise Question(
            f"{plan.table.name}: is {amounts[0].column} the mean of one vehicle trip?",
            "per_trip",
            {"true": f"Yes: multiply it by {trips[0]}", "false": "No: it is of all those trips"},
        )
    if per_trip and not trips:
        raise InputError(f"{plan.table.name} has no column with the number of trips.")
    return trips[0] if per_trip else None


def file_direction(plan: Plan, amounts: list[Amount]) -> tuple[str, list[str]]:
    """What a table counts when no column says so: its sheet, its name or its title may."""
    table, options = plan.table, cast(CountOptions, plan.options)
    if options.counted:
        return options.counted, []
    for text in [amounts[0].column, *titles.texts(table)]:
        is_heading = text == amounts[0].column
        if is_heading and amounts[0].labels:
            continue
        parts = re.findall(r"[^\W\d_]+", fold(text))
        plain = {side(w) for w in parts if len(w) > 3 or not w.isascii() or len(parts) == 1} - {
            None
        }
        is_both = "both" in meanings(text) or (is_heading and {"entry", "exit"} <= meanings(text))
        if len(plain) == 1 and not is_both:
            return str(*plain), [f"Taken as {str(*plain)}, going by its name or title."]
        if plain or is_both or {"out", "off"} & set(parts):
            raise Question(
                f"{table.name}: no column says whether these are entries or exits. Which are they?",
                "counted",
                {
                    "entries": "Entries",
                    "exits": "Exits",
                    "both": "Both together, so half are entries",
                },
            )
    return "entries", []


def rows_are_origins(plan: Plan) -> bool:
    """Which way a matrix runs. What stands in or above its corner names the rows first."""
    table, options, labels = plan.table, cast(CountOptions, plan.options), plan.columns["origin"]
    if options.matrix_rows:
        return options.matrix_rows == "origins"
    at = table.header.index(labels)
    above = [row[at] for row in reversed(table.preamble[-3:-1]) if len(row) > at]
    for text in (labels, *above):
        said = [sense & {"start", "end"} for sense in senses(text)]
        if len(said) <= 6 and any(said):
            return "start" in next(filter(None, said))
    row = survey(table)[labels].values.iloc[0]
    column = next(name for name in plan.proposal.spread if name != row)
    raise Question(
        f"{table.name} is a matrix that does not say which way it runs. Who is counted in the row "
        f"{row}, under {column}?",
        "matrix_rows",
        {
            "origins": f"Riders from {row} to {column}",
            "destinations": f"Riders from {column} to {row}",
        },
    )
