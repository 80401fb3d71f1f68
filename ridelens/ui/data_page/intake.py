"""Files on their way in, and what the user has said about them, kept from one run to the next."""

import itertools
import shutil
import weakref
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from ridelens.data.errors import InputError, Question
from ridelens.data.intake.answers import Answers
from ridelens.data.intake.opening import Opened, Stager
from ridelens.data.intake.planning import Planner
from ridelens.data.intake.readings import TableReader
from ridelens.data.progress import Progress
from ridelens.data.reading.table import Table
from ridelens.data.rules import Rules
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.workspace import Workspace, new_id

KEY = "intake"


@dataclass
class Dialogue:
    """What has been asked about one table, and what the user has said."""

    answers: Answers = field(default_factory=Answers)
    asked: dict[str, Question] = field(default_factory=dict)
    """By option. An answered question stays, so that its answer can be changed."""
    waiting: set[str] = field(default_factory=set)
    """The options of those that hold up the load."""
    brought_up: set[str] = field(default_factory=set)
    """The options that the user wants to set, although nothing asked for them."""
    needed_help: bool = False
    refusal: str = ""
    """Why the last typed answer was not taken."""
    key: str = field(default_factory=new_id)

    def answer(self, options: Mapping[str, str]) -> None:
        self.answers = self.answers.followed_by(Answers(options=options))

    def is_answered(self, question: Question) -> bool:
        return any(self.answers.options.get(name) for name in question.answered_by)

    def note_open(self, questions: Sequence[Question]) -> None:
        """Bring `asked` up to date. Values that have been given their meaning stay on show."""
        self.asked = {
            name: old
            for name, old in self.asked.items()
            if self.is_answered(old) or name in self.brought_up
        }
        self.waiting = {question.option for question in questions}
        for question in questions:
            old = self.asked.get(question.option)
            if not (old and question.values and set(question.values) <= set(old.values)):
                self.asked[question.option] = question


class Intake:
    """One browser's scratch folder. It goes when the files are loaded, or the browser leaves."""

    def __init__(self, workspace: Workspace) -> None:
        stack = ExitStack()
        self.scratch = stack.enter_context(workspace.scratch())
        self.close = weakref.finalize(self, stack.close)
        self.reader = TableReader(self.scratch)
        self.opened = Opened()
        self.encodings: dict[str, str] = {}
        """By the name of the file."""
        self.rules: dict[str, str] = {}
        self.refused: tuple[object, Question] | None = None
        """What the build asked when Load was last pressed, after what it was given."""
        self._stager = Stager(self.scratch)
        self._saved: dict[str, Path] = {}
        self._dialogues: dict[tuple[object, ...], Dialogue] = {}
        self._planners: dict[tuple[Dataset | None, Rules], Planner] = {}

    @classmethod
    def of_browser(cls, workspace: Workspace) -> "Intake":
        if KEY not in st.session_state:
            st.session_state[KEY] = cls(workspace)
        return st.session_state[KEY]

    @staticmethod
    def finish() -> None:
        if intake := st.session_state.pop(KEY, None):
            intake.close()

    def open(self, uploads: list[UploadedFile], folder: str, progress: Progress) -> Opened:
        paths = [*map(self._save, uploads), *([Path(folder)] if folder else [])]
        self.opened = self._stager.open(paths, self.encodings.get, progress)
        return self.opened

    def dialogue(self, table: Table) -> Dialogue:
        """Another file of the same name starts afresh."""
        return self._dialogues.setdefault((table.name, table.digest, table.header), Dialogue())

    def planner(self, dataset: Dataset | None, rules: Rules) -> Planner:
        loads = dataset.manifest.loads if dataset else ()
        return self._planners.setdefault((dataset, rules), Planner(loads, rules))

    def _save(self, upload: UploadedFile) -> Path:
        """Into one folder, where the files of a GTFS feed are seen to belong together."""
        if upload.file_id not in self._saved:
            name = PureWindowsPath(upload.name).name.replace("\0", "").lstrip(".")[-80:] or "file"
            places = (
                self.scratch / f"Dropped files {number}".removesuffix(" 1") / name
                for number in itertools.count(1)
            )
            try:
                path = next(place for place in places if not place.exists())
                path.parent.mkdir(exist_ok=True)
                with path.open("wb") as file:
                    shutil.copyfileobj(upload, file)
            except OSError as error:
                raise InputError(f"{name} could not be saved: {error.strerror}.") from error
            self._saved[upload.file_id] = path
        return self._saved[upload.file_id]
