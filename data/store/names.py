"""The names that users give to fare types, lines, areas, segments and clusters."""

from collections.abc import Callable
from typing import Literal

from pydantic import Field, ValidationError

from ridelens.data.errors import StoreError
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.manifest import Record
from ridelens.data.store.workspace import Workspace

DOCUMENT = "names"
NamedKind = Literal["fare_type", "line", "district", "area", "segment", "cluster"]


class GivenName(Record):
    """A name, with what its subject is recognised by."""

    kind: NamedKind
    name: str
    value: str = ""
    """A fare type, line or district as the files spell it, or an area's core station."""
    members: tuple[str, ...] = ()
    """The stations of an area or cluster. Of a segment, the lots of some of its cards."""
    others: tuple[str, ...] = ()
    """The stations or lots that were grouped at the same time, and lay outside it."""


class _Document(Record):
    format: int = Field(default=1, le=1)
    names: tuple[GivenName, ...] = ()


def read(dataset: Dataset) -> tuple[GivenName, ...]:
    """Oldest first. They are no part of `Dataset.identity`, so a new name scans no rides again."""
    has_any = DOCUMENT in dataset.manifest.documents
    return _parse(dataset.diagnosis.document(DOCUMENT) if has_any else None)


def edit(
    workspace: Workspace, dataset: str, change: Callable[[list[GivenName]], list[GivenName]]
) -> Dataset:
    """Apply `change` to the names as they are now."""

    def edited(content: bytes | None) -> bytes | None:
        names = tuple(change(list(_parse(content))))
        return _Document(names=names).model_dump_json().encode() if names else None

    return workspace.edit_document(dataset, DOCUMENT, edited)


def _parse(content: bytes | None) -> tuple[GivenName, ...]:
    try:
        return _Document.model_validate_json(content or b"{}").names
    except ValidationError as error:
        raise StoreError(
            "This dataset's names are damaged, or were stored by a newer ridelens."
        ) from error
