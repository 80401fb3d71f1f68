"""Boards: figures pinned with their settings and a note, stored with the dataset."""

from collections.abc import Callable

from pydantic import Field, ValidationError

from ridelens.data.errors import InputError, StoreError
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.manifest import Record
from ridelens.data.store.workspace import Workspace, new_id

DOCUMENT = "boards"


class Pin(Record):
    id: str = Field(default_factory=new_id)
    exhibit: str
    """The analysis and the figure, as in `overview.week`."""
    settings: dict[str, str] = Field(default={})
    note: str = ""

    @property
    def analysis(self) -> str:
        return self.exhibit.partition(".")[0]


class _Stored(Record):
    format: int = Field(default=1, le=1)
    boards: dict[str, tuple[Pin, ...]] = Field(default={})


def boards(dataset: Dataset) -> dict[str, tuple[Pin, ...]]:
    return _parse(dataset.document(DOCUMENT)).boards


def edit(
    workspace: Workspace, dataset: str, board: str, change: Callable[[list[Pin]], list[Pin]]
) -> Dataset:
    """Apply `change` to the board as it is now. A board exists while it has pins."""
    if not board.strip():
        raise InputError("A board needs a name.")

    def edited(content: bytes | None) -> bytes:
        every = _parse(content).boards
        every = every | {board: tuple(change(list(every.get(board, ()))))}
        return (
            _Stored(boards={name: pins for name, pins in every.items() if pins})
            .model_dump_json()
            .encode()
        )

    return workspace.edit_document(dataset, DOCUMENT, edited)


def moved(pins: list[Pin], pin: str, steps: int) -> list[Pin]:
    for at in (at for at, other in enumerate(pins) if other.id == pin):
        rest = pins[:at] + pins[at + 1 :]
        rest.insert(max(at + steps, 0), pins[at])
        return rest
    return pins


def _parse(content: bytes | None) -> _Stored:
    try:
        return _Stored.model_validate_json(content or b"{}")
    except ValidationError as error:
        raise StoreError(
            "This dataset's boards are damaged, or were stored by a newer ridelens."
        ) from error
