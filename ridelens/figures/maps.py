"""A map as plain data: places, flows and a legend. Pages draw it on a canvas, and `still` on paper.

A place or flow whose amount is withheld is left off.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import lasting
from ridelens.analytics.model.names import Names
from ridelens.analytics.model.network import extent, stations, stops, traffic
from ridelens.analytics.model.ridership import PAIRS
from ridelens.analytics.model.service import shapes as timetable_shapes
from ridelens.data import geo, words
from ridelens.data.store.dataset import Dataset
from ridelens.figures import theme

WIDEST_PX = 13
INK_PX = 85
DOTS_PX2 = 40_000
BIGGEST_PX = 15
BOW = 0.3
MOST_LABELS = 120


@dataclass(frozen=True)
class Key:
    """One entry of a legend: a 'line' or 'dot' of some size in pixels, and what it stands for."""

    shape: str
    size: float
    colour: str
    label: str


@dataclass
class Map:
    shapes: list[dict] = field(default_factory=list)
    """rings (of lon, lat; the outer one first), colour, opacity, tip, id, place."""
    lines: list[dict] = field(default_factory=list)
    """path (of lon, lat), width, colour, opacity, tip."""
    flows: list[dict] = field(default_factory=list)
    """origin, destination, ends (their lon and lat), width, colour, opacity, tip, arrow (whether it has
    a head), bow (to its right, as a share of its length), beside (whether it is a band on its right),
    path (the lon and lat that a band follows, or None if it is straight)."""
    dots: list[dict] = field(default_factory=list)
    """lon, lat, radius, colour, opacity, tip, id (what a click picks), place (whose flows it lights)."""
    labels: list[dict] = field(default_factory=list)
    """lon, lat, text; most important first. Those that find no room are not drawn."""
    legend: list[Key] = field(default_factory=list)
    ground: "Map | None" = None
    """The dataset's `network`."""
    has_lines: bool = False
    has_stations: bool = False
    """Whether those of the ground are drawn."""
    focus: geo.Box | None = None
    """What must be in view. Without it, there is no map."""
    home: geo.Box | None = None
    view: tuple[Any, ...] = ()
    """Of a map that follows the zoom: its focus before any, and the zoom, lon and lat that it is for."""

    def add_network(self, dataset: Dataset, dots: bool = True) -> None:
        """The lines and the stations, faintly, so that a map without streets has a shape."""
        self.ground, self.has_lines, self.has_stations = network(dataset), True, dots

    def add_shapes(self, tiles: pd.DataFrame) -> None:
        """`tiles` has shape (of shapely), colour, opacity, tip and place, and is indexed by id."""
        import shapely

        parts, owner = shapely.get_parts(tiles["shape"].to_numpy(), return_index=True)
        rings, part = shapely.get_rings(parts, return_index=True)
        points, ring = shapely.get_coordinates(rings, return_index=True)
        paths = np.split(points.round(5), np.flatnonzero(np.diff(ring)) + 1)
        rows = tiles.drop(columns="shape").reset_index(names="id").to_dict("records")
        shapes: dict[int, dict] = {}
        for at, path in zip(part.tolist(), paths, strict=False):
            shapes.setdefault(at, {**rows[owner[at]], "rings": []})["rings"].append(path.tolist())
        self.shapes += shapes.values()

    def add_dots(
        self, places: pd.DataFrame, radius: Any, colour: Any, opacity: float = 0.85
    ) -> None:
        """`places` has lon, lat and tip, and is indexed by id. Its `place` is by default the id."""
        numbers = np.round(places.lon, 5), np.round(places.lat, 5), np.round(radius, 1), opacity
        columns = [*numbers, places.tip, colour, places.index, places.get("place", places.index)]
        names = "lon", "lat", "radius", "opacity", "tip", "colour", "id", "place"
        rows = zip(*(np.broadcast_to(c, len(places)).tolist() for c in columns), strict=True)
        self.dots += [dict(zip(names, row, strict=True)) for row in rows if not math.isnan(row[1])]

    def add_sized(self, places: pd.DataFrame, amount: pd.Series, noun: str, colour: str) -> None:
        """Dots whose area shows an amount, with names on the largest."""
        places = (
            places.assign(amount=amount)
            .dropna(subset=["lat", "amount"])
            .sort_values("amount", ascending=False)
        )
        if places.empty:
            return
        top = max(places.amount.max(), 1)
        biggest = BIGGEST_PX * min(1, max(0.35, (60 / len(places)) ** 0.4))
        # Thousands of busy stops would run into one blot, so they share a fixed area.
        biggest = min(biggest, np.sqrt(DOTS_PX2 / np.pi / max(places.amount.sum() / top, 1)))
        tips = places["name"] + "\n" + places.amount.map(lambda n: words.count(n, noun))
        radius = (biggest * np.sqrt(places.amount / top)).clip(lower=min(1.5, biggest / 2))
        self.add_dots(places.assign(tip=tips), radius, colour, 0.7)
        self.add_labels(places[places.amount >= top / 20])
        self.look_at(places, places.amount)
        for value in round_steps(top):
            self.legend.append(
                Key("dot", 2 * biggest * (value / top) ** 0.5, colour, words.count(value, noun))
            )

    def add_flows(
        self,
        flows: pd.DataFrame,
        amount: str,
        places: pd.DataFrame,
        noun: str,
        colour: str = theme.BLUE,
        top: float | None = None,
        *,
        per: str = "",
        widest: float | None = None,
        arrows: int | None = None,
        bands_along: Mapping[tuple[str, str], list] | None = None,
    ) -> None:
        """For each origin and destination, an arrow or a band as wide as its amount. Past the first
        so many `arrows`, flows are lines that fade as they get smaller. Bands follow any path that
        `bands_along` has for their two ends."""
        as_bands = bands_along is not None
        flows = flows.assign(is_minor=np.arange(len(flows)) >= (arrows or len(flows)))
        located, flows = places.dropna(subset="lat"), flows[flows[amount] > 0]
        flows = flows[np.minimum(*(located.index.get_indexer(flows[end]) for end in PAIRS)) >= 0]
        if flows.empty:
            return
        flows = flows.sort_values(amount, kind="stable")
        major, is_minor = flows[~flows.is_minor], flows.is_minor.to_numpy()
        # Many heavy flows would run into one blot, so they share a fixed amount of ink.
        ink = max(major[amount].sum() / flows[amount].max(), 1)
        widest = widest or (WIDEST_PX if top else float(np.clip(INK_PX / ink, 4, WIDEST_PX)))
        top = top or flows[amount].max()
        share = flows[amount].to_numpy(float) / top
        fading = 0.04 + 0.3 * share / share[is_minor].max(initial=1e-12)
        start, end = located.loc[flows.origin], located.loc[flows.destination]
        ends = np.column_stack([own[["lon", "lat"]].to_numpy(float) for own in (start, end)])
        columns = {
            "origin": flows.origin,
            "destination": flows.destination,
            "ends": ends.round(5),
            "width": (widest * share).clip(np.where(is_minor, 0.8, 1.2)).round(1),
            "opacity": np.where(is_minor, fading, 0.55 + 0.35 * share).round(2),
            "arrow": ~is_minor & (not as_bands),
        }
        rows = zip(*(column.tolist() for column in columns.values()), strict=True)
        tips = (
            "" if minor else f"{a} → {b}\n{words.count(value, noun)} {per}".strip()
            for a, b, value, minor in zip(
                start["name"].tolist(), end["name"].tolist(), flows[amount], is_minor, strict=True
            )
        )
        style = {"colour": colour, "bow": 0 if as_bands else BOW, "beside": as_bands}
        self.flows += [
            dict(
                zip(columns, row, strict=True),
                tip=tip,
                path=(bands_along or {}).get(row[:2]),
                **style,
            )
            for row, tip in zip(rows, tips, strict=True)
        ]
        through = traffic(flows, amount).sort_values(ascending=False)
        self.add_labels(located.loc[through.index])
        self.look_at(located.loc[through.index], through)
        for value in round_steps(top):
            self.legend.append(Key("line", widest * value / top, colour, words.count(value, noun)))

    def add_bands(self, dataset: Dataset, stretches: pd.DataFrame) -> None:
        """`stretches` has origin, destination, width, colour, tip, and the amount that ranks the labels."""
        places, paths = (
            stations(dataset).dropna(subset="lat"),
            timetable_shapes.paths(dataset.whole),
        )
        start, end = (places.index.get_indexer(stretches[side]) for side in PAIRS)
        rows, start, end = (each[np.minimum(start, end) >= 0] for each in (stretches, start, end))
        where, names = (
            places[["lon", "lat"]].to_numpy(float).round(5),
            places["name"].to_numpy(object),
        )
        columns = {
            **{name: rows[name].tolist() for name in (*PAIRS, "colour")},
            "ends": np.hstack([where[start], where[end]]).tolist(),
            "width": rows.width.round(1).tolist(),
            "tip": names[start] + " → " + names[end] + "\n" + rows.tip.to_numpy(object),
        }
        style = {"opacity": 0.9, "arrow": False, "bow": 0, "beside": True}
        self.flows += [
            dict(zip(columns, row, strict=True), path=paths.get(row[:2]), **style)
            for row in zip(*columns.values(), strict=True)
        ]
        through = traffic(rows, "amount").sort_values(ascending=False)
        self.add_labels(places.loc[through.index[:MOST_LABELS]])
        self.look_at(places.loc[through.index], through**2 if len(through) > MOST_LABELS else None)

    def add_labels(self, places: pd.DataFrame) -> None:
        """A place gets one label, the first. It ends in the column `label_end`, if there is one."""
        named = places.dropna(subset="lat").head(MOST_LABELS).round({"lon": 5, "lat": 5})
        taken = {(label["lon"], label["lat"]) for label in self.labels}
        after = named.get("label_end", [""] * len(named))
        texts = map("".join, zip(words.abridged(named["name"], 24), after, strict=True))
        self.labels += [
            {"lon": lon, "lat": lat, "text": text}
            for lon, lat, text in zip(named.lon, named.lat, texts, strict=True)
            if (lon, lat) not in taken
        ]

    def look_at(self, places: pd.DataFrame, weights: pd.Series | None = None) -> None:
        """Keep the `extent` of these places in view."""
        if box := extent(places, weights):
            self.focus = box.joined(self.focus)


