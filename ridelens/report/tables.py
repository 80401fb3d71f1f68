"""Tables for spreadsheets, and GeoJSON for GIS."""

import io
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress

import pandas as pd

from ridelens.analytics.analysis import Analysis
from ridelens.analytics.areas.analysis import Areas
from ridelens.data.errors import CannotAnswer
from ridelens.figures.areas import outlines
from ridelens.report.slides import settings_in_words

SHEET_ROWS = 1_000_000


def gather(results: Sequence[Analysis], about: Sequence[str]) -> dict[str, pd.DataFrame]:
    """Every table that may be sent, after one that says what each is and what was withheld."""
    tables: dict[str, pd.DataFrame] = {}
    contents = [("", line) for line in about]
    for result in results:
        contents += [
            (result.title, text)
            for text in (result.finding, settings_in_words(result), *result.notes)
        ]
        contents += [
            (result.title, text)
            for name, text in result.withheld.items()
            if name not in result.tables()
        ]
        for name, description in result.tables().items():
            with suppress(CannotAnswer):
                rows, label = result[name], f"{result.name} {name}"[:28]
                label += f" {len(tables)}" * (label in tables)
                tables[label] = rows
                contents.append((label, f"{description} {result.withheld.get(name, '')}".strip()))
    return {"About": pd.DataFrame(contents, columns=["part", "description"]), **tables}


def to_xlsx(tables: dict[str, pd.DataFrame]) -> bytes:
    as_text = {"options": {"strings_to_formulas": False, "strings_to_urls": False}}
    with pd.ExcelWriter(
        content := io.BytesIO(), engine="xlsxwriter", engine_kwargs=as_text
    ) as book:
        for name, rows in tables.items():
            for first in range(0, max(len(rows), 1), SHEET_ROWS):
                sheet = f"{name[:26]} p{first // SHEET_ROWS + 1}" if first else name
                added = book.book.add_worksheet(sheet)
                # Without this, text such as {=1+1} would still become an array formula.
                added.add_write_handler(
                    str, lambda page, *cell: page.write_string(*cell) if cell[2] else None
                )
                rows[first : first + SHEET_ROWS].to_excel(
                    book, sheet_name=sheet, index=False, freeze_panes=(1, 0)
                )
                added.set_column(0, max(rows.shape[1] - 1, 0), 18)
    return content.getvalue()


def geojson(result: Areas) -> Iterator[tuple[str, bytes]]:
    """areas.geojson and flows.geojson, in WGS 84."""
    import shapely

    areas = result.areas.set_index("area").dropna(subset="lat")
    shapes = outlines(result, areas.index)
    where = result.grouping.areas.dropna(subset="lat")[["lon", "lat"]]
    flows = result.between[
        result.between.origin.isin(where.index) & result.between.destination.isin(where.index)
    ]
    ends = pd.concat(
        [where.loc[flows[side]].reset_index(drop=True) for side in ("origin", "destination")],
        axis=1,
    )
    for name, rows, geometries in (
        (
            "areas",
            areas.loc[shapes.index].reset_index(names="area"),
            shapely.orient_polygons(shapes.to_numpy()),
        ),
        ("flows", flows, shapely.linestrings(ends.to_numpy(float).reshape(-1, 2, 2))),
    ):
        features = [
            {"type": "Feature", "properties": properties, "geometry": json.loads(geometry)}
            for properties, geometry in zip(
                json.loads(rows.to_json(orient="records")),
                shapely.to_geojson(geometries),
                strict=True,
            )
        ]
        collection = {
            "type": "FeatureCollection",
            "description": result.withheld.get("flows", ""),
            "features": features,
        }
        yield f"{name}.geojson", json.dumps(collection, ensure_ascii=False).encode()
