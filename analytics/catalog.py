"""Every analysis: each method's folder here that has an analysis.py."""

import importlib
from pathlib import Path

from ridelens.analytics.engine.analysis import Analysis
from ridelens.data.errors import InputError

SHARED = {"engine", "model"}
"""The folders that hold no method."""


def names() -> list[str]:
    return sorted(
        {path.parent.name for path in Path(__file__).parent.glob("*/analysis.py")} - SHARED
    )


def find(name: str) -> type[Analysis]:
    if name not in names():
        raise InputError(f"There is no analysis {name}. Choose from: {', '.join(names())}.")
    module = importlib.import_module(f"{__package__}.{name}.analysis")
    return next(
        member
        for member in vars(module).values()
        if isinstance(member, type)
        and issubclass(member, Analysis)
        and vars(member).get("name") == name
    )


def title(name: str) -> str:
    return find(name).title if name in names() else name


def in_order() -> list[type[Analysis]]:
    """As a report tells them: from how many ride, to who they are, to where they go."""
    story = [
        "overview",
        "trends",
        "patterns",
        "regularity",
        "segments",
        "areas",
        "trips",
        "loads",
        "service",
        "crowding",
        "vehicles",
        "journeys",
        "scenario",
        "change",
        "profiles",
    ]
    return [find(name) for name in dict.fromkeys([*story, *names()])]


def links() -> set[str]:
    """Every setting, by its name in a link."""
    return {spec.link for name in names() for spec in find(name).settings_class.specs().values()}
