"""What a source is about: its period, and what tells it from a file with the same bytes."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from ridelens.data import sql
from ridelens.data.store.manifest import BUILT_FROM, RIDERSHIP, Source

WHEN = "min(coalesce(time::DATE, first_day)), max(coalesce(time::DATE, last_day))"
PERIOD = {
    "rows": "min(start)::DATE, max(start)::DATE",
    "counts": WHEN,
    "flows": WHEN,
    "visits": "min(coalesce(day, time::DATE)), max(coalesce(day, time::DATE))",
}
LABELS = {"counts": "direction, line, day_type", "flows": "line, day_type", "visits": "line"}
"""What a file's name may say of its rows, beside their date."""


def described(source: Source, folder: Path) -> Source:
    """The source that has just been read into `folder`, with its period and its subject."""
    return all_described([source], [folder])[0]


def all_described(sources: Sequence[Source], folders: Sequence[Path]) -> list[Source]:
    """`described`, for sources of one kind."""
    if sources[0].kind not in RIDERSHIP:
        return list(sources)
    table = BUILT_FROM[sources[0].kind][0]

    def files(name: str) -> str:
        return sql.parquet(*(folder / f"{name}.parquet" for folder in folders))

    labelled, columns = ("places", "line") if table == "rows" else (table, LABELS[table])
    label = ", ".join(f"{column} := {column}" for column in columns.split(", "))
    with sql.reader({}) as con:
        days = {number: (own.first_day, own.last_day) for number, own in enumerate(sources)}
        if not all(source.first_day for source in sources):
            periods = con.sql(f"SELECT file_index, {PERIOD[table]} FROM {files(table)} GROUP BY 1")
            days = {number: (first, last) for number, first, last in periods.fetchall()}
        labels = dict(
            con.sql(f"""
                SELECT number, list(l ORDER BY l)::TEXT
                FROM (SELECT DISTINCT file_index AS number, struct_pack({label}) AS l
                      FROM {files(labelled)}) GROUP BY 1""").fetchall()
        )
    found = []
    for number, source in enumerate(sources):
        first, last = days.get(number, (None, None))
        about = f"{first} {last} {source.options.get('line', '')}{labels.get(number, '')}"
        subject = hashlib.md5(about.encode(), usedforsecurity=False).hexdigest()
        found.append(
            source.model_copy(update={"first_day": first, "last_day": last, "subject": subject})
        )
    return found


def namesake(source: Source, in_force: Sequence[Source]) -> Source | None:
    """The latest source that has this one's name and some of its days, and that would stay in
    force beside it. Files of ridership that give no dates are taken to share them."""

    def shares_days(old: Source) -> bool:
        if source.first_day and source.last_day and old.first_day and old.last_day:
            return source.first_day <= old.last_day and old.first_day <= source.last_day
        return source.first_day == old.first_day

    alike = (
        old
        for old in reversed(in_force)
        if {old.kind, source.kind} <= set(RIDERSHIP)
        and old.name.casefold() == source.name.casefold()
        and not source.reads_again(old)
        and shares_days(old)
    )
    return next(alike, None)
