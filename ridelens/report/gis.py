"""Areas and flows as GeoJSON."""

import json
from collections.abc import Iterator
from typing import Any

import pandas as pd

from ridelens.analytics.areas import tiles
from ridelens.analytics.areas.analysis import Areas
from ridelens.analytics.engine.redaction import Redacted, Withheld
from ridelens.report.sentences import sent_words


def geojson(result: Areas) -> Iterator[tuple[str, bytes]]:
    """areas.geojson and flows.geojson, in WGS 84. Each says what it withholds."""
    redacted, words = Redacted(result), sent_words(result)
    for name, features in (("areas", _areas), ("flows", _flows)):
        try:
            found = features(result, redacted.table(name))
            withheld = f"Withheld: {redacted.withheld[name]}." if name in redacted.withheld else ""
        except Withheld as reason:
            found, withheld = [], f"All {name} are withheld: {reason}."
        description = f"{words.settings} {withheld}".strip()
        collection = {"type": "FeatureCollection", "description": description, "features": found}
        yield f"{name}.geojson", json.dumps(collection, ensure_ascii=False).encode()


def _areas(result: Areas, rows: pd.DataFrame) -> list[dict[str, Any]]:
    import shapely

    areas = rows.set_index("area").dropna(subset="lat")
    area_of = result.grouping.area_of
    shapes = (
        tiles.of_areas(result.dataset, area_of, result.by_district).reindex(areas.index).dropna()
    )
    located = areas.loc[shapes.index].reset_index(names="area")
    return _features(located, shapely.orient_polygons(shapes.to_numpy()))


def _flows(result: Areas, rows: pd.DataFrame) -> list[dict[str, Any]]:
    import shapely

    where = result.grouping.areas.dropna(subset="lat")[["lon", "lat"]]
    is_located = rows.origin.isin(where.index) & rows.destination.isin(where.index)
    flows = rows[is_located & (rows.origin != rows.destination)]
    ends = pd.concat(
        [where.loc[flows[side]].reset_index(drop=True) for side in ("origin", "destination")],
        axis=1,
    )
    return _features(flows, shapely.linestrings(ends.to_numpy(float).reshape(-1, 2, 2)))


def _features(rows: pd.DataFrame, geometries: Any) -> list[dict[str, Any]]:
    import shapely

    return [
        {"type": "Feature", "properties": properties, "geometry": json.loads(geometry)}
        for properties, geometry in zip(
            json.loads(rows.to_json(orient="records")), shapely.to_geojson(geometries), strict=True
        )
    ]
