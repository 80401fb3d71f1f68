"""What a user says about the files of a load: about all of them, or about those of some name."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from ridelens.data import words
from ridelens.data.errors import InputError
from ridelens.data.reading.kinds import kinds
from ridelens.data.reading.options import ReadOptions
from ridelens.data.reading.plan import AUTO, check_kind
from ridelens.data.rules import Rules
from ridelens.data.settings import Spec

LEAVE_OUT = "none"
"""In place of a kind: the table is not loaded."""
NOTHING = "Nothing to load: leave it out"


@dataclass(frozen=True)
class Answers:
    """About one table. Options are text, as a flag spells them."""

    kind: str = AUTO
    columns: Mapping[str, str] = field(default_factory=dict)
    options: Mapping[str, str] = field(default_factory=dict)

    @property
    def about_columns(self) -> tuple[object, ...]:
        """Equal for answers that give a table the same kind and roles."""
        return self.kind, *sorted(self.columns.items())

    def followed_by(self, later: "Answers") -> "Answers":
        return Answers(
            self.kind if later.kind == AUTO else later.kind,
            {**self.columns, **later.columns},
            {**self.options, **later.options},
        )


@dataclass(frozen=True)
class Instructions:
    """The flags of a load. A name written FILE:NAME is about that file alone."""

    rules: Mapping[str, str]
    for_all: Answers
    by_file: Mapping[str, Answers]

    @classmethod
    def parse(
        cls, kind: str, columns: Mapping[str, str], settings: Mapping[str, str]
    ) -> "Instructions":
        roles, values = _by_file(columns), _by_file(settings)
        general = values.setdefault("", {})
        rules = {name: general.pop(name) for name in Rules.model_fields if name in general}
        general.setdefault("kind", kind)
        found = {
            file: _answers(roles.get(file, {}), values.get(file, {})) for file in values | roles
        }
        return cls(rules, found.pop(""), found)

    def about(self, name: str) -> Answers:
        """What is said of a whole workbook or of `*.csv` gives way to what names the table."""
        answers = self.for_all
        for pattern in sorted(self.by_file, key=lambda own: (own == name, len(own))):
            if names_table(pattern, name):
                answers = answers.followed_by(self.by_file[pattern])
        return answers

    def gives_kind_of(self, name: str) -> bool:
        """Whether it says of this very table what it holds."""
        own = (said for pattern, said in self.by_file.items() if names_table(pattern, name))
        return any(said.kind != AUTO for said in own)

    def encoding_of(self, file: str) -> str | None:
        """A zip has one encoding, whichever of its tables it is said of."""
        inside = [pattern for pattern in self.by_file if pattern.startswith(f"{file}/")]
        said = (self.about(name).options.get("encoding") for name in (*inside, file))
        return ReadOptions().with_text({"encoding": next(filter(None, said), "")}).encoding

    def check_files(self, names: Collection[str]) -> None:
        for pattern in self.by_file:
            if not any(names_table(pattern, name) for name in names):
                raise InputError(
                    f"No file of this load is called {pattern}. It has: {words.listing(names, 12)}."
                )


def names_table(pattern: str, name: str) -> bool:
    """Whether this is the table's name, or that of the zip or workbook that holds it. * and ? are
    wildcards."""
    text = re.escape(pattern.replace("\\", "/")).replace(r"\*", ".*").replace(r"\?", ".")
    return bool(re.fullmatch(f"{text}(/.*|, sheet .*)?", name, re.IGNORECASE))


def option_specs() -> dict[str, Spec]:
    """The options of every kind."""
    return {name: spec for kind in kinds().values() for name, spec in kind.options.specs().items()}


def _by_file(texts: Mapping[str, str]) -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = {}
    for written, value in texts.items():
        file, _, name = written.rpartition(":")
        found.setdefault(file, {})[name] = value
    return found


def _answers(columns: Mapping[str, str], settings: dict[str, str]) -> Answers:
    kind = settings.pop("kind", AUTO)
    if kind != LEAVE_OUT:
        check_kind(kind)
    for name in settings:
        if name in Rules.model_fields:
            raise InputError(f"{name} holds for the whole dataset. Give it without a file's name.")
        if name not in option_specs():
            known = ", ".join([*Rules.specs(), "kind", *option_specs()])
            raise InputError(f"There is no setting {name}. Choose from: {known}.")
    return Answers(kind, columns, settings)
