"""The folder that holds the datasets, and the all-or-nothing way in which they change."""

import os
import re
import shutil
import unicodedata
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import filelock
import platformdirs

from ridelens.data.disk import patiently, write_errors
from ridelens.data.errors import InputError, StoreError
from ridelens.data.store import manifest as manifests
from ridelens.data.store import migration
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.manifest import Manifest, new_id

MAX_NAME = 60
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)
FLUSHED_AT_ONCE = 8
"""A disk takes several small files in the time of one."""


@dataclass(frozen=True)
class Workspace:
    """The folder `root`, and the datasets in it."""

    root: Path

    @classmethod
    def default(cls) -> "Workspace":
        """The one that the dashboard uses: RIDELENS_HOME, or else the user's data folder."""
        home = os.environ.get("RIDELENS_HOME") or platformdirs.user_data_dir("ridelens", False)
        return cls(Path(home).expanduser().resolve())

    @classmethod
    def holding(cls, dataset: Dataset) -> "Workspace":
        return cls(dataset.folder.parent.parent)

    @property
    def is_new(self) -> bool:
        """Whether it has never held a dataset."""
        return not (self.root / "datasets").exists()

    def names(self) -> list[str]:
        """Of its datasets."""
        found = (self.root / "datasets").glob(f"*/{manifests.FILE_NAME}")
        return sorted((path.parent.name for path in found), key=str.casefold)

    def last_changed(self) -> str | None:
        found = (self.root / "datasets").glob(f"*/{manifests.FILE_NAME}")
        newest = max(found, key=lambda path: path.stat().st_mtime_ns, default=None)
        return newest.parent.name if newest else None

    def folder(self, name: str) -> Path:
        name = unicodedata.normalize("NFC", name)
        plain = all(unicodedata.category(char)[0] in "LMN" or char in " ._-" for char in name)
        if not (plain and name[:1].isalnum()) or name[-1] in " ." or len(name) > MAX_NAME:
            raise InputError(
                f"A dataset cannot be called {name!r}. Start with a letter or digit, and use up "
                f"to {MAX_NAME} letters, digits, spaces, dots, hyphens and underscores."
            )
        if WINDOWS_DEVICE.fullmatch(name):
            raise InputError(f"A dataset cannot be called {name!r}: Windows reserves that name.")
        return self.root / "datasets" / name

    def has(self, name: str) -> bool:
        return (self.folder(name) / manifests.FILE_NAME).exists()

    def open(self, name: str) -> Dataset:
        """A dataset as it is now. After a change, open it again.

        One in an older format is brought up to date first, which takes as long as a build.
        """
        self._require(name)
        folder = self.folder(name)
        manifest = manifests.read(folder)
        if manifest.format < manifests.FORMAT:
            with self.locked(name):
                return self.open(name)
        tables = folder / "builds" / manifest.build.id
        return Dataset(folder.name, manifest.version, manifest, folder, tables)

    def delete(self, name: str) -> None:
        with self._lock(name), self.scratch() as scratch:
            self._require(name)
            patiently(self.folder(name).rename, scratch / "deleted")

    def edit_document(
        self, name: str, document: str, edit: Callable[[bytes | None], bytes | None]
    ) -> Dataset:
        """Replace one of a dataset's documents by `edit` of its latest content. None removes it."""
        with self.locked(name), self.scratch() as scratch:
            dataset = self.open(name)
            documents, new = dict(dataset.manifest.documents), {}
            documents.pop(document, None)
            if (content := edit(dataset.document(document))) is not None:
                documents[document] = new_id()
                (scratch / "new").mkdir()
                (scratch / "new" / "content").write_bytes(content)
                new[f"documents/{documents[document]}"] = scratch / "new"
            return self.commit(
                name, dataset.manifest.model_copy(update={"documents": documents}), new
            )

    @contextmanager
    def locked(self, name: str) -> Iterator[None]:
        """Wait for other writers of this dataset, and have it in the present format."""
        with self._lock(name):
            if self.has(name):
                self._migrate(name)
            yield

    def _migrate(self, name: str) -> None:
        old = manifests.read(self.folder(name))
        if old.format < manifests.FORMAT:
            with self.scratch() as scratch:
                self.commit(name, *migration.migrated(self.folder(name), old, scratch))

    @contextmanager
    def _lock(self, name: str) -> Iterator[None]:
        with write_errors(), filelock.FileLock(self._private("locks") / self.folder(name).name):
            yield

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A folder on the workspace's own disk, removed afterwards. If its process is killed,
        the next call here removes it."""
        with write_errors():
            under = self._private("scratch")
            for left in under.glob("*/"):
                with suppress(filelock.Timeout), filelock.FileLock(f"{left}.lock", timeout=0):
                    _remove_scratch(left)
            folder = under / new_id()
            with filelock.FileLock(f"{folder}.lock", thread_local=False):
                try:
                    folder.mkdir()
                    yield folder
                finally:
                    _remove_scratch(folder)

    def commit(self, name: str, manifest: Manifest, new: dict[str, Path]) -> Dataset:
        """Move the `new` folders (by their place in the dataset) in, then switch to `manifest`.

        The caller holds the lock. The version before stays on disk for queries under way.
        """
        folder = self.folder(name)
        versions = [manifest, manifests.read(folder)] if self.has(name) else [manifest]
        self._private("datasets")
        folder.mkdir(mode=0o700, exist_ok=True)
        parts = [part for staged in new.values() for part in staged.iterdir()]
        with ThreadPoolExecutor(FLUSHED_AT_ONCE) as flushing:
            list(flushing.map(_flush, parts))
        for place, staged in new.items():
            (folder / place).parent.mkdir(mode=0o700, exist_ok=True)
            staged.chmod(0o700)
            patiently(staged.rename, folder / place)
        manifests.write(folder, manifest)

        used = {folder_id for version in versions for folder_id in version.folder_ids}
        for stored in folder.glob("*/*/"):
            if stored.name not in used:
                shutil.rmtree(stored, ignore_errors=True)
        return self.open(name)

    def _require(self, name: str) -> None:
        if not self.has(name):
            known = f" There are: {', '.join(self.names())}." if self.names() else ""
            raise StoreError(f"There is no dataset called {name}.{known}")

    def _private(self, name: str) -> Path:
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self.root / name).mkdir(mode=0o700, exist_ok=True)
        return self.root / name


def _remove_scratch(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        Path(f"{folder}.lock").unlink()


def _flush(part: Path) -> None:
    part.chmod(0o600)
    with patiently(part.open, "rb+") as file:
        os.fsync(file.fileno())
