"""What a source is about: its period, and what tells it from a file with the same bytes."""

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
    if source.kind not in RIDERSHIP:
        return source
    table = BUILT_FROM[source.kind][0]
    rows = sql.parquet(folder / f"{table}.parquet")
    if table == "rows":
        labels = f"SELECT DISTINCT line FROM {sql.parquet(folder / 'places.parquet')}"
    else:
        labels = f"SELECT DISTINCT {LABELS[table]} FROM {rows}"
    with sql.reader({}) as con:
        first, last = sql.row(con, f"SELECT {PERIOD[table]} FROM {rows}")
        about = sql.literal(f"{first} {last} {source.options.get('line', '')}")
        (subject,) = sql.row(
            con, f"SELECT md5(concat({about}, list(l ORDER BY l)::TEXT)) FROM ({labels}) l"
        )
    return source.model_copy(update={"first_day": first, "last_day": last, "subject": subject})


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
