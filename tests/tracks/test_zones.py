"""Polygons in degrees are districts, and polygons in metres are zones."""

import json

import pytest
import shapely
from shapely import Point, box

from ridelens.data.reading.files import stage_files
from ridelens.data.zones.shapes import may_be
from tests.support import load, write


def features(workspace, *shapes):
    listed = [
        {
            "type": "Feature",
            "properties": {"name": f"Z{number}"},
            "geometry": shape and json.loads(shapely.to_geojson(shape)),
        }
        for number, shape in enumerate(shapes, 1)
    ]
    return write(workspace, json.dumps({"features": listed}), "shapes.geojson")


@pytest.mark.parametrize(
    ("shapes", "kinds"),
    [
        ([box(2.3, 48.8, 2.4, 48.9)], "districts"),
        ([box(10, 50, 11.5, 51), box(10, 51, 11.5, 52)], "districts"),
        ([Point(10, 50).buffer(3, quad_segs=50)], "districts"),
        ([box(0, 0, 0.5, 0.5), box(0, 3, 2, 9), box(20, 3, 22, 9)], "zones"),
        ([box(200, 0, 200.5, 0.5)], "zones"),
        ([box(30, 40, 32, 42)], "districts zones"),
    ],
)
def test_degrees_or_metres(workspace, tmp_path, shapes, kinds):
    (table,) = stage_files([features(workspace, *shapes)], tmp_path)
    assert may_be(table) == set(kinds.split())


def test_a_feature_without_a_shape_is_left_out_and_counted(workspace):
    path = features(workspace, None, box(2.3, 48.8, 2.4, 48.9), box(2.4, 48.8, 2.5, 48.9))
    (source,) = load(workspace, path).manifest.sources
    assert source.account == "2 districts on the map: Z2 and Z3."
    assert source.notes == ("Left out, for lack of a shape: 1 feature.",)