def network(dataset: Dataset) -> Map:
    """Its lines, and its stations that have riders."""
    return _network(dataset.whole, Names.of(dataset.whole))


@lasting
def _network(dataset: Dataset, names: Names) -> Map:
    plan, known = Map(), stations(dataset)
    placed = (
        stops(dataset).dropna(subset="position").join(known[["lon", "lat"]], on="station").dropna()
    )
    first = placed[placed.stop_pattern == placed.groupby("line").stop_pattern.transform("min")]
    curved = timetable_shapes.paths(dataset)
    is_dense = first.line.nunique() > 40
    style = {"width": 1 if is_dense else 3, "colour": theme.GREY, "opacity": 0.35}
    for line, calls in first.sort_values("position").groupby("line"):
        points, ids = calls[["lon", "lat"]].round(5).to_numpy().tolist(), calls.station.tolist()
        path = points[:1]
        for stretch, point in zip(pairwise(ids), points[1:], strict=True):
            path += curved.get(stretch, [point])
        plan.lines.append(
            {"path": path, "tip": words.capital(names.line_phrase(line)), "line": line, **style}
        )
    used = known[known.used]
    plan.add_dots(used.assign(tip=used["name"]), 3 if len(used) < 500 else 1.2, theme.GREY)
    return plan


def round_steps(top: float) -> list[float]:
    """Two round amounts for a legend: one near the top, and about a fifth of it."""
    power = 10 ** np.floor(np.log10(top))
    large = max(step * power for step in (1, 2, 5) if step == 1 or step * power <= top)
    return [large, large / 5] if large >= 5 else [large]
