"""The part of the world that a map on paper shows."""

import math
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ridelens.data import geo

MOST_LABELS = 12
LABEL_PX, GAP_PX = 13, 14


@dataclass(frozen=True)
class View:
    lon: float
    lat: float
    zoom: float

    @classmethod
    def fitting(cls, box: geo.Box, width: int, height: int) -> "View":
        lat = (box.south + box.north) / 2
        across, down = box.east - box.west, (box.north - box.south) / math.cos(math.radians(lat))
        zoom = math.log2(min((width - 110) / across, (height - 70) / down) * 360 / 512)
        return cls((box.west + box.east) / 2, lat, round(zoom, 2))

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
        """The first labels that neither overlap nor leave the map. Each stands beside its place, on
        the `side` (-1 or 1) that faces away from the middle."""
        kept: list[tuple[float, float, float, dict]] = []
        for label in labels:
            x, y = self.pixels(label["lon"], label["lat"])
            letters = sum(0.28 if ord(char) < 0x2E80 else 0.52 for char in label["text"])
            half, side = letters * LABEL_PX + 6, 1 if x >= 0 else -1
            x += side * (half + GAP_PX)
            clear = all(abs(x - u) > half + h or abs(y - v) > LABEL_PX + 12 for u, v, h, _ in kept)
            if (
                clear
                and abs(y) < height / 2
                and abs(x) + half < width / 2 + 20
                and len(kept) < MOST_LABELS
                and sum(h for _, _, h, _ in kept) < 0.8 * width
            ):
                kept.append((x, y, half, {**label, "side": side}))
        return [label for *_, label in kept]
