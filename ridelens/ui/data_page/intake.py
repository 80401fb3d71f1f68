"""Files on their way in: staged once, and kept while the user looks at their columns."""

import shutil
import weakref
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path, PureWindowsPath

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from ridelens.data.errors import InputError, Question
from ridelens.data.progress import Progress, portion
from ridelens.data.reading.bundling import find_files
from ridelens.data.reading.files import stage_files
from ridelens.data.reading.table import Table
from ridelens.data.store.workspace import Workspace, new_id

KEY = "intake"


class Intake:
    """One browser's scratch folder. It goes when the files are loaded, or the browser leaves."""

    def __init__(self, workspace: Workspace) -> None:
        stack = ExitStack()
        self.scratch = stack.enter_context(workspace.scratch())
        self.close = weakref.finalize(self, stack.close)
        self.encodings: dict[Path, str] = {}
        self.origin: dict[Table, Path] = {}
        self.answers: dict[frozenset[str], dict[str, str]] = defaultdict(dict)
        self.roles: dict[tuple[frozenset[str], str], dict[str, str]] = defaultdict(dict)
        self.questions: dict[frozenset[str], dict[str, Question]] = defaultdict(dict)
        self._saved: dict[str, Path] = {}
        self._staged: dict[tuple[Path, int, str | None], list[Table] | InputError] = {}

    @classmethod
    def of_browser(cls, workspace: Workspace) -> "Intake":
        if KEY not in st.session_state:
            st.session_state[KEY] = cls(workspace)
        return st.session_state[KEY]

    def finish(self) -> None:
        self.close()
        del st.session_state[KEY]

    def files(self, uploads: list[UploadedFile], folder: str) -> list[Path]:
        named = find_files([Path(folder).expanduser()]) if folder else []
        return [*map(self._save, uploads), *named]

    def stage(
        self, files: list[Path], progress: Progress
    ) -> tuple[list[Table], dict[Path, InputError]]:
        """The tables of the files that can be read, and what is wrong with the others."""
        tables, faults = [], {}
        for at, path in enumerate(files):
            encoding = self.encodings.get(path)
            key = path, path.stat().st_mtime_ns, encoding
            if key not in self._staged:
                own = portion(progress, at / len(files), (at + 1) / len(files))
                try:
                    self._staged[key] = stage_files([path], self.scratch, encoding, own)
                except InputError as error:
                    self._staged[key] = InputError(str(error))
            if isinstance(found := self._staged[key], InputError):
                faults[path] = found
            else:
                tables += found
                self.origin |= dict.fromkeys(found, path)
        return tables, faults

    def _save(self, upload: UploadedFile) -> Path:
        if upload.file_id not in self._saved:
            name = PureWindowsPath(upload.name).name.replace("\0", "").lstrip(".")[-80:] or "file"
            path = self.scratch / new_id() / name
            try:
                path.parent.mkdir()
                with path.open("wb") as file:
                    shutil.copyfileobj(upload, file)
            except OSError as error:
                raise InputError(f"{name} could not be saved: {error.strerror}.") from error
            self._saved[upload.file_id] = path
        return self._saved[upload.file_id]
