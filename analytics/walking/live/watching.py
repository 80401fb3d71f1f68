"""Follow every dataset's sensor once in this process, whether or not a browser is open."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import filelock

from ridelens.analytics.walking import stages
from ridelens.analytics.walking.live.watch import SensorView, Watch
from ridelens.data.errors import RidelensError, StoreError
from ridelens.data.store import manifest as manifests
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.workspace import Workspace
from ridelens.data.tracks import kept
from ridelens.data.tracks.sensor import KEEP_DAYS, SensorSetup

TICK_SECONDS = 0.3
SURVEY_SECONDS, RETRY_SECONDS, EXPIRE_SECONDS = 2, 5, 3600
STARTING = SensorView(is_behind=True)
ELSEWHERE = "Another ridelens on this workspace follows the sensor. Open the board there."
FAILED = "Something went wrong in ridelens itself. The window that it was started from has details."


class Watcher:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._views: dict[str, tuple[object, SensorView]] = {}
        self._threads: dict[str, threading.Thread] = {}
        self._stopping, self._starting = threading.Event(), threading.Lock()

    def start(self) -> None:
        self._run("", self._survey)

    def stop(self) -> None:
        """Each sensor's latest rows are stored first."""
        self._stopping.set()
        for thread in list(self._threads.values()):
            thread.join(10)

    def view(self, dataset: Dataset) -> SensorView:
        """Never one that was made under an earlier set-up."""
        self._run(dataset.name, self._follow, dataset.name)
        basis, view = self._views.get(dataset.name, (None, STARTING))
        return view if basis == _basis(dataset) else STARTING

    def _run(self, name: str, work: Callable[..., None], *arguments: str) -> None:
        with self._starting:
            if not (name in self._threads and self._threads[name].is_alive()):
                self._threads[name] = threading.Thread(None, work, "sensor", arguments, daemon=True)
                self._threads[name].start()

    def _survey(self) -> None:
        expired = -float(EXPIRE_SECONDS)
        while not self._stopping.is_set():
            is_due = time.monotonic() - expired >= EXPIRE_SECONDS
            expired = time.monotonic() if is_due else expired
            for name in self.workspace.names():
                with suppress(RidelensError, OSError):
                    self._attend(name, is_due)
            self._stopping.wait(SURVEY_SECONDS)

    def _attend(self, name: str, is_due: bool) -> None:
        # Opening a dataset of an older format would rebuild it, so the manifest is asked first.
        if SensorSetup.NAME in manifests.read(self.workspace.folder(name)).documents:
            dataset = self.workspace.open(name)
            setup = stages.document(SensorSetup, dataset)
            if is_due:
                kept.expire(dataset, setup.keep_days if setup else KEEP_DAYS)
            if setup and setup.path:
                self._run(name, self._follow, name)

    def _followed(self, name: str) -> tuple[Dataset, SensorSetup] | None:
        with suppress(RidelensError):
            dataset = self.workspace.open(name)
            setup = stages.document(SensorSetup, dataset)
            if setup and setup.path and not self._stopping.is_set():
                return dataset, setup
        return None

    def _follow(self, name: str) -> None:
        while followed := self._followed(name):
            dataset, setup = followed
            try:
                with kept.lock(dataset):
                    self._watch(dataset, setup)
                continue
            except filelock.Timeout:
                problem: RidelensError = StoreError(ELSEWHERE)
            except RidelensError as error:
                problem = error
            except Exception:
                logging.getLogger(__name__).exception("Following the sensor of %s failed", name)
                problem = StoreError(FAILED)
            self._views[name] = _basis(dataset), SensorView(problem=problem)
            until = time.monotonic() + RETRY_SECONDS
            while time.monotonic() < until and self._is_current(dataset):
                self._stopping.wait(TICK_SECONDS)
        self._views.pop(name, None)

    def _watch(self, dataset: Dataset, setup: SensorSetup) -> None:
        kept.expire(dataset, setup.keep_days)
        watch = Watch(dataset, setup, time.time())
        while self._is_current(dataset):
            view = watch.tick(time.time())
            self._views[dataset.name] = _basis(dataset), view
            self._stopping.wait(0 if view.is_behind else TICK_SECONDS)
        if kept.folder(dataset).exists():
            watch.save()

    def _is_current(self, dataset: Dataset) -> bool:
        followed = self._followed(dataset.name)
        return bool(followed and _basis(followed[0]) == _basis(dataset))


def _basis(dataset: Dataset) -> Dataset:
    """Whatever changes how the sensor is read or judged."""
    return dataset.with_documents(SensorSetup.NAME, *stages.JUDGED_BY)


@cache
def watcher(workspace: Workspace) -> Watcher:
    return Watcher(workspace)
