"""What planners make on the Walking page, as versioned JSON. docs/walking.md has the formats."""

import base64
import io
import json
from collections.abc import Callable
from typing import ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ridelens.data.errors import InputError, StoreError
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.workspace import Workspace

PLAN_PIXELS = 1600
"""A floor plan is stored no wider or higher than this, since it travels with every figure."""


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Document(Part):
    NAME: ClassVar[str]
    WHAT: ClassVar[str]
    FORMAT: ClassVar[int] = 1

    format: int = 1

    @classmethod
    def parse(cls, content: bytes, origin: str) -> Self:
        try:
            stored = json.loads(content)
            if stored["format"] > cls.FORMAT:
                raise StoreError(
                    f"{origin} holds {cls.WHAT} of a newer ridelens. Upgrade to open it."
                )
            return cls.model_validate(stored)
        except (ValidationError, ValueError, KeyError, TypeError, RecursionError) as error:
            raise StoreError(
                f"{origin} does not hold {cls.WHAT} that ridelens can read."
            ) from error

    @classmethod
    def of(cls, dataset: Dataset) -> Self | None:
        content = dataset.document(cls.NAME)
        return None if content is None else cls.parse(content, f"The dataset {dataset.name}")

    @classmethod
    def version(cls, dataset: Dataset) -> str | None:
        """Changes with each edit; None if the dataset has no such document."""
        return dataset.manifest.documents.get(cls.NAME)

    @classmethod
    def edit(
        cls, workspace: Workspace, name: str, change: Callable[[Self | None], Self]
    ) -> Dataset:
        def edited(content: bytes | None) -> bytes:
            old = None if content is None else cls.parse(content, f"The dataset {name}")
            return change(old).to_bytes()

        return workspace.edit_document(name, cls.NAME, edited)

    @classmethod
    def remove(cls, workspace: Workspace, name: str) -> Dataset:
        return workspace.edit_document(name, cls.NAME, lambda _: None)

    def save(self, workspace: Workspace, name: str) -> Dataset:
        return workspace.edit_document(name, self.NAME, lambda _: self.to_bytes())

    def to_bytes(self) -> bytes:
        return self.model_dump_json().encode() + b"\n"


class WalkReference(Part):
    """A walk, known by its id and one of its points, which no other load or setting changes."""

    id: str
    t: float
    x: float
    y: float


class Correction(WalkReference):
    abnormal: bool


class Corrections(Document):
    NAME = "walk-corrections"
    WHAT = "corrections"

    corrections: tuple[Correction, ...] = ()
    """Oldest first. The last one for a walk counts."""


class FloorPlan(Document):
    NAME = "walk-floor-plan"
    WHAT = "a floor plan"

    image: str = Field(pattern=r"^data:image/(webp|png);base64,[A-Za-z0-9+/=]+$")
    bounds: tuple[float, float, float, float]
    """Its left, bottom, right and top edges, in metres."""


def correct(
    workspace: Workspace, name: str, added: list[Correction], removed: list[Correction]
) -> Dataset:
    def change(old: Corrections | None) -> Corrections:
        kept = [c for c in (old.corrections if old else ()) if c not in removed + added]
        return Corrections(corrections=(*kept, *added))

    return Corrections.edit(workspace, name, change)


def floor_plan(
    name: str, content: bytes, bounds: tuple[float, float, float, float] | None = None
) -> FloorPlan:
    """The picture, drawn afresh: nothing but its pixels is kept. By default, those are its unit."""
    from PIL import Image, ImageOps

    try:
        with Image.open(io.BytesIO(content), formats=["PNG", "JPEG", "WEBP"]) as opened:
            picture = ImageOps.exif_transpose(opened).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"{name} is not a PNG, JPEG or WebP picture that can be read.") from error
    bounds = bounds or (0, 0, *picture.size)
    picture.thumbnail((PLAN_PIXELS, PLAN_PIXELS))
    picture.save(packed := io.BytesIO(), "WEBP")
    image = f"data:image/webp;base64,{base64.b64encode(packed.getvalue()).decode()}"
    return placed(image, bounds)


def placed(image: str, bounds: tuple[float, float, float, float]) -> FloorPlan:
    left, bottom, right, top = bounds
    if left >= right or bottom >= top:
        raise InputError("The right edge must lie beyond the left, and the top above the bottom.")
    return FloorPlan(image=image, bounds=bounds)
