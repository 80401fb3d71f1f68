"""Bring a dataset of format 1 to the present format.

The old folders are only read. The new ones land with the new manifest, like any other change.
"""

from pathlib import Path

from ridelens.data import sql
from ridelens.data.building.build import build
from ridelens.data.progress import silent
from ridelens.data.store import soundness, subjects
from ridelens.data.store.columns import typed_columns
from ridelens.data.store.manifest import (
    BUILT_FROM,
    FORMAT,
    RIDERSHIP,
    Manifest,
    Source,
    new_id,
    ride_sources,
)
from ridelens.data.writing import write_many


def migrated(folder: Path, old: Manifest, scratch: Path) -> tuple[Manifest, dict[str, Path]]:
    """The new manifest of the dataset in `folder`, and the new folders by their place in it.

    A damaged source stays as it is. If the build needs it, the old build stays too, so that a
    query names the file to load again, and an undo or a repair goes on without it.
    """
    every = [source for load in old.loads for source in load.sources]
    by_weight = sorted(old.sources, key=lambda source: source.kind in RIDERSHIP)
    zones = [source.options["timezone"] for source in by_weight if source.options.get("timezone")]
    rules = old.rules.changed(timezone=zones[-1]) if zones else old.rules

    becomes, folders = {}, {}
    for source in every:
        new = _in_zone(source, rules.timezone).model_copy(update={"read_in_format": 1})
        stored = folder / "sources" / source.id
        if source.kind in BUILT_FROM and _is_sound(source, stored):
            new = new.model_copy(update={"id": new_id()})
            folders[new.id] = scratch / new.id
            _convert(source, stored, folders[new.id])
            new = subjects.described(new, folders[new.id])
        becomes[source.id] = new
    loads = tuple(
        load.model_copy(update={"sources": tuple(becomes[source.id] for source in load.sources)})
        for load in old.loads
    )
    places = {f"sources/{source_id}": path for source_id, path in folders.items()}
    built, sources = old.build, ride_sources(loads)
    if all(source.id in folders for source in sources):
        built = build(sources, folders, rules, scratch / "build", silent)
        places[f"builds/{built.id}"] = scratch / "build"
    changes = {"format": FORMAT, "version": new_id(), "rules": rules, "loads": loads}
    return old.model_copy(update=changes | {"build": built}), places


def _in_zone(source: Source, zone: str) -> Source:
    """A source that names another zone than the rule would be moved to the rule's, so it forgets
    its own. So do counts, which do not show whether their times were in UTC."""
    if source.options.get("timezone") == zone and source.kind != "counts":
        return source
    options = {key: value for key, value in source.options.items() if key != "timezone"}
    return source.model_copy(update={"options": options})


def _tables(source: Source) -> tuple[str, ...]:
    """Those that format 1 has."""
    return ("counts",) if source.kind == "counts" else BUILT_FROM[source.kind]


def _is_sound(source: Source, stored: Path) -> bool:
    files = (stored / f"{table}.parquet" for table in _tables(source))
    return soundness.are_sound(files, thorough=True)


def _convert(source: Source, stored: Path, out: Path) -> None:
    """Each table gains the columns that it lacks. Counts were all by the hour, and had no places."""
    out.mkdir()
    with sql.connect(out.parent) as con:
        for table in _tables(source):
            path = stored / f"{table}.parquet"
            rows = f"SELECT {typed_columns(con, table, sql.parquet(path))} FROM {sql.parquet(path)}"
            if table == "counts":
                rows = f"SELECT * REPLACE (60 AS minutes, false AS is_mean) FROM ({rows})"
                _write_places(con, path, out / "places.parquet")
            write = write_many if table == "rows" else sql.write_parquet
            write(con, rows, out / path.name)


def _write_places(con: sql.Connection, counts: Path, path: Path) -> None:
    sql.write_parquet(
        con,
        f"""SELECT station, min(name) AS name, NULL::DOUBLE AS lat, NULL::DOUBLE AS lon,
                   false AS is_point, NULL::TEXT AS line, NULL::DOUBLE AS position,
                   coalesce(sum(number) FILTER (direction = 'entries'), 0)::BIGINT AS boardings
            FROM {sql.parquet(counts)} GROUP BY station""",
        path,
    )
