"""The made-up city's lines and stations, and the way between any two."""

import itertools
from dataclasses import dataclass
from functools import cache

import networkx
import numpy as np
import pandas as pd
from numpy.typing import NDArray

CENTRE = (52.6, 5.3)
KM_PER_DEGREE = 111.2
KM_PER_MINUTE = 0.55
TRANSFER_MINUTES = 12
"""What a change of line feels like to a rider who chooses a way."""
MOST_LEGS = 3

LINES = {
    "Red": """Westgate -8.6 0.9; Orchard Lane -7.3 0.7; Millbrook -6 0.4; Linden School -4.6 0.2;
        Market Square -3 0; Old Town -1.4 0.1; Central 0 0; Exchange 0.8 0.1; Law Courts 2.2 0.2;
        Riverside Mall 4.2 0; Ferry Road 5.6 -0.2; Saltmarsh 7 -0.2; Container Port 8.6 -0.6""",
    "Blue": """North Woods 0.6 7; Heather Hill 0.4 5.7; Kingfisher Park 0.2 4.3; University 0 2.8;
        City Hall 0 0.9; Central 0 0; Bank Street 0.1 -0.8; Stadium 0.2 -2.8; Foundry 0.5 -4.1;
        Willow Green 0.9 -5.3; Southfield 1.4 -6.4; Airport 2.6 -7.4""",
    "Green": """Lakeside -7.6 -4.8; Birch Avenue -6.5 -3.7; Chapel Cross -5.4 -2.6;
        General Hospital -4.3 -1.5; Market Square -3 0; Museum -2.1 1.2; Botanic Garden -1.1 2.1;
        University 0 2.8; Maple School 1.5 3.5; Windmill Way 3 4.1; Meadowbank 4.4 4.8;
        Highcliff 5.8 5.6""",
    "Amber": """Quarry End -8 -2; Foxglove -6.3 -1.4; General Hospital -4.3 -1.5;
        Rose Day Centre -3 -2.3; Canal Basin -1.4 -2.8; Stadium 0.2 -2.8; Tech Park 1.9 -2.4;
        Harbour School 3.2 -1.4; Riverside Mall 4.2 0; Poplar Row 5.1 1.2; Seaview 6.2 2.2;
        Lighthouse 7.6 2.8""",
}
"""Each stop, with its kilometres east and north of the centre."""


@dataclass(frozen=True)
class DemoCity:
    stops: pd.DataFrame
    """station, name, lat, lon, line, position, zone: a row per station and line."""
    stations: pd.DataFrame
    """station, name, km (from the centre), neighbour; numbered from 0."""
    legs: NDArray[np.int64]
    """By origin, destination and leg: (from, to, line, seconds). -1 after the last leg."""
    minutes: NDArray[np.float64]

    def numbers(self, names: tuple[str, ...]) -> NDArray[np.intp]:
        return pd.Index(self.stations["name"]).get_indexer(names)


@cache
def city() -> DemoCity:
    rows = []
    for line, text in LINES.items():
        for position, stop in enumerate(text.split(";"), 1):
            *name, east, north = stop.split()
            rows.append((" ".join(name), float(east), float(north), line, position))
    stops = pd.DataFrame(rows, columns=["name", "east", "north", "line", "position"])
    stops["number"] = pd.factorize(stops["name"])[0]
    stops["station"] = [f"S{number + 1:02d}" for number in stops.number]
    stops["lat"] = (CENTRE[0] + stops.north / KM_PER_DEGREE).round(5)
    stops["lon"] = (CENTRE[1] + stops.east / KM_PER_DEGREE / np.cos(np.radians(CENTRE[0]))).round(5)
    stops["km"] = np.hypot(stops.east, stops.north)
    compass = np.round(np.arctan2(stops.north, stops.east) / (np.pi / 2)).astype(int) % 4
    stops["zone"] = np.where(
        stops.km < 3.1, "Centre", np.array(["East", "North", "West", "South"])[compass]
    )
    along = stops.groupby("line").number
    stops["neighbour"] = along.shift(1).fillna(along.shift(-1)).astype(int)
    stations = stops.drop_duplicates("number").set_index("number")
    return DemoCity(
        stops[["station", "name", "lat", "lon", "line", "position", "zone"]],
        stations[["station", "name", "km", "neighbour"]],
        *_ways(stops, len(stations)),
    )


def _ways(stops: pd.DataFrame, count: int) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    graph = networkx.Graph()
    for line, name in enumerate(LINES):
        calls = list(stops[stops.line == name].itertuples())
        for stop in calls:
            graph.add_edge((stop.number, -1), (stop.number, line), weight=TRANSFER_MINUTES / 2)
        for a, b in itertools.pairwise(calls):
            minutes = 0.5 + np.hypot(a.east - b.east, a.north - b.north) / KM_PER_MINUTE
            graph.add_edge((a.number, line), (b.number, line), weight=minutes)

    legs, total = np.full((count, count, MOST_LEGS, 4), -1), np.zeros((count, count))
    for origin in range(count):
        minutes_to, paths = networkx.single_source_dijkstra(graph, (origin, -1))
        for destination in range(count):
            total[origin, destination] = minutes_to[destination, -1]
            runs = itertools.groupby(paths[destination, -1], key=lambda node: node[1])
            for leg, nodes in enumerate(list(run) for line, run in runs if line >= 0):
                seconds = 60 * (minutes_to[nodes[-1]] - minutes_to[nodes[0]])
                legs[origin, destination, leg] = nodes[0][0], nodes[-1][0], nodes[0][1], seconds
    return legs, total
