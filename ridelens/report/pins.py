"""Pins, brought back to life on the dataset as it is now."""

import datetime as dt
from collections.abc import Sequence
from contextlib import suppress

from ridelens.analytics import catalog
from ridelens.analytics.engine.analysis import Analysis
from ridelens.analytics.trends.analysis import Trends
from ridelens.analytics.trends.parts import PARTS
from ridelens.analytics.trends.settings import TrendSettings
from ridelens.data.errors import InputError, RidelensError
from ridelens.data.store.boards import Pin
from ridelens.data.store.dataset import Dataset
from ridelens.figures.exhibit import Exhibit, exhibits


def revive(dataset: Dataset, pin: Pin) -> tuple[Exhibit, Analysis]:
    analysis = catalog.find(pin.analysis)
    if (exhibit := exhibits(analysis.name).get(pin.exhibit)) is None:
        raise InputError(f"There is no figure {pin.exhibit}.")
    return exhibit, analysis.of(dataset, analysis.settings_class().with_text(pin.settings))


def main_pins(links: dict[str, str], allowed_by: Dataset | None = None) -> list[Pin]:
    """The main figures of every analysis, with those of these settings that it has. If
    `allowed_by` a dataset, only those that its sources of riders can fill."""
    pins = []
    for analysis in catalog.in_order():
        if allowed_by and not analysis.can_answer(allowed_by):
            continue
        specs = analysis.settings_class.specs()
        settings = {name: links[spec.link] for name, spec in specs.items() if spec.link in links}
        pins += [
            Pin(exhibit=name, settings=settings)
            for name, exhibit in exhibits(analysis.name).items()
            if exhibit.main
        ]
    return [pin for pin in pins if not allowed_by or _suits_source(allowed_by, pin)]


MONTHLY: tuple[tuple[str, dict[str, str]], ...] = (
    ("over_time", {}),
    ("years", {}),
    *((name, {"ranked_by": key}) for key in PARTS for name in ("ranking", "causes")),
    *(
        (name, {})
        for name in ("day_types", "change_map", "recovery", "revenue", "revenue_by_fare_type")
    ),
    *((name, {}) for name in ("revenue_by_line", "riders", "retention", "per_resident")),
)


def monthly_pins(dataset: Dataset, links: dict[str, str]) -> list[Pin]:
    """The monthly report. It ends with its month, so later data does not change it."""
    asked = {
        name: links[name] for name in TrendSettings.specs() if name in links and name != "ranked_by"
    }
    result = Trends.of(dataset, TrendSettings().with_text(asked))
    month = result.month
    asked |= {"month": str(month), "counted_from": result.selection.source.key}
    asked["to_date"] = str(min(month.end_time.date(), result.settings.to_date or dt.date.max))
    pins = [Pin(exhibit=f"trends.{name}", settings=asked | own) for name, own in MONTHLY]
    return [pin for pin in pins if pin.settings.get("ranked_by", "") in ("", *result.parts)]


def _suits_source(dataset: Dataset, pin: Pin) -> bool:
    """A pin that fails stays, so that the reason is shown in its place."""
    with suppress(RidelensError):
        exhibit, result = revive(dataset, pin)
        return exhibit.suits_source(result)
    return True


def repeats_finding(dataset: Dataset, result: Analysis, earlier: Sequence[Pin]) -> bool:
    """Whether an earlier pin has this result's finding. Only the first figure stands under it."""
    for pin in (pin for pin in earlier if pin.analysis == result.name):
        with suppress(RidelensError):
            exhibit, other = revive(dataset, pin)
            is_same = (other.finding, other.scope) == (result.finding, result.scope)
            if is_same and exhibit.applies_to(other):
                return True
    return False
