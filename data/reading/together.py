"""Many small tables of rides or taps, read in one go where they are written alike.

Reading a table takes a dozen queries, whatever its size. So a year of daily files is read as a few
large tables, and each file still gets its own rows, places and account.
"""

import re
from collections.abc import Hashable, Sequence
from dataclasses import replace
from pathlib import Path

from ridelens.data import workers
from ridelens.data.errors import InputError
from ridelens.data.reading import one_table, positions, titles, travel
from ridelens.data.reading.declarations import Plan, Reading
from ridelens.data.reading.table import Table

MOST_ROWS = 1_000_000
MOST_FILES = 250
TIMES = ("start", "time", "end", "date", "end_date")


def form(plan: Plan, table: Table) -> Hashable | None:
    """Equal for tables that hold the plan's columns in one way, to judge by their first cells.
    None if the table may need a reading of its own, as for a time of day that is a bare number."""
    columns = plan.proposal.columns
    if plan.declaration.read is not travel.read_travel or table.header != plan.table.header:
        return None
    first = {role: table.first_cells[table.header.index(name)] for role, name in columns.items()}
    clocks = [first[role] for role in ("start", "time", "end") if first.get(role)]
    if not all(re.search(r":|^\d{10}", clock) for clock in clocks):
        return None
    if "riders" in columns and not table.is_plain(columns["riders"]):
        return None
    return (
        table.header,
        table.stamped,
        table.cut,
        table.day_zero,
        tuple(map(bool, table.first_cells)),
        *(_spelling(first[role]) for role in TIMES if role in first),
        *(_degrees(cell) for role, cell in first.items() if role.endswith(("lat", "lon", "point"))),
    )


def _spelling(time: str) -> str:
    """A number keeps its size, and a time its offset from UTC."""
    if digits := re.fullmatch(r"(\d+)(?:[.,]\d+)?", time):
        return f"{len(digits[1])} digits"
    offset = re.search(r":.*([+-][\d:]+)$", time)
    return re.sub(r"\w+", "0", time) + (offset[1] if offset else "Z" * time.endswith("Z"))


def _degrees(cell: str) -> str:
    return re.sub(r"(?<=\d)[.,]\d+", "", cell)


def batches(plans: Sequence[Plan]) -> list[list[Plan]]:
    """Each plan once, with those that may be read together with it."""
    alike: dict[Hashable, list[Plan]] = {}
    for number, plan in enumerate(plans):
        written = form(plan, plan.table) if len(plans) > 1 else None
        if written is None or _may_have_positions(plan):
            alike[number] = [plan]
        else:
            how = plan.kind, plan.options, plan.order_hint, *sorted(plan.proposal.columns.items())
            alike.setdefault((written, how), []).append(plan)

    def size(plan: Plan) -> float:
        return max(plan.table.rows, MOST_ROWS / MOST_FILES)

    return [batch for group in alike.values() for batch in workers.batches(group, size, MOST_ROWS)]


def _may_have_positions(plan: Plan) -> bool:
    """Stops that are numbered along a line may take the line's name from their file's."""
    table, columns = plan.table, plan.proposal.columns
    if plan.options.positions is not None:
        return plan.options.positions
    stops = columns.get("origin") or columns.get("station")
    first = table.first_cells[table.header.index(stops)] if stops else ""
    try:
        return bool(re.fullmatch(r"[\d.,]{1,5}", first)) and positions.are_positions(table, columns)
    except InputError:
        return True


def read(plans: Sequence[Plan], folders: Sequence[Path]) -> list[Reading] | None:
    """Of one batch. None if its tables must be read one by one: to say which of them is at fault or
    in question, or because a file's name has something to say of its dates."""
    tables = [plan.table for plan in plans]
    joined = replace(
        tables[0],
        name="",
        preamble=tables[0].preamble[-1:] if one_table.header_row(tables[0]) else (),
        parts=tuple(table.path for table in tables),
        rows=sum(table.rows for table in tables),
        plain=frozenset.intersection(*(table.plain for table in tables)),
        wholly_stamped=frozenset.intersection(*(table.wholly_stamped for table in tables)),
        marked=frozenset.union(*(table.marked for table in tables)),
        overflows=any(table.overflows for table in tables),
    )
    plan = replace(plans[0], table=joined, options=plans[0].options.changed(positions=False))
    try:
        readings = travel.read_parts(plan, folders)
    except InputError:
        return None
    if any(map(_is_outside_its_month, tables, readings)):
        return None
    return [replace(found, rows=table.rows) for table, found in zip(tables, readings, strict=True)]


def _is_outside_its_month(table: Table, reading: Reading) -> bool:
    """Whether the order of day and month that the other files gave goes against its name."""
    if not (reading.date_order and reading.first_day and reading.last_day):
        return False
    named, days = titles.when(table, with_labels=False), (reading.first_day, reading.last_day)
    return bool(named.month) and all(day.month != named.month for day in days)
