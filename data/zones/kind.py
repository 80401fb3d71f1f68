"""Polygons: districts on the map, and zones on a floor plan."""

import json
from pathlib import Path

import pandas as pd

from ridelens.data import sql, words
from ridelens.data.errors import InputError
from ridelens.data.reading.declarations import Kind, Plan, Proposal, Reading
from ridelens.data.reading.roles import Role
from ridelens.data.reading.survey import looks_like
from ridelens.data.reading.table import Table
from ridelens.data.zones.residents import counts_residents
from ridelens.data.zones.shapes import any_shape, are_degrees, may_be, polygon, without_shape

ROLES = {
    "geometry": Role("Shape"),
    "name": Role("Name", "zone name, name, zone, zone id, id", "type"),
}


def _may_be_districts(table: Table) -> bool:
    return "districts" in may_be(table)


def _may_be_zones(table: Table) -> bool:
    return "zones" in may_be(table)


def _name_by_values(table: Table, proposal: Proposal) -> None:
    if "name" not in proposal.columns and "name" not in proposal.given:
        taken = {*proposal.columns.values(), table.find("type")}
        named = [
            c for c in table.header if c not in taken and looks_like(table.sample[c]) == "text"
        ]
        if named:
            proposal.columns["name"] = max(named, key=lambda column: table.sample[column].nunique())


def _attributes(features: pd.DataFrame) -> dict[str, float]:
    """Of the features of one zone. Their residents add up, unless each repeats the zone's number."""
    found = features.mean()
    for column in filter(counts_residents, features):
        found[column] = features[column].drop_duplicates().sum(min_count=1)
    return found.dropna().to_dict()


def read_zones(plan: Plan, folder: Path) -> Reading:
    """Write zones.parquet: name, geometry (WKB), attributes (JSON: its numeric properties).
    Features with one name are one zone."""
    import shapely

    table, columns = plan.table, plan.columns
    with sql.connect(folder.parent) as con:
        cells = ", ".join(
            any_shape(table, c) if c == columns["geometry"] else table.cell(c) for c in table.header
        )
        rows = con.sql(f"SELECT {cells} FROM {table.source} ORDER BY row").df()
        rows = rows.set_axis(table.header, axis=1).astype("str")
        rows = rows.dropna(subset=columns["geometry"])
        if rows.empty:
            raise InputError(f"{table.name}: no feature has a polygon.")
        shapes, names = (
            rows[columns["geometry"]].map(polygon),
            rows[columns["name"]].str.normalize("NFC"),
        )
        for lacking, what in ((shapes.isna(), "is no polygon"), (names.isna(), "has no name")):
            if lacking.any():
                raise InputError(f"{table.name}: feature {lacking.idxmax() + 1} {what}.")
        if plan.kind == "districts" and not are_degrees(shapes.to_numpy()):
            west, south, *_ = shapely.total_bounds(shapes.to_numpy())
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
                json.dumps(_attributes(numbers.iloc[members].astype(float))),
            )
            for name, members in names.groupby(names).indices.items()
        ]
        con.register("zones", pd.DataFrame(zones, columns=["name", "geometry", "attributes"]))
        sql.write_parquet(con, "FROM zones", folder / "zones.parquet")
    noun, where = ("district", "map") if plan.kind == "districts" else ("zone", "floor plan")
    listed = words.listing([name for name, *_ in zones], 4)
    return Reading(
        table.rows,
        notes=without_shape(table.rows - len(rows)),
        account=f"{words.count(len(zones), noun)} on the {where}: {listed}.",
        unused=tuple(c for c in table.header if c not in (*columns.values(), *others)),
    )


KINDS = [
    Kind(
        "districts",
        "Districts: GeoJSON polygons on the map",
        ROLES,
        (("geometry",), ("name",)),
        read_zones,
        writes=("zones",),
        recognises=_may_be_districts,
        refine=_name_by_values,
    ),
    Kind(
        "zones",
        "Zones: GeoJSON polygons on a floor plan",
        ROLES,
        (("geometry",), ("name",)),
        read_zones,
        writes=("zones",),
        recognises=_may_be_zones,
        refine=_name_by_values,
    ),
]
