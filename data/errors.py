"""The errors that a user can cause and mend. Their text is shown as it is, with no traceback."""

from collections.abc import Mapping, Sequence
from typing import Any


class RidelensError(Exception):
    """Base of every error meant for users."""


class InputError(RidelensError):
    """A file, name or setting that cannot be used."""


class NoRows(InputError):
    """A file that can be opened, but has no row of data."""


class StoreError(RidelensError):
    """A dataset that is missing or cannot be read or written."""


class CannotAnswer(RidelensError):
    """An analysis that this dataset, with these filters, has no data for."""


class Question(InputError):
    """Something that a file leaves open and that would change the result.

    The answer is the value of the reading option `option`, or, if `is_role`, the column that has
    that role. `choices` maps the possible answers to their plain wording. With `values`, each of
    them needs one of the choices, and is added to the option `<choice>_values`.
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

    def __reduce__(self) -> tuple[Any, ...]:
        """So that it can come back from another process."""
        return Question, (str(self), self.option), vars(self)
