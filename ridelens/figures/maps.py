"""A map as plain data: places, flows and a legend. `deck` draws it.

A place or flow whose amount is withheld is left off.
"""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ridelens.analytics.engine.cache import cached
from ridelens.analytics.model.names import Names
from ridelens.analytics.model.network import stations, stops, traffic
from ridelens.data import words
from ridelens.data.store.dataset import Dataset
from ridelens.figures import theme

WIDEST_PX = 13
INK_PX = 85
DOTS_PX2 = 40_000
BIGGEST_PX = 15
CURVE_POINTS = 17
ARROW_AT = 10
"""The point of a curve that carries its arrowhead."""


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
    """rings (of lon, lat; the outer one first), colour, opacity, tip, id."""
    lines: list[dict] = field(default_factory=list)
    """path (lon, lat), width, colour, opacity, tip, arrow (whether it has a head)."""
    dots: list[dict] = field(default_factory=list)
    """lon, lat, radius, colour, opacity, tip, id."""
    labels: list[dict] = field(default_factory=list)
    """lon, lat, text; most important first. Those that would overlap are not drawn."""
    legend: list[Key] = field(default_factory=list)
    focus: list[tuple[float, float]] = field(default_factory=list)
    """The points (lon, lat) that must be in view."""

    def add_network(self, dataset: Dataset, dots: bool = True) -> None:
        """The lines and the stations, faintly, so that a map with no basemap has a shape."""
        network = _network(dataset, Names.of(dataset))
        self.lines += network.lines
        self.dots += network.dots if dots else []

    def add_stations(self, known: pd.DataFrame) -> None:
        """Faint dots, for those that have riders."""
        used = known[known.boardings + known.alightings > 0].dropna(subset="lat")
        self.add_dots(used.assign(tip=used["name"]), 3 if len(used) < 500 else 1.5, theme.GREY)

    def add_shape(
        self, shape: Any, colour: str, tip: str, name: str, opacity: float = 0.25
    ) -> None:
        """A shapely polygon, or several as one."""
        for part in getattr(shape, "geoms", [shape]):
            if part.geom_type == "Polygon":
                part = part.simplify(part.length / 1500)
                rings = [
                    np.round(ring.coords, 5).tolist() for ring in (part.exterior, *part.interiors)
                ]
                self.shapes.append(
                    {"rings": rings, "colour": colour, "opacity": opacity, "tip": tip, "id": name}
                )

    def add_dots(
        self, places: pd.DataFrame, radius: Any, colour: Any, opacity: float = 0.85
    ) -> None:
        """`places` has lon, lat and tip, and is indexed by id."""
        numbers = places.lon, places.lat, radius, opacity
        columns = [*(np.round(n, 5) for n in numbers), places.tip, colour, places.index]
        names = "lon", "lat", "radius", "opacity", "tip", "colour", "id"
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
        for value in _round_steps(top):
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
        bow: float = 0.55,
        arrows: bool = True,
    ) -> None:
        """An arrow for each origin and destination, as wide as its amount. Arrows bow to their
        right, so the two directions of a pair never cover each other."""
        located, flows = places.dropna(subset="lat"), flows[flows[amount] > 0]
        flows = flows[flows.origin.isin(located.index) & flows.destination.isin(located.index)]
        if flows.empty:
            return
        flows = flows.sort_values(amount)
        # Many heavy flows would run into one blot, so they share a fixed amount of ink.
        ink = flows[amount].sum() / flows[amount].max()
        widest = widest or (WIDEST_PX if top else float(np.clip(INK_PX / ink, 4, WIDEST_PX)))
        top = top or flows[amount].max()
        start, end = located.loc[flows.origin], located.loc[flows.destination]
        curves = _curves(start[["lon", "lat"]].to_numpy(), end[["lon", "lat"]].to_numpy(), bow)
        for path, a, b, value in zip(
            curves, start["name"], end["name"], flows[amount], strict=True
        ):
            self.lines.append({
                "path": path,
                "width": round(max(widest * value / top, 1.2), 1),
                "colour": colour,
                "opacity": round(0.45 + 0.4 * value / top, 2),
                "tip": f"{a} → {b}\n{words.count(value, noun)} {per}".strip(),
                "arrow": arrows,
            })  # fmt: skip
        through = traffic(flows, amount).sort_values(ascending=False)
        self.add_labels(located.loc[through.index])
        self.look_at(located.loc[through.index], through)
        for value in _round_steps(top):
            self.legend.append(Key("line", widest * value / top, colour, words.count(value, noun)))

    def add_labels(self, places: pd.DataFrame) -> None:
        named = places.head(40)
        self.labels += [
            {"lon": lon, "lat": lat, "text": theme.shorten(name, 22)}
            for lon, lat, name in zip(named.lon, named.lat, named["name"], strict=True)
        ]

    def look_at(self, places: pd.DataFrame, weights: pd.Series | None = None) -> None:
        """Keep these places in view. Outliers with little of the weight are let go, if that
        makes the rest much larger."""
        points = places[["lon", "lat"]].dropna()
        if points.empty:
            return
        weight = (
            np.ones(len(points))
            if weights is None
            else weights[places.lat.notna().to_numpy()].to_numpy(float) + 1e-9
        )
        xy = points.to_numpy()
        middle = np.quantile(xy, 0.5, axis=0, weights=weight, method="inverted_cdf")
        away = np.abs(xy - middle).max(axis=1)
        core = xy[away <= np.quantile(away, 0.95, weights=weight, method="inverted_cdf")]
        if len(core) > 2 and np.ptp(core, axis=0).max() < 0.55 * np.ptp(xy, axis=0).max():
            xy = core
        self.focus += [tuple(xy.min(axis=0)), tuple(xy.max(axis=0))]


@cached
def _network(dataset: Dataset, names: Names) -> Map:
    plan, known = Map(), stations(dataset)
    placed = (
        stops(dataset).dropna(subset="position").join(known[["lon", "lat"]], on="station").dropna()
    )
    first = placed[placed.stop_pattern == placed.groupby("line").stop_pattern.transform("min")]
    for line, calls in first.sort_values("position").groupby("line"):
        path = calls[["lon", "lat"]].round(5).to_numpy().tolist()
        style = {"width": 3, "colour": theme.GREY, "opacity": 0.4, "arrow": False}
        plan.lines.append({"path": path, "tip": words.capital(names.line_phrase(line)), **style})
    plan.add_stations(known)
    return plan


def _curves(start: np.ndarray, end: np.ndarray, bow: float) -> list[list[list[float]]]:
    squeeze = np.column_stack([np.cos(np.radians(start[:, 1])), np.ones(len(start))])
    ahead = (end - start) * squeeze
    right = np.column_stack([ahead[:, 1], -ahead[:, 0]]) / squeeze
    t = np.linspace(0, 1, CURVE_POINTS)[None, :, None]
    curves = start[:, None] + t * (end - start)[:, None] + bow * t * (1 - t) * right[:, None]
    return curves.round(5).tolist()


def _round_steps(top: float) -> list[float]:
    """Two round amounts for a legend: one near the top, and about a fifth of it."""
    power = 10 ** np.floor(np.log10(top))
    large = max(step * power for step in (1, 2, 5) if step == 1 or step * power <= top)
    return [large, large / 5] if large >= 5 else [large]
