"""From points to routes and verdicts. Stored tracks and live ones both go through here."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ridelens.analytics.walking import features, rules, shapes
from ridelens.analytics.walking.batches import WalkBatch
from ridelens.analytics.walking.hall import Hall
from ridelens.analytics.walking.model import Model
from ridelens.analytics.walking.paths import Cleaning, Paths, prepare
from ridelens.analytics.walking.settings import WalkingSettings
from ridelens.data.errors import InputError
from ridelens.data.tracks.stored import Points

RULES = ("stay", "pacing", "lapping", "inefficiency")
NO_ENTRANCE = "begins or ends in no entrance zone"
NOT_CENTRAL = "does not cross the central zone"

Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class Judge:
    hall: Hall
    settings: WalkingSettings
    model: Model | None = None
    """If there is one, it decides in place of the rules."""

    @property
    def cleaning(self) -> Cleaning:
        s = self.settings
        return Cleaning(self.hall.bounds, s.gap_seconds, s.bridge_m, s.jump_speed)

    def paths(self, points: Points) -> Paths:
        return prepare(points, self.cleaning)

    def verdicts(self, walks: Paths | WalkBatch) -> Columns:
        """For each walk: its route or why it has none, its features, each rule's measure and
        flag, `by_rules`, and `abnormal`."""
        s, run = self.settings, walks.run
        found = run(_routes, self.hall, s.central_zone, s.through_centre)
        found = found | run(features.motion) | run(features.occupation, s.cell_m)
        legs = run(rules.legs)
        walked, shortest = run(_ways, self.hall, s.detour_ratio, s.detour_m)
        found |= {
            "stay_s": run(rules.longest_stay, s.stay_seconds, s.stay_m),
            "turns": rules.turns_back(legs, s.pacing_leg_m, s.pacing_degrees),
            "loop_m2": legs["loop_m2"],
            "walked_m": walked,
            "shortest_m": shortest,
        }
        found |= {
            "stay": found["stay_s"] > 0,
            "pacing": found["turns"] >= s.pacing_turns,
            "lapping": found["loop_m2"] >= s.loop_m2,
            "inefficiency": _is_detour(walked, shortest, s.detour_ratio, s.detour_m),
        }
        found["abnormal"] = found["by_rules"] = np.any([found[rule] for rule in RULES], axis=0)
        if self.model:
            found["abnormal"] = run(_predict, self.model)
        return found


def _routes(paths: Paths, hall: Hall, central_zone: str | None, through_centre: bool) -> Columns:
    centre, each = hall.centre(central_zone), paths.each
    origin, destination = (hall.entrance(each[f"x{n}"], each[f"y{n}"], centre) for n in "01")
    fragment = np.full(paths.walks, "", object)
    if through_centre:
        if centre is None:
            raise InputError("Walks must cross the central zone, but no zone is the central one.")
        crossed = paths.total(shapes.holds(hall.zones[centre], paths.x, paths.y)) > 0
        fragment[~crossed] = NOT_CENTRAL
    fragment[(origin == "") | (destination == "")] = NO_ENTRANCE
    return each | {"origin": origin, "destination": destination, "fragment": fragment}


def _ways(paths: Paths, hall: Hall, ratio: float, extra_m: float) -> tuple[np.ndarray, np.ndarray]:
    """The metres walked, with the least that gaps can hide, and those of the shortest way. Walls
    only lengthen that, so they are looked at only where the straight line shows a detour."""
    walked = paths.total(paths.step) + paths.each["unseen"]
    shortest = np.zeros(paths.walks)
    seen = np.flatnonzero(np.bincount(paths.walk, minlength=paths.walks))
    first, last = np.searchsorted(paths.walk, seen), np.searchsorted(paths.walk, seen, "right") - 1
    starts, ends = (np.column_stack([paths.x[at], paths.y[at]]) for at in (first, last))
    shortest[seen] = np.hypot(*(ends - starts).T)
    if hall.walls:
        for at in np.flatnonzero(_is_detour(walked, shortest, ratio, extra_m)[seen]):
            shortest[seen[at]] = hall.walls.shortest(starts[at], ends[at])
    return walked, shortest


def _is_detour(
    walked: np.ndarray, shortest: np.ndarray, ratio: float, extra_m: float
) -> np.ndarray:
    return (walked >= ratio * shortest) & (walked - shortest >= extra_m)


def _predict(paths: Paths, model: Model) -> np.ndarray:
    """On the cells that the model was trained with, wherever the slider stands."""
    found = features.motion(paths) | features.occupation(paths, model.cell_m)
    return model.predict(np.column_stack([found[name] for name in features.FEATURES]))


def reasons(walk: Any) -> list[str]:
    """What the rules found in one row of verdicts, in words."""
    texts = {
        "stay": f"stood for {walk.stay_s:,.0f} s",
        "pacing": f"turned back {({1: 'once', 2: 'twice'}).get(walk.turns, f'{walk.turns} times')}",
        "lapping": f"looped round {walk.loop_m2:,.0f} m²",
        "inefficiency": f"walked {walk.walked_m:,.0f} m where {walk.shortest_m:,.0f} m would do",
    }
    return [text for rule, text in texts.items() if getattr(walk, rule)]
