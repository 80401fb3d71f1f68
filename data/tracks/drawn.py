"""Zones, stopping places and gates, as planners drew, named or removed them."""

import json
import re
from collections.abc import Mapping
from typing import Any, ClassVar

from pydantic import Field, model_validator

from ridelens.data.errors import InputError
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.workspace import Workspace
from ridelens.data.tracks import gates
from ridelens.data.tracks.documents import Document


class DrawnShapes(Document):
    NOUN: ClassVar[str]
    KIND: ClassVar[str] = ""
    """The kind of file that holds such shapes, if there is one."""

    shapes: dict[str, dict[str, Any]]
    """The users' own, as GeoJSON geometries by name."""
    proposed: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """The proposals that stood at the first edit and have not been changed since."""
    replaces: tuple[str, ...] = ()
    """The files that were loaded at the time. Later ones are laid over these shapes."""

    @classmethod
    def check(cls, name: str, shape: Any) -> None:
        if not shape.area:
            raise InputError(f"The {cls.NOUN} {name} has no area. Draw it again.")

    @classmethod
    def change(
        cls,
        dataset: Dataset,
        own: Mapping[str, Any],
        proposed: Mapping[str, Any],
        changes: Mapping[str, Any],
    ) -> Dataset:
        """Give the names in `changes` these shapes; None removes one. `own` and `proposed` are the
        shapes in force."""
        for name, shape in changes.items():
            if shape is not None and not name.strip():
                raise InputError(f"Give the {cls.NOUN} a name.")
            if shape is not None:
                cls.check(name, shape)
        loaded = tuple(source.id for source in dataset.manifest.sources if source.kind == cls.KIND)

        def change(old: DrawnShapes | None) -> DrawnShapes:
            # Somebody else may have drawn since this browser last looked.
            if not (old and set(loaded) <= set(old.replaces)):
                old = cls(shapes=_plain(own), proposed=_plain(proposed))
            return cls(
                shapes={n: shape for n, shape in (old.shapes | _plain(changes)).items() if shape},
                proposed={n: shape for n, shape in old.proposed.items() if n not in changes},
                replaces=loaded,
            )

        return cls.edit(Workspace.holding(dataset), dataset.name, change)


def _plain(shapes: Mapping[str, Any]) -> dict[str, Any]:
    import shapely

    return {name: s and json.loads(shapely.to_geojson(s)) for name, s in shapes.items()}


class DrawnZones(DrawnShapes):
    NAME, WHAT, NOUN, KIND = "walk-zones", "zones", "zone", "zones"
    FORMAT = 2

    format: int = 2

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, stored: Any) -> Any:
        """That held proposals among the drawn zones, where only their names tell them apart."""
        if stored.get("format") != 1:
            return stored
        zones, replaces = dict(stored["zones"]), stored.get("replaces", ())
        names = [name for name in zones if re.fullmatch(r"Zone \d+", name) and not replaces]
        proposed = {name: zones.pop(name) for name in names}
        return {"shapes": zones, "proposed": proposed, "replaces": replaces}


class DrawnPlaces(DrawnShapes):
    NAME, WHAT, NOUN = "walk-places", "stopping places", "place"


class DrawnGates(DrawnShapes):
    NAME, WHAT, NOUN, KIND = "walk-gates", "gates", "gate", "gates"

    @classmethod
    def check(cls, name: str, shape: Any) -> None:
        gates.check(name, shape)
