"""The errors that a user can cause and mend. Their text is shown as it is, with no traceback."""

from collections.abc import Mapping, Sequence
from typing import Any


class RidelensError(Exception):
    """Base of every error meant for users."""


class InputError(RidelensError):
    """A file, name or setting that cannot be used."""


class NoRows(InputError):
    """A file that can be opened, but has no row of data."""


class BadSetting(InputError):
    """A value that a setting cannot have. Its text names the setting as flags and links do."""

    labelled = ""
    """The same, with the label of the setting's control."""


class StoreError(RidelensError):
    """A dataset that is missing or cannot be read or written."""


class CannotAnswer(RidelensError):
    """An analysis that this dataset, with these filters, has no data for."""


class Question(InputError):
    """Something that a file leaves open and that would change the result.

    The answer is the value of the reading option `option`, or, if `is_role`, the column that has
    that role. `choices` maps the possible answers to their plain wording. With `values`, each of
    them needs one of the choices, and is added to the option `<choice>_values`. To answer for
    one file alone, write the option's name after that file's: `in.csv:counted`.
    """

    def __init__(
        self,
        text: str,
        option: str,
        choices: Mapping[str, str] | None = None,
        *,
        is_role: bool = False,
        example: str = "VALUE",
        values: Sequence[str] = (),
    ) -> None:
        super().__init__(text)
        self.option = option
        self.choices = dict(choices or {})
        self.is_role = is_role
        self.example = example
        self.values = values
        self.about = ""
        """The name of the table that raised it, once known."""
        self.roles: Mapping[str, Sequence[str]] = {}
        """If `is_role`: every role that is open, with the columns that may have it."""
        self.other_roles: Sequence[str] = ()
        """The usual roles that have no column either, but need none."""
        self.one_of_several = False
        """Whether the load has other tables, which the answer should leave alone."""
        self.also_about: Sequence[str] = ()
        """Those of them that ask the same."""

    @property
    def answered_by(self) -> list[str]:
        """The options that hold its answer."""
        return [f"{choice}_values" for choice in self.choices] if self.values else [self.option]

    def is_like(self, other: "Question") -> bool:
        """Whether an answer to this one would also answer the other."""
        return (self.option, self.is_role, self.choices.keys(), set(self.values)) == (
            other.option,
            other.is_role,
            other.choices.keys(),
            set(other.values),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """So that it can come back from another process."""
        return Question, (str(self), self.option), vars(self)
