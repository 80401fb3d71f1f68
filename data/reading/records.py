"""JSON, JSON Lines and GeoJSON, and the forms in which data portals wrap their rows."""

import json
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ridelens.data.errors import InputError
from ridelens.data.reading import limits
from ridelens.data.reading.header import HEAD_ROWS, find_header, unique_names
from ridelens.data.reading.staging import TextRows, stage
from ridelens.data.reading.table import Table
from ridelens.data.reading.typed import as_text, file_digest

Place = tuple[str, ...]
"""The keys that lead to a value, or to a list of records."""
Record = dict[Place, str]

WRAPPERS = {"properties", "attributes", "fields"}
"""Keys under which a record keeps its own fields."""
SCHEMAS = {"fields", "columns"}
"""Keys of lists that describe the columns, and are not the rows."""
BOOKKEEPING = {"_id", "_full_text"}
"""What CKAN adds to each row. Socrata's additions start with a colon."""


def read_json(name: str, path: Path, folder: Path) -> Table | None:
    """The longest collection of records, however deep it lies."""
    collections: dict[Place, list[Record]] = defaultdict(list)
    try:
        document = _parse(path.read_bytes())
        _collect(document, (), {}, collections)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} cannot be read as JSON: {error}") from error
    if not collections:
        return None
    records = max(collections.values(), key=len)
    fields = list(dict.fromkeys(field for record in records for field in record))
    limits.check_columns(name, len(fields))
    rows = [[record.get(field, "") for field in fields] for record in records]
    cells = TextRows.from_rows(range(1, len(rows) + 1), rows, len(fields))
    table = stage(name, _names(fields), [cells], folder, file_digest(path))
    if _is_one_page(document, len(rows)):
        note = f"{name} is one page of a longer answer from a portal. Load the other pages too."
        return replace(table, notes=(note,))
    return table


def _parse(content: bytes) -> Any:
    if not content.strip():
        return None
    try:
        return json.loads(content)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise
        lines = error.doc.split("\n")
    records = []
    for number, line in enumerate(lines, 1):
        try:
            records += [json.loads(line)] if line.strip() else []
        except json.JSONDecodeError as error:
            raise ValueError(f"{error.msg}: line {number} column {error.colno}") from None
    return records


def _is_one_page(document: Any, rows: int) -> bool:
    """As ArcGIS says it, and as CKAN does."""
    if not isinstance(document, dict):
        return False
    result = document.get("result")
    total = result.get("total") if isinstance(result, dict) else None
    return bool(document.get("exceededTransferLimit")) or (isinstance(total, int) and total > rows)


def _collect(
    node: Any, place: Place, outer: Record, collections: dict[Place, list[Record]]
) -> None:
    """Gather the records at and below `node`. Each also has the fields of those that hold it."""
    members = _members(node)
    if members is None:
        for key, item in node.items() if isinstance(node, dict) else ():
            if key not in SCHEMAS:
                _collect(item, (*place, key), outer, collections)
        return
    for member in members:
        record = _flat(member, ())
        collections[place].append(record | outer)
        for key, item in member.items():
            if isinstance(item, list) and key not in SCHEMAS and _all(item, dict):
                holder = place[-1] if place else "group"
                own = {(holder, *field): text for field, text in record.items()}
                _collect(item, (*place, key), own | outer, collections)


def _members(node: Any) -> list[dict[str, Any]] | None:
    """The records that this node lists, in any of the usual ways. None if it only holds others."""
    if _all(node, list):
        head = [list(map(as_text, row)) for row in node[:HEAD_ROWS]]
        header = find_header(head)
        return _named_rows(list(header.names), node[header.rows_above_data :]) if header else []
    if isinstance(node, list):
        return [_feature(item) for item in node if isinstance(item, dict)]
    if not isinstance(node, dict):
        return None
    if node.get("type") == "Feature":
        return [_feature(node)]
    items = list(node.values())
    if names := _column_names(node):
        for key, rows in node.items():
            if key not in SCHEMAS and _all(rows, list):
                return _named_rows(names, rows)
    # Records under their ids are alike. Unlike parts, such as `meta` and `result`, are not.
    if len(items) > 1 and _all(items, dict) and _are_alike(items):
        return [item | {"key": key} for key, item in node.items()]
    if len(items) > 1 and _all(items, list):
        firsts = [item[0] for item in items if item]
        if _all(firsts, dict) and _are_alike(firsts):
            return [r | {"key": key} for key, item in node.items() for r in _members(item) or ()]
        if len(set(map(len, items))) == 1 and not any(isinstance(f, dict | list) for f in firsts):
            return _named_rows(list(node), list(zip(*items, strict=True)))
    return None


