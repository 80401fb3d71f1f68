"""Tracks, and the small files that may go with them: labels, walls and gates."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from ridelens.data import sql, words
from ridelens.data.errors import InputError
from ridelens.data.reading import values
from ridelens.data.reading.declarations import Kind, Plan, Proposal, Reading
from ridelens.data.reading.proposal import propose
from ridelens.data.reading.roles import Role
from ridelens.data.reading.table import Table
from ridelens.data.reading.vocabulary import fold
from ridelens.data.tracks import columns, gates
from ridelens.data.tracks.reading import read_tracks, track_id
from ridelens.data.tracks.units import TrackOptions
from ridelens.data.zones.shapes import any_shape, without_shape

ABNORMAL = ("1", "true", "yes", "y", "abnormal", "stay", "pacing", "lapping", "inefficiency")
NORMAL = ("0", "false", "no", "n", "normal")


def _are_tracks(table: Table) -> bool:
    return columns.are_plainly_tracks(propose(table, TRACKS))


def _are_labels(table: Table) -> bool:
    proposal = propose(table, LABELS)
    if len(proposal.columns) < 2:
        return False
    (verdicts,) = proposal.of("abnormal")
    seen = verdicts.values.map(fold).str.replace(r"[.,]0+$", "", regex=True)
    return "abnormal" in verdicts.words or (
        len(table.header) <= 3 and bool(seen.isin(ABNORMAL + NORMAL).all())
    )


def _refine_labels(table: Table, proposal: Proposal) -> None:
    named = {table.find("label"), table.find("class")}
    proposal.choose("abnormal", [column for column in proposal.free() if column.name in named][:1])


def read_labels(plan: Plan, folder: Path) -> Reading:
    """Write labels.parquet: track, abnormal. A row whose label is empty says nothing."""
    table, roles = plan.table, plan.columns
    with sql.connect(folder.parent) as con:
        con.execute(f"""
            CREATE TABLE said AS
            SELECT row, {track_id(con, table, roles["track"])} AS track,
                   lower({values.identifier(table, roles["abnormal"])}) AS word,
                   {sql.one_of("word", ABNORMAL)} AS abnormal
            FROM {table.source}
            WHERE word IS NOT NULL AND track IS NOT NULL AND NOT {values.is_caption(table)}""")
        known = sql.one_of("word", ABNORMAL + NORMAL)
        if bad := sql.row(con, f"SELECT row, word FROM said WHERE NOT {known} ORDER BY row"):
            raise InputError(
                f"{table.name}, row {bad[0]:,}: “{bad[1]}” is not a label. Write 1 or abnormal, "
                "and 0 or normal."
            )
        torn = "SELECT max(row), track FROM said GROUP BY track HAVING count(DISTINCT abnormal) > 1"
        if bad := sql.row(con, f"{torn} ORDER BY 1"):
            raise InputError(
                f"{table.name}, row {bad[0]:,}: track {bad[1]} is labelled both normal and abnormal."
            )
        count = sql.write_parquet(
            con, "SELECT DISTINCT track, abnormal FROM said", folder / "labels.parquet"
        )
        (abnormal,) = sql.row(con, "SELECT count(DISTINCT track) FROM said WHERE abnormal")
    if not count:
        raise InputError(f"{table.name}: no row has a label in {roles['abnormal']}.")
    account = f"Labels for {words.count(count, 'track')}: {abnormal:,} abnormal, {count - abnormal:,} normal."
    return Reading(table.rows, account=account)


def _wall(text: Any) -> Any:
    """A wall is a line. Of a polygon, a kiosk or the hall itself, it is the outline."""
    import shapely

    shape = shapely.from_geojson(text, on_invalid="ignore") if isinstance(text, str) else None
    if shape is None or shape.is_empty or not re.search("Line|Polygon", shape.geom_type):
        return None
    return shapely.force_2d(shape.boundary if "Polygon" in shape.geom_type else shape)


def _are_walls(table: Table) -> bool:
    """Lines that are too long to be degrees on the globe, or any shapes in a file named so."""
    texts = table.sample[column].dropna() if (column := table.find("geometry")) else ()
    if (wall := _wall(text := next(iter(texts), ""))) is None:
        return False
    if gates.WALL_FILE.search(table.name):
        return True
    return "LineString" in text and wall.length > 1.5 and not gates.GATE_FILE.search(table.name)


def read_walls(plan: Plan, folder: Path) -> Reading:
    """Write walls.parquet: geometry (lines as WKB, in metres)."""
    table = plan.table
    with sql.connect(folder.parent) as con:
        texts = con.sql(
            f"SELECT {any_shape(table, plan.columns['geometry'])} FROM {table.source} ORDER BY row"
        ).fetchall()
        found = {number: _wall(text) for number, (text,) in enumerate(texts, 1) if text}
        for number, wall in found.items():
            if wall is None:
                raise InputError(f"{table.name}: feature {number} is no line or polygon.")
        if not (walls := list(found.values())):
            raise InputError(f"{table.name}: no feature is a line or polygon.")
        con.register("walls", pd.DataFrame({"geometry": [wall.wkb for wall in walls]}))
        sql.write_parquet(con, "FROM walls", folder / "walls.parquet")
    length = words.count(sum(wall.length for wall in walls), "metre")
    return Reading(
        table.rows,
        notes=without_shape(table.rows - len(walls)),
        account=f"{words.count(len(walls), 'wall')}, {length} in all.",
    )


TRACKS = Kind(
    "tracks",
    "Walking tracks: a row for each position of a person",
    columns.ROLES,
    (("track",), ("time",), ("x",), ("y",)),
    read_tracks,
    writes=("points",),
    options=TrackOptions,
    recognises=_are_tracks,
    refine=columns.refine,
)
LABELS = Kind(
    "labels",
    "Labels of walks: normal or abnormal",
    {"track": columns.TRACK, "abnormal": Role("Abnormal", "abnormal")},
    (("track",), ("abnormal",)),
    read_labels,
    writes=("labels",),
    recognises=_are_labels,
    refine=_refine_labels,
)
WALLS = Kind(
    "walls",
    "Walls: GeoJSON lines or outlines on a floor plan",
    {"geometry": Role("Shape")},
    (("geometry",),),
    read_walls,
    writes=("walls",),
    recognises=_are_walls,
)
GATES = Kind(
    "gates",
    "Gates: named GeoJSON lines on a floor plan, where people are counted",
    {"geometry": Role("Shape"), "name": Role("Name", "name, id", "type")},
    (("geometry",), ("name",)),
    gates.read_gates,
    writes=("gates",),
    recognises=gates.may_be_gates,
)
KINDS = [TRACKS, LABELS, WALLS, GATES]
