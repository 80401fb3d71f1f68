"""A Map, drawn with pydeck."""

import base64
import math
from dataclasses import dataclass
from typing import Any

import pandas as pd
import pydeck
from pydeck.bindings.json_tools import serialize
from pydeck.types import String

from ridelens.figures import theme
from ridelens.figures.maps import ARROW_AT, Map

MOST_LABELS = 12
LABEL_PX = 13
_ARROW = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="64" height="64">'
    '<path d="M6 6 60 32 6 58 17 32z" fill="white"/></svg>'
)
ARROW = {
    "icon_atlas": String("data:image/svg+xml;base64," + base64.b64encode(_ARROW.encode()).decode()),
    "icon_mapping": {"arrow": {"x": 0, "y": 0, "width": 64, "height": 64, "mask": True}},
}


@dataclass(frozen=True)
class View:
    lon: float
    lat: float
    zoom: float

    @classmethod
    def fitting(cls, points: list[tuple[float, float]], width: int, height: int) -> "View":
        lons, lats = zip(*points, strict=True)
        lat = (min(lats) + max(lats)) / 2
        across = max(max(lons) - min(lons), 0.004)
        down = max(max(lats) - min(lats), 0.003) / math.cos(math.radians(lat))
        zoom = math.log2(min((width - 110) / across, (height - 70) / down) * 360 / 512)
        return cls((min(lons) + max(lons)) / 2, lat, round(zoom, 2))

    def pixels(self, lon: Any, lat: Any) -> tuple[Any, Any]:
        scale = 512 * 2**self.zoom / 360
        return (lon - self.lon) * scale, (lat - self.lat) * scale / math.cos(math.radians(self.lat))

    def leaves_out(self, known: pd.DataFrame, width: int, height: int) -> str:
        """A sentence on those of the stations with riders that lie beyond it, if any do."""
        used = known[known.used].dropna(subset="lat")
        x, y = self.pixels(used.lon, used.lat)
        beyond = ((abs(x) > width / 2) | (abs(y) > height / 2)).sum()
        lie = "lies" if beyond == 1 else "lie"
        return f"{beyond:,} of {len(used):,} stations {lie} further out." if beyond else ""

    def clear_labels(self, labels: list[dict], width: int, height: int) -> list[dict]:
        """The first labels that neither overlap nor leave the map."""
        kept: list[tuple[float, float, float, dict]] = []
        for label in labels:
            x, y = self.pixels(label["lon"], label["lat"])
            half = (
                sum(0.28 if ord(char) < 0x2E80 else 0.52 for char in label["text"]) * LABEL_PX + 6
            )
            clear = all(abs(x - u) > half + h or abs(y - v) > LABEL_PX + 12 for u, v, h, _ in kept)
            if (
                clear
                and abs(y) < height / 2
                and abs(x) + half < width / 2 + 20
                and len(kept) < MOST_LABELS
                and sum(h for _, _, h, _ in kept) < 0.8 * width
            ):
                kept.append((x, y, half, label))
        return [label for *_, label in kept]


class _Compact(pydeck.Deck):
    def to_json(self) -> str:
        """pydeck's own is indented, which triples the size and takes ten times as long."""
        if "_json" not in vars(self):
            self._json: str = serialize(self, compact=True)
        return self._json


def heading(path: list[list[float]]) -> float:
    """Degrees anticlockwise from east, on the map, at a curve's arrowhead."""
    (x0, y0), (x1, y1) = path[ARROW_AT - 1], path[ARROW_AT + 1]
    return round(math.degrees(math.atan2(y1 - y0, (x1 - x0) * math.cos(math.radians(y0)))))


def deck(plan: Map, *, width: int, height: int, basemap: bool) -> pydeck.Deck:
    """Without `basemap` the browser asks no outside host. With it, a failure leaves plain ground."""
    view = View.fitting(plan.focus, width, height)
    heads = [
        {
            "at": line["path"][ARROW_AT],
            "angle": heading(line["path"]),
            "size": 8 + 1.5 * line["width"],
            "rgb": theme.rgb(line["colour"], min(line["opacity"] + 0.3, 1)),
            "icon": "arrow",
        }
        for line in plan.lines
        if line["arrow"]
    ]
    pixels = String("pixels")
    layers = [
        pydeck.Layer(
            "PolygonLayer", _rows(plan.shapes), id="shapes", get_polygon="rings", get_fill_color="rgb",
            get_line_color=theme.rgb(theme.GREY, 0.7), line_width_units=pixels, get_line_width=1,
            pickable=True, auto_highlight=True,
        ),
        pydeck.Layer(
            "PathLayer", _rows(plan.lines), id="lines", get_path="path", get_width="width",
            get_color="rgb", width_units=pixels, cap_rounded=True, joint_rounded=True,
            pickable=True, auto_highlight=True,
        ),
        pydeck.Layer(
            "IconLayer", heads, id="heads", get_position="at", get_angle="angle", get_size="size",
            get_color="rgb", get_icon="icon", **ARROW,
        ),
        pydeck.Layer(
            "ScatterplotLayer", _rows(plan.dots), id="dots", get_position="[lon, lat]",
            get_radius="radius", get_fill_color="rgb", radius_units=pixels, stroked=len(plan.dots) < 800,
            get_line_color=[255, 255, 255, 200], line_width_units=pixels, get_line_width=1,
            pickable=True, auto_highlight=True,
        ),
        pydeck.Layer(
            "TextLayer", _rows(view.clear_labels(plan.labels, width, height)), id="labels",
            get_position="[lon, lat]", get_text="text", get_size=LABEL_PX, get_pixel_offset=[0, -17],
            get_color=[27, 39, 51], background=True, get_background_color=[255, 255, 255, 215],
            background_padding=[3, 1], character_set=String("auto"), font_weight=600,
            font_family=String("Source Sans, Source Sans Pro, sans-serif"),
            font_settings={"fontSize": 2 * LABEL_PX},
        ),
    ]  # fmt: skip
    ground: dict[str, Any] = {"map_style": None} if basemap else {"map_provider": None}
    return _Compact(
        layers,
        initial_view_state=pydeck.ViewState(view.lon, view.lat, view.zoom),
        tooltip={"text": "{tip}"},
        **ground,
    )


def _rows(items: list[dict]) -> list[dict]:
    """deck.gl runs any string that starts with @@ as an expression, users' names included."""
    rows = []
    for item in items:
        row = {
            k: f"\u200b{v}" if isinstance(v, str) and v[:2] == "@@" else v for k, v in item.items()
        }
        if "colour" in row:
            row["rgb"] = theme.rgb(row.pop("colour"), float(row.pop("opacity")))
        rows.append(row)
    return rows