def _all(items: Any, kind: type) -> bool:
    return isinstance(items, list) and bool(items) and all(isinstance(i, kind) for i in items)


def _are_alike(records: list[dict[str, Any]]) -> bool:
    """Whether most of the first record's keys are in most of the others."""
    keys, others = records[0].keys(), records[1:]
    return 2 * sum(2 * len(keys & other.keys()) > len(keys) for other in others) > len(others)


def _column_names(node: dict[str, Any]) -> list[str]:
    """For rows that are bare lists. Socrata keeps the names under meta and view."""
    view = node["meta"].get("view") if isinstance(node.get("meta"), dict) else None
    described = view if isinstance(view, dict) else node
    columns = described.get("columns") or described.get("fields")

    def name(column: Any) -> str:
        if not isinstance(column, dict):
            return str(column)
        is_own = str(column.get("fieldName")).startswith(":")
        return str(column["fieldName"] if is_own else column.get("name") or column.get("id"))

    return list(map(name, columns)) if isinstance(columns, list) else []


def _named_rows(names: list[str], rows: list[Any]) -> list[dict[str, Any]]:
    return [dict(zip(names, row, strict=False)) for row in rows]


def _feature(record: dict[str, Any]) -> dict[str, Any]:
    """Of a GeoJSON feature, what is about the place; any other record as it is."""
    if record.get("type") != "Feature":
        return record
    own = record["properties"] if isinstance(record.get("properties"), dict) else {}
    return {
        key: record[key]
        for key in ("id", "properties", "geometry")
        if key in record and key not in own
    }


def _flat(record: dict[str, Any], place: Place) -> Record:
    flat: Record = {}
    for key, value in record.items():
        if key in BOOKKEEPING or key.startswith(":"):
            continue
        if isinstance(value, dict) and (shape := _shape(value)):
            flat[(*place, key)] = json.dumps(shape)
        elif isinstance(value, dict) and (point := _point(value)):
            flat[(*place, key, "coordinates")] = point
        elif isinstance(value, dict):
            flat |= _flat(value, place if key in WRAPPERS and not place else (*place, key))
        elif isinstance(value, list):
            flat |= {(*place, key): pair} if (pair := _pair(value)) else {}
        elif value is not None or key != "geometry":
            flat[(*place, key)] = as_text(value)
    return flat


def _point(value: dict[str, Any]) -> str:
    """The coordinates of a GeoJSON point, which mapping programs may write as a set of one."""
    coordinates = value.get("coordinates")
    if value.get("type") == "MultiPoint" and _all(coordinates, list):
        return _pair(value["coordinates"][0])
    return (
        _pair(coordinates) if value.get("type") == "Point" and isinstance(coordinates, list) else ""
    )


def _shape(value: dict[str, Any]) -> dict[str, Any] | None:
    """Lines and polygons as GeoJSON, also where ArcGIS spells them its own way."""
    if "rings" in value:
        return {"type": "Polygon", "coordinates": value["rings"]}
    if "paths" in value:
        return {"type": "MultiLineString", "coordinates": value["paths"]}
    is_shape = "geometries" in value or ("coordinates" in value and "type" in value)
    return value if is_shape and not _point(value) else None


def _pair(values: list[Any]) -> str:
    """Two coordinates as one cell. Socrata's locations are an address, a latitude, a longitude."""
    if len(values) == 5 and isinstance(values[-1], bool) and _all(values[1:3], str):
        return f"{values[2]},{values[1]}"
    if len(values) not in (2, 3) or not all(isinstance(value, int | float) for value in values):
        return ""
    return ",".join(np.format_float_positional(float(value), trim="0") for value in values[:2])


def _names(fields: list[Place]) -> tuple[str, ...]:
    """A field's own key; with the keys above it, where those tell it from another field."""
    uses = Counter(field[-1] for field in fields)
    unclear = {field[:-1] for field in fields if uses[field[-1]] > 1}
    return unique_names([" ".join(f) if f[:-1] in unclear else f[-1] for f in fields])
