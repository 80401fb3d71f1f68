"""Each station's mean days, and their smooth forms."""

import itertools
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ridelens.analytics.model.counts import gaps
from ridelens.analytics.model.counts.station_counts import DIRECTIONS, Counts
from ridelens.analytics.model.counts.typical import DAY_KINDS, OTHER
from ridelens.analytics.model.joining import among
from ridelens.data import words
from ridelens.data.days import DAY_TYPES, WORKING
from ridelens.data.errors import CannotAnswer

FEWEST_RIDERS = 50
FEWEST_HOURS = 4
QUIET_HOUR = 0.0002
"""Hours at either end of the day with less than this share of the riders are left off."""
POINTS_PER_HOUR = 4
MOST_ONE_SIDED = 0.25
"""If more stations than this count one direction alone, the other direction is left out, not they."""


@dataclass(frozen=True)
class MeanDays:
    values: np.ndarray
    """Riders an hour, by station, curve and hour."""
    curves: tuple[tuple[str, str], ...]
    """The direction and the kind of day of each curve."""
    stations: pd.DataFrame
    hours: np.ndarray
    notes: tuple[str, ...]
    left_out: int
    """The stations with too few riders."""
    counted: dict[str, int] = field(default_factory=lambda: dict.fromkeys(DAY_KINDS, 1))
    """How many days of each kind they are the mean of. A mean that the files give counts as one."""

    def curve(self, direction: str, days: str) -> np.ndarray | None:
        found = (direction, days) in self.curves
        return self.values[:, self.curves.index((direction, days))] if found else None

    @property
    def sizes(self) -> np.ndarray:
        """Entries on a working day; failing those, whatever the first curve counts."""
        return self.values[:, 0].sum(1)

    def scaled(self, scale: str) -> np.ndarray:
        """With `shape`, in percent of the station's own mean day."""
        if scale == "size":
            return self.values
        return 100 * self.values / self.values.sum(2).mean(1)[:, None, None]


def mean_days(counts: Counts, may_lack_a_side: bool = False) -> MeanDays:
    """Of counts on dates. Gaps are left out."""
    counts = counts.window()
    is_working = counts.week.is_working(counts.types)
    found = {
        (direction, kind): gaps.mean(values[:, days], 1)
        for kind, days in ((WORKING, is_working), (OTHER, ~is_working))
        for direction, values in zip(counts.directions, counts.values, strict=True)
    }
    riders = np.nansum(counts.values, (0, 2), float)
    made = _with_riders(found, riders, counts.stations, counts.hours, may_lack_a_side)
    missing = np.isnan(counts.values[..., 0][:, among(counts.stations.index, made.stations.index)])
    notes = list(made.notes)
    if left_out := (missing & ~missing.all(1, keepdims=True)).any(0).sum():
        notes.append(
            f"The means leave out {words.count(left_out, 'day')} on which a station was closed or "
            "not fully counted."
        )
    is_known = ~missing.all((0, 1))
    period = words.period(*counts.days[is_known][[0, -1]])
    counted = {WORKING: int(is_working[is_known].sum()), OTHER: int((~is_working[is_known]).sum())}
    return replace(made, notes=(f"Mean days of {period}.", *notes), counted=counted)


def by_day_type(counts: Counts, station: str) -> pd.DataFrame:
    """direction, day_type, hour, riders: one station's mean Monday, Tuesday and so on."""
    counts = counts.window()
    own = counts.values[:, counts.stations.index.get_loc(station)]
    rows = pd.concat(
        pd.DataFrame({
            "direction": direction, "day_type": DAY_TYPES[each], "hour": counts.hours,
            "riders": gaps.mean(values[counts.types == each], 0),
        })
        for direction, values in zip(counts.directions, own, strict=True)
        for each in np.unique(counts.types)
    )  # fmt: skip
    return rows.dropna(subset="riders").reset_index(drop=True)


def given_mean_days(typical: pd.DataFrame, places: pd.DataFrame, may_lack_a_side: bool) -> MeanDays:
    """Of a table that has them already: see `typical_days`."""
    places, hours = places[places.index.isin(typical.station)], np.unique(typical.hour)
    found = {}
    for kind, direction in itertools.product(DAY_KINDS, DIRECTIONS):
        own = typical[(typical.days == kind) & (typical.direction == direction)]
        grid = own.pivot(index="station", columns="hour", values="riders")
        found[direction, kind] = grid.reindex(places.index, columns=hours).fillna(0).to_numpy(float)
    return _with_riders(found, np.sum(list(found.values()), 0), places, hours, may_lack_a_side)


