"""Which sensor a dataset follows, and how. docs/live.md has the format."""

from urllib.parse import urlsplit

from pydantic import Field

from ridelens.data.errors import InputError
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.workspace import Workspace
from ridelens.data.tracks.documents import Document

KEEP_DAYS, MOST_DAYS = 30, 3650


class SensorSetup(Document):
    NAME = "walk-sensor"
    WHAT = "the set-up of a sensor"

    path: str = ""
    """The file or folder. Empty once following has stopped."""
    columns: dict[str, str] = Field(default_factory=dict)
    answers: dict[str, str] = Field(default_factory=dict)
    """To questions about the file."""
    settings: str = ""
    """How walks are judged and when to alert, as in a link."""
    keep_days: int = Field(default=KEEP_DAYS, ge=1, le=MOST_DAYS)
    webhook: str = ""
    learn_from_row: int = 0
    """Usual levels are learnt from this stored row on."""

    @classmethod
    def change(cls, dataset: Dataset, **values: object) -> Dataset:
        """Answers are about one file, so they go when the path changes."""
        if values.get("webhook"):
            check_webhook(str(values["webhook"]))

        def changed(old: SensorSetup | None) -> SensorSetup:
            before = (old or cls()).model_dump()
            if values.get("path") not in (None, "", before["path"]) and before["path"]:
                before |= {"columns": {}, "answers": {}}
            return cls.model_validate(before | values)

        return cls.edit(Workspace.holding(dataset), dataset.name, changed)


def check_webhook(address: str) -> None:
    try:
        parts = urlsplit(address)
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or any(char.isspace() for char in address):
        raise InputError("A webhook is a web address that begins with https:// or http://.")
