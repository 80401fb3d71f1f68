"""Gates: named lines on a floor plan, across which people are counted."""

import re
import unicodedata
from pathlib import Path
from typing import Any

import pandas as pd

from ridelens.data import sql, words
from ridelens.data.errors import InputError
from ridelens.data.reading.declarations import Plan, Reading
from ridelens.data.reading.table import Table
from ridelens.data.zones.shapes import any_shape, without_shape

NARROWEST_M = 0.3
MOST_CORNERS = 4
"""Of a line that is taken for a gate unasked. A bus route has more."""
GATE_FILE = re.compile(r"(?i)(?<![a-z])gate")
WALL_FILE = re.compile(r"(?i)(?<![a-z])(wall|obstacle)")


def line(text: Any) -> Any:
    """One unbroken line, or None. QGIS saves even that as a collection of lines."""
    import shapely

    shape = shapely.from_geojson(text, on_invalid="ignore") if isinstance(text, str) else None
    if shape is None or "LineString" not in shape.geom_type:
        return None
    merged = shapely.line_merge(shapely.force_2d(shape))
    return merged if merged.geom_type == "LineString" else None


def check(name: str, gate: Any) -> None:
    import shapely

    if shapely.distance(*shapely.get_point(gate, [0, -1])) < NARROWEST_M:
        raise InputError(
            f"The ends of the gate {name} are under {NARROWEST_M} m apart. A gate is a line from one "
            "side of a passage to the other, in the metres of the tracks."
        )


def may_be_gates(table: Table) -> bool:
    """Lines in a file that is named so, or short straight ones that have names."""
    texts = table.sample[column].dropna() if (column := table.find("geometry")) else ()
    lines = list(map(line, texts))
    if not lines or lines[0] is None or WALL_FILE.search(table.name):
        return False
    if GATE_FILE.search(table.name):
        return True
    return bool(table.find("name")) and all(
        each and each.length >= NARROWEST_M and len(each.coords) <= MOST_CORNERS for each in lines
    )


def read_gates(plan: Plan, folder: Path) -> Reading:
    """Write gates.parquet: name, geometry (a line as WKB, in metres)."""
    table, columns, gates = plan.table, plan.columns, dict[str, Any]()
    with sql.connect(folder.parent) as con:
        features = con.sql(f"""
            SELECT {any_shape(table, columns["geometry"])}, {table.cell(columns["name"])}
            FROM {table.source} ORDER BY row""").fetchall()
        for number, (text, written) in enumerate(features, 1):
            if not text:
                continue
            gate, name = line(text), unicodedata.normalize("NFC", written or "")
            faults = {
                "is no unbroken line": gate is None,
                "has no name": not name,
                f"is called {name}, as an earlier one is": name in gates,
            }
            if fault := next((fault for fault, holds in faults.items() if holds), None):
                raise InputError(f"{table.name}: feature {number} {fault}.")
            check(f"{name} in {table.name}", gate)
            gates[name] = gate
        if not gates:
            raise InputError(f"{table.name}: no feature is a line.")
        rows = [(name, gate.wkb) for name, gate in gates.items()]
        con.register("gates", pd.DataFrame(rows, columns=["name", "geometry"]))
        sql.write_parquet(con, "FROM gates", folder / "gates.parquet")
    return Reading(
        table.rows,
        notes=without_shape(table.rows - len(gates)),
        account=f"{words.count(len(gates), 'gate')} on the floor plan: {words.listing(gates, 4)}.",
    )