def _with_riders(
    found: dict[tuple[str, str], np.ndarray],
    riders: np.ndarray,
    places: pd.DataFrame,
    hours: np.ndarray,
    may_lack_a_side: bool,
) -> MeanDays:
    """The curves, hours and stations that have riders enough. Arrays are by station and hour.
    Counts `may_lack_a_side`: a station with no exit at all has no counter for them."""
    found = {curve: values for curve, values in found.items() if np.nansum(values)}
    notes, one_sided = [], np.zeros(len(places), bool)
    if len(directions := {direction for direction, _ in found}) == 1:
        notes.append(f"Only {directions.pop()} are counted.")
    elif found and may_lack_a_side:
        found, one_sided, notes = _counted_alike(found, places)
    busy = riders.sum(0)
    served = np.flatnonzero(busy >= QUIET_HOUR * busy.sum())
    if not found or served[-1] - served[0] + 1 < FEWEST_HOURS:
        raise CannotAnswer(f"A station's profile needs riders in {FEWEST_HOURS} hours of the day.")
    span = slice(served[0], served[-1] + 1)
    values = np.stack(list(found.values()), 1)[..., span]
    kept = (riders[:, span].sum(1) >= FEWEST_RIDERS) & ~np.isnan(values).any((1, 2))
    too_few, kept = ~kept & ~one_sided, kept & ~one_sided
    if kept.sum() < 4:
        raise CannotAnswer(
            f"Profiles need 4 stations with {FEWEST_RIDERS} riders or more; there are {kept.sum()}."
        )
    if too_few.any():
        notes.append(
            f"Left out, with under {FEWEST_RIDERS} riders or no whole day of some kind: "
            f"{words.listing(places['name'][too_few])}."
        )
    return MeanDays(
        values[kept], tuple(found), places[kept], hours[span], tuple(notes), (~kept).sum()
    )


def _counted_alike(
    found: dict[tuple[str, str], np.ndarray], places: pd.DataFrame
) -> tuple[dict[tuple[str, str], np.ndarray], np.ndarray, list[str]]:
    """The curves to compare, the stations that lack one of them, and notes."""
    has = {
        side: sum(np.nansum(values, 1) for (own, _), values in found.items() if own == side) > 0
        for side in DIRECTIONS
    }
    sides, notes = list(DIRECTIONS), []
    lacking = np.not_equal(has[sides[0]], has[sides[1]])
    if lacking.mean() > MOST_ONE_SIDED:
        sides = [max(DIRECTIONS, key=lambda side: np.sum(has[side]))]
        notes.append(
            f"Only {sides[0]} are compared, since {words.count(lacking.sum(), 'station')} count "
            "one direction alone."
        )
        lacking &= ~np.asarray(has[sides[0]])
    if lacking.any():
        names = words.listing(places["name"][lacking])
        notes.append(f"Left out, as counted in one direction alone: {names}.")
    return {curve: values for curve, values in found.items() if curve[0] in sides}, lacking, notes


@dataclass(frozen=True)
class Smooth:
    coefficients: np.ndarray
    """By station, curve and basis function."""
    basis: Any
    """Of scikit-fda. Its hours run from 0, and each count stands at the middle of its hour."""

    @property
    def rows(self) -> np.ndarray:
        """A station's curves side by side, in an orthonormal basis: distances between rows are
        distances between curves."""
        values, turn = np.linalg.eigh(self.basis.gram_matrix())
        root = turn * np.sqrt(values) @ turn.T
        return (self.coefficients @ root).reshape(len(self.coefficients), -1)

    @property
    def grid(self) -> np.ndarray:
        hours = self.basis.domain_range[0][1]
        return np.arange(0.5, hours - 0.49, 1 / POINTS_PER_HOUR)

    def at(self, points: np.ndarray) -> np.ndarray:
        return self.coefficients @ self.basis(points)[..., 0]

    def components(self, curve: int, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Functional PCA: the components on `grid`, their shares of variance, and the scores."""
        from skfda import FDataBasis
        from skfda.preprocessing.dim_reduction import FPCA

        curves = FDataBasis(self.basis, self.coefficients[:, curve])
        analysis = FPCA(n_components=count)
        scores = analysis.fit_transform(curves)
        shapes = analysis.components_(self.grid)[..., 0]
        # A component's sign is arbitrary. Here its largest swing points up.
        sign = np.sign(shapes[np.arange(count), abs(shapes).argmax(1)])
        return shapes * sign[:, None], analysis.explained_variance_ratio_, scores * sign


def smooth(values: np.ndarray, family: str, functions: int) -> Smooth:
    """Least squares, with no more functions than there are hours."""
    from skfda import FDataGrid
    from skfda.preprocessing.smoothing import BasisSmoother
    from skfda.representation.basis import BSplineBasis, FourierBasis

    hours = values.shape[-1]
    if family == "fourier":
        basis = FourierBasis((0, hours), min(functions | 1, hours - 1 + hours % 2))
    else:
        # With a function for nearly every hour, splines swing wildly at the ends of the day.
        basis = BSplineBasis((0, hours), max(min(functions, hours * 4 // 5), 4))
    raw = FDataGrid(values.reshape(-1, hours), np.arange(hours) + 0.5, domain_range=(0, hours))
    fitted = BasisSmoother(basis, return_basis=True).fit_transform(raw)
    return Smooth(fitted.coefficients.reshape(*values.shape[:2], -1), basis)
