"""Polygons: districts on the map, and zones on a floor plan."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from ridelens.data import sql
from ridelens.data.errors import InputError
from ridelens.data.reading.declarations import Kind, Plan, Proposal, Reading
from ridelens.data.reading.proposal import looks_like
from ridelens.data.reading.roles import Role
from ridelens.data.reading.table import Table

ROLES = {
    "geometry": Role("Shape"),
    "name": Role("Name", "zone name, name, zone, zone id, id", "type"),
}


def _shape(text: Any) -> Any:
    import shapely

    shape = shapely.from_geojson(text, on_invalid="ignore") if isinstance(text, str) else None
    if shape is None or shape.is_empty or shape.geom_type not in ("Polygon", "MultiPolygon"):
        return None
    return shapely.make_valid(shapely.force_2d(shape))


def _first_shape(table: Table) -> Any:
    column = table.find("geometry")
    return _shape(table.sample[column].iloc[0]) if column else None


def _is_on_globe(shape: Any) -> bool:
    """A district spans a fraction of a degree; a zone of a hall spans metres."""
    west, south, east, north = shape.bounds
    return (
        max(-west, east) <= 180 and max(-south, north) <= 90 and east - west + north - south < 1.5
    )


def _are_districts(table: Table) -> bool:
    shape = _first_shape(table)
    return shape is not None and (_is_on_globe(shape) or max(map(abs, shape.bounds)) > 1e5)


def _are_zones(table: Table) -> bool:
    return _first_shape(table) is not None


def _name_by_values(table: Table, proposal: Proposal) -> None:
    if "name" not in proposal.columns and "name" not in proposal.given:
        taken = {*proposal.columns.values(), table.find("type")}
        named = [
            c for c in table.header if c not in taken and looks_like(table.sample[c]) == "text"
        ]
        if named:
            proposal.columns["name"] = max(named, key=lambda column: table.sample[column].nunique())


def read_zones(plan: Plan, folder: Path) -> Reading:
    """Write zones.parquet: name, geometry (WKB), attributes (JSON: its numeric properties).
    Features with one name are one zone."""
    import shapely

    table, columns = plan.table, plan.columns
    with sql.connect(folder.parent) as con:
        cells = ", ".join(map(table.cell, table.header))
        rows = con.sql(f"SELECT {cells} FROM {table.source} ORDER BY row").df()
        rows = rows.set_axis(table.header, axis=1).astype("str")
        shapes, names = rows[columns["geometry"]].map(_shape), rows[columns["name"]]
        for lacking, what in ((shapes.isna(), "is no polygon"), (names.isna(), "has no name")):
            if lacking.any():
                raise InputError(f"{table.name}: feature {lacking.argmax() + 1} {what}.")
        west, south, east, north = shapely.total_bounds(shapes.to_numpy())
        if plan.kind == "districts" and (max(-west, east) > 180 or max(-south, north) > 90):
            raise InputError(
                f"{table.name}: its coordinates, around {west:,.0f} and {south:,.0f}, are not "
                "longitude and latitude. Save it as GeoJSON in WGS 84 (EPSG:4326)."
            )
        others = [
            c for c in table.header if c not in columns.values() and looks_like(rows[c]) == "number"
        ]
        numbers = rows[others].apply(
            lambda c: pd.to_numeric(c.str.replace(",", "."), errors="coerce")
        )
        zones = [
            (
                name,
                shapely.union_all(shapes.iloc[members].to_numpy()).wkb,
                json.dumps(numbers.iloc[members].astype(float).mean().dropna().to_dict()),
            )
            for name, members in names.groupby(names).indices.items()
        ]
        con.register("zones", pd.DataFrame(zones, columns=["name", "geometry", "attributes"]))
        sql.write_parquet(con, "FROM zones", folder / "zones.parquet")
    return Reading(table.rows)


KINDS = [
    Kind(
        "districts",
        "Districts: GeoJSON polygons on the map",
        ROLES,
        (("geometry",), ("name",)),
        read_zones,
        writes=("zones",),
        recognises=_are_districts,
        refine=_name_by_values,
    ),
    Kind(
        "zones",
        "Zones: GeoJSON polygons on a floor plan",
        ROLES,
        (("geometry",), ("name",)),
        read_zones,
        writes=("zones",),
        recognises=_are_zones,
        refine=_name_by_values,
    ),
]
