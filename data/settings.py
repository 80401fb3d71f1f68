"""Settings declared once. Controls, links, `--set` flags, cache keys and docs all read these."""

import csv
import io
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, Self, TypeVar, get_args, get_origin
from urllib.parse import parse_qsl, urlencode

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from ridelens.data.errors import BadSetting, InputError

S = TypeVar("S", bound="Settings")

AUTO = "auto"
WANTED = {
    "date": "a date, written like 2025-12-24",
    "int": "a whole number",
    "float": "a number",
    "finite": "a number",
    "bool": "true or false",
}
"""By the first word of pydantic's type of error."""


@dataclass(frozen=True)
class Spec:
    """One setting, as a control or a manual needs it."""

    name: str
    label: str
    help: str
    unit: str
    default: Any
    annotation: Any
    low: float | None
    high: float | None
    step: float | None
    link: str
    """Its name in links. Settings with one such name share one value across the dashboard."""

    @property
    def is_list(self) -> bool:
        return get_origin(self.annotation) is tuple

    @property
    def choices(self) -> tuple[str, ...]:
        """The fixed values that it, or each of its items, can take; empty if it is free."""
        for part in (self.annotation, *get_args(self.annotation)):
            if get_origin(part) is Literal:
                return get_args(part)
        return ()

    @property
    def values(self) -> str:
        """What it can be, with its unit."""
        span = f"{self.low:g} to {self.high:g}" if self.low is not None and self.high else ""
        return f"{', '.join(self.choices) or span} {self.unit}".strip()

    @property
    def summary(self) -> str:
        """Its line in a docstring."""
        values = f" ({self.values})" if self.values else ""
        return f"{self.name}={self.default!r}{values}: {self.label}. {self.help}"


def setting(
    default: Any,
    label: str,
    help: str,
    *,
    unit: str = "",
    low: float | None = None,
    high: float | None = None,
    step: float | None = None,
    link: str = "",
) -> Any:
    """Declare a field. A default of None means that ridelens chooses, and is written `auto`."""
    return Field(
        default,
        title=label,
        description=help,
        ge=low,
        le=high,
        json_schema_extra={"unit": unit, "low": low, "high": high, "step": step, "link": link},
    )


class Settings(BaseModel):
    """Frozen, hashable, and checked once at the door."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _spelled_lists(cls, values: Any) -> Any:
        """A list that is given as one text is read as in a link, and not letter by letter."""
        specs = cls._specs()
        return (
            values
            | {
                name: _from_text(specs[name], value)
                for name, value in values.items()
                if isinstance(value, str) and name in specs and specs[name].is_list
            }
            if isinstance(values, dict)
            else values
        )

    @classmethod
    def specs(cls) -> dict[str, Spec]:
        return dict(cls._specs())

    @classmethod
    @cache
    def _specs(cls) -> dict[str, Spec]:
        specs = {}
        for name, field in cls.model_fields.items():
            extra: Any = field.json_schema_extra
            specs[name] = Spec(
                name,
                label=field.title or name,
                help=field.description or "",
                default=field.default,
                annotation=field.annotation,
                **extra | {"link": extra["link"] or name},
            )
        return specs

    def changed(self, **values: Any) -> Self:
        """A checked copy with some values replaced."""
        try:
            return self.model_validate(self.model_dump() | values)
        except ValidationError as error:
            raise self._refusal(error.errors()[0], values) from None

    def _refusal(self, problem: Mapping[str, Any], values: Mapping[str, Any]) -> BadSetting:
        cause = _cause(problem)
        if not problem["loc"]:
            refusal = BadSetting(cause)
            refusal.labelled = cause
            return refusal
        name, *item = map(str, problem["loc"])
        refusal = BadSetting(f"{name} cannot be {as_text(values.get(name))}: {cause}.")
        label = self.specs()[name].label if name in self.specs() else name
        verb = "include" if item and item[0].isdigit() else "be"
        refusal.labelled = f"“{label}” cannot {verb} {as_text(problem['input'])}: {cause}."
        return refusal

    def with_text(self, texts: Mapping[str, str]) -> Self:
        """A copy with the values that a flag or a link spells out."""
        specs = self.specs()
        for name in texts:
            if name not in specs:
                raise InputError(f"There is no setting {name}. Choose from: {', '.join(specs)}.")
        return self.changed(**{name: _from_text(specs[name], text) for name, text in texts.items()})

    def to_query(self) -> str:
        """`to_text` as one text, for a setting that holds other settings."""
        return urlencode(self.to_text())

    @classmethod
    def from_query(cls, query: str) -> Self:
        return cls().with_text(dict(parse_qsl(query)))

    def part(self, base: type[S]) -> S:
        """Those of the settings that this base class of theirs declares."""
        return base.model_construct(**{name: getattr(self, name) for name in base.model_fields})

    def in_words(self, spelled: Mapping[str, str] | None = None) -> dict[str, str]:
        """A phrase for each value that is not the default. `spelled` words some of the values."""
        texts, specs = self.to_text(), self.specs()
        return {
            name: f"{specs[name].label}: {(spelled or {}).get(name, text)} {specs[name].unit}".strip()
            for name, text in texts.items()
        }

    def to_text(self) -> dict[str, str]:
        """The values that differ from their defaults, as `with_text` reads them."""
        return {
            name: as_text(getattr(self, name))
            for name, spec in self.specs().items()
            if getattr(self, name) != spec.default
        }


def _cause(problem: Mapping[str, Any]) -> str:
    """Why pydantic refuses a value, in plain words."""
    bounds = problem.get("ctx", {})
    if "ge" in bounds:
        return f"it must be at least {bounds['ge']}"
    if "le" in bounds:
        return f"it must be at most {bounds['le']}"
    if wanted := WANTED.get(problem["type"].partition("_")[0]):
        return f"it must be {wanted}"
    return problem["msg"].removeprefix("Value error, ").replace("Input should", "it must")


def as_text(value: Any) -> str:
    if value is None:
        return AUTO
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, tuple | list):
        line = io.StringIO()
        csv.writer(line).writerow(value)
        return line.getvalue().removesuffix("\r\n")
    return str(value)


def _from_text(spec: Spec, text: str) -> Any:
    text = text.strip()
    if spec.is_list:
        items = next(csv.reader([text], skipinitialspace=True), [])
        return tuple(_choice(spec, item.strip()) for item in items if item.strip())
    if spec.default is None and text in ("", AUTO):
        return None
    return _choice(spec, text)


def _choice(spec: Spec, text: str) -> str:
    return next((choice for choice in spec.choices if choice.lower() == text.lower()), text)
