"""Turns a failure to read a dataset into an error that names what is damaged and how to mend it.

Parquet files are checked only after a read has failed, so queries of a sound dataset do not wait.
"""

import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb

from ridelens.data import words
from ridelens.data.errors import Question, StoreError
from ridelens.data.store import manifest as manifests
from ridelens.data.store import soundness
from ridelens.data.store.manifest import Manifest, Source, ride_sources

NOT_ABOUT_FILES = (
    duckdb.BinderException,
    duckdb.CatalogException,
    duckdb.InterruptException,
    duckdb.ParserException,
)
"""Errors of the query itself, for which no file is worth checking."""


@dataclass(frozen=True)
class Diagnosis:
    """For the version of the dataset in `folder` that `manifest` describes."""

    folder: Path
    manifest: Manifest

    @contextmanager
    def of_queries(self, tables: Path) -> Iterator[None]:
        """Goes round queries of the sources, of the build in `tables`, or of its results."""
        try:
            yield
        except NOT_ABOUT_FILES:
            raise
        except (duckdb.Error, OSError, UnicodeDecodeError) as error:
            # The quick checks come first: the thorough ones read the whole dataset.
            self.check(tables, thorough=False)
            self._drop_results(_results_named(tables, str(error)))
            self.check(tables, thorough=True)
            self._drop_results(_damaged_results(tables))
            if isinstance(error, duckdb.IOException):
                raise StoreError(f"The dataset {self._name} cannot be read: {error}") from error
            raise

    @contextmanager
    def of_building(self, sources: Sequence[Source]) -> Iterator[None]:
        """Goes round a build from these stored sources."""
        try:
            yield
        except Question:
            raise
        # On Spark, a damaged file comes back as one of Spark's own errors.
        except Exception as error:
            if damaged := soundness.damaged_sources(self.folder, sources, thorough=True):
                # The failed change may have been meant to mend other sources. They stay damaged.
                others = [source for source in self.manifest.sources if source not in sources]
                damaged += soundness.damaged_sources(self.folder, others, thorough=True)
                raise self._sources_error(damaged) from error
            raise

    def check_sources(self, thorough: bool) -> None:
        """Raise a StoreError if a source is damaged."""
        if damaged := soundness.damaged_sources(self.folder, self.manifest.sources, thorough):
            raise self._sources_error(damaged)

    def check(self, tables: Path, thorough: bool) -> None:
        """Raise a StoreError if a source, or the build in `tables`, is damaged."""
        self.check_sources(thorough)
        if not soundness.is_build_sound(tables, self.manifest.build, thorough):
            origin = _file_names(ride_sources(self.manifest.loads))
            raise self._error(
                [self.manifest.build.id],
                f"the tables built from {origin}" if origin else "its table of rides",
                f"{self._how_to_repair} That builds the tables again, and loses nothing.",
            )

    def document(self, name: str) -> bytes:
        """The content of a document that the manifest names. A StoreError if it is damaged."""
        content = soundness.sound_document(self.folder, self.manifest, name)
        if content is None:
            path = soundness.document_path(self.folder, self.manifest, name)
            raise self._error(
                [self.manifest.documents[name]],
                document_title(name),
                f"If you have a backup, restore {path} from it. If not, the dataset can go on "
                f"without that file. {self._how_to_repair}",
            )
        return content

    def _sources_error(self, damaged: Sequence[Source]) -> StoreError:
        files = _file_names(damaged)
        what = f"its stored copy of {files}"
        ids = [source.id for source in damaged]
        if self.manifest.made_up:
            return self._error(ids, what, f"To make it again, run `{self._command('demo')}`.")

        loads = [load for load in self.manifest.loads if set(ids) & load.source_ids]
        if len(damaged) == 1:
            mend = f"To mend it, load {files} into this dataset again."
        else:
            mend = "To mend it, load those files into this dataset again, all in one load."
        for source in damaged:
            if answers := _answers(source):
                mend += f" {source.name} was read with {answers}."
        # Undoing is offered only if it takes out every damaged source and no sound one.
        if [load.source_ids for load in loads] == [set(ids)]:
            number = loads[0].number
            give_up = f"undo load {number}: `{self._command('undo')} {number}`"
        else:
            give_up = f"run `{self._command('repair')} --discard`"
        return self._error(ids, what, f"{mend} To go on without that data, {give_up}.")

    def _drop_results(self, results: Sequence[Path]) -> None:
        """Remove the folders of these damaged results, if there are any, and say so."""
        if results:
            for result in results:
                shutil.rmtree(result, ignore_errors=True)
            raise StoreError(
                f"A result kept for the dataset {self._name} was damaged, and has been removed. "
                "It will be made again: reload the page, or run the command once more."
            )

    def _error(self, ids: Sequence[str], what: str, advice: str) -> StoreError:
        """`ids` are the folders that cannot be read. Those of an old version are simply gone."""
        exists = (self.folder / manifests.FILE_NAME).exists()
        if not exists or not set(ids) <= manifests.read(self.folder).folder_ids:
            return StoreError(f"The dataset {self._name} has changed. Open it again.")
        return StoreError(f"The dataset {self._name} is damaged: {what} cannot be read. {advice}")

    @property
    def _name(self) -> str:
        return self.folder.name

    @property
    def _how_to_repair(self) -> str:
        return f"Press Repair on the Data page, or run `{self._command('repair')}`."

    def _command(self, verb: str) -> str:
        name = f'"{self._name}"' if " " in self._name else self._name
        return f"ridelens {verb} {name}"


def document_title(name: str) -> str:
    return soundness.JSON_DOCUMENTS.get(name, f"the document {name}")


def _file_names(sources: Sequence[Source]) -> str:
    return words.listing(dict.fromkeys(source.name for source in sources), most=12)


def _answers(source: Source) -> str:
    """The options that a user may have to give again. The usual encoding is left out, and so is
    the order of dates, which the next load takes over."""
    return words.listing(
        (
            f"{option}={value}"
            for option, value in source.options.items()
            if option != "date_order" and (option, value) != ("encoding", "utf_8")
        ),
        most=len(source.options),
    )


def _results_named(tables: Path, message: str) -> list[Path]:
    """The folders of this build's results that an error's message names."""
    keys = re.findall(rf"{re.escape(tables.name)}[/\\]results[/\\](\w[\w.-]*)[/\\]", message)
    return [tables / "results" / key for key in keys]


def _damaged_results(tables: Path) -> list[Path]:
    """A folder whose name has a suffix is still being written or removed, and is left alone."""
    finished = (folder for folder in (tables / "results").glob("*/") if not folder.suffix)
    return [
        folder
        for folder in finished
        if not soundness.are_sound(folder.glob("*.parquet"), thorough=True)
    ]
