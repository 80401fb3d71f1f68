"""Every way in which a dataset changes. Each change lands whole, or not at all."""

import datetime as dt
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ridelens.data import official
from ridelens.data.building.build import build
from ridelens.data.building.recent import Earlier
from ridelens.data.errors import InputError, Question
from ridelens.data.intake import accounts, replacing
from ridelens.data.intake.answers import Instructions
from ridelens.data.intake.readings import Ready
from ridelens.data.intake.unattended import Batch, read_files
from ridelens.data.progress import Progress, portion, silent
from ridelens.data.rules import MERGE_SIGN, Rules
from ridelens.data.store import mending, results, soundness
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.manifest import (
    Build,
    Load,
    Manifest,
    Source,
    ride_sources,
    sources_in_force,
    without,
)
from ridelens.data.store.workspace import Workspace, new_id


def load_files(
    workspace: Workspace,
    name: str,
    kind: str,
    paths: Sequence[Path | str],
    columns: Mapping[str, str] | None = None,
    settings: Mapping[str, str] | None = None,
    progress: Progress = silent,
) -> Dataset:
    """Load files into a dataset, creating it if need be. The load lands whole, or not at all.

    Parameters:
        workspace: Where the dataset is stored, usually `Workspace.default()`.
        name: The dataset's name.
        kind: What the files hold, such as "rides", "taps", "stations" or "counts"; or "auto".
        paths: Files or folders.
        columns: The name of the column that has each role, as in {"start": "Boarding time"}.
        settings: Answers about the files and rules of the dataset, as text: {"country": "MX"}.
            Here and in `columns`, a name may follow a file's, as in {"in.csv:counted": "entries"}.
            It then holds for that file alone.
        progress: Called with the share done, from 0 to 1, and what is happening.

    Returns the dataset as it now is. Raises `Question` if the files leave something open.
    """
    instructions = Instructions.parse(kind, columns or {}, settings or {})
    return load(workspace, name, paths, instructions, progress).dataset


@dataclass(frozen=True)
class Loaded:
    batch: Batch
    dataset: Dataset


def load(
    workspace: Workspace,
    name: str,
    paths: Sequence[Path | str],
    instructions: Instructions,
    progress: Progress = silent,
    *,
    dry_run: bool = False,
    made_up: bool = False,
) -> Loaded:
    """`load_files`, with how each file was read. After a dry run nothing is stored, and of the
    dataset as it would be only the manifest can be read."""
    old = workspace.open(name).manifest if workspace.has(name) else None
    loads = old.loads if old and not made_up else ()
    rules = (old.rules if old else Rules()).with_text(instructions.rules)
    with workspace.scratch() as scratch:
        batch = read_files(
            list(map(Path, paths)), instructions, loads, rules, scratch, portion(progress, 0, 0.7)
        )
        adding = partial(
            add,
            workspace,
            name,
            rules=instructions.rules,
            progress=portion(progress, 0.7, 1),
            left_out=batch.left_out,
            made_up=made_up,
        )
        try:
            dataset = _add_unless_in_doubt(adding, batch.ready, sources_in_force(loads), dry_run)
        except Question as question:
            question.one_of_several = bool(question.about) and len(batch.ready) > 1
            raise
    return Loaded(batch, dataset)


def _add_unless_in_doubt(
    adding: Callable[..., Dataset], ready: Sequence[Ready], in_force: list[Source], dry_run: bool
) -> Dataset:
    """A file replaces its namesake unasked if that has no riders beyond the new file's."""
    asked = {
        item.source.name: question
        for item in ready
        if (question := replacing.question(item.source, in_force))
    }
    if not asked:
        return adding(ready, dry_run=dry_run)
    first, *others = asked
    question = asked[first]
    question.also_about = others
    instead = [
        replace(item, source=replacing.answered(item.source, "true"))
        if item.source.name in asked
        else item
        for item in ready
    ]
    try:
        with_both = replacing.riders(adding(ready, dry_run=True).facts)
    except Question as overlap:
        raise asked.get(overlap.about, overlap) from None

    def check_same_riders(replaced: Dataset) -> None:
        if replacing.riders(replaced.facts) != with_both:
            raise question

    return adding(instead, dry_run=dry_run, check=check_same_riders)


def add(
    workspace: Workspace,
    name: str,
    ready: Sequence[Ready],
    rules: Mapping[str, str],
    progress: Progress = silent,
    *,
    left_out: Sequence[str] = (),
    dry_run: bool = False,
    made_up: bool = False,
    check: Callable[[Dataset], None] | None = None,
) -> Dataset:
    """Add tables as one load. A made-up load replaces made-up data, and never mixes with real.
    `check` sees the dataset as it would be, and raises to stop the load."""
    first, *rest = (item.noting(item.remembered) for item in ready)
    ready = [first.noting(accounts.left_out(left_out)), *rest]

    def with_load(old: Manifest | None) -> tuple[tuple[Load, ...], Rules]:
        if old and old.loads and old.made_up != made_up:
            held = "made-up data" if old.made_up else "your own data"
            raise InputError(f"The dataset {name} holds {held}. Choose another name.")
        loads = old.loads if old and not made_up else ()
        number = loads[-1].number + 1 if loads else 1
        at = dt.datetime.now().astimezone().replace(microsecond=0)
        in_force = sources_in_force(loads)
        sources = tuple(replacing.as_answered(item.source, in_force) for item in ready)
        load = Load(number=number, at=at, sources=sources)
        return (*loads, load), (old.rules if old else Rules()).with_text(rules)

    def check_all(new: Dataset, old: Dataset | None) -> None:
        if check:
            check(new)
        official.check(new, old)

    return _change(workspace, name, with_load, progress, check_all, ready, made_up, dry_run)


def create(workspace: Workspace, name: str) -> Dataset:
    """An empty dataset."""

    def empty(old: Manifest | None) -> tuple[tuple[Load, ...], Rules]:
        if old:
            raise InputError(f"There is a dataset called {name} already.")
        return (), Rules()

    return _change(workspace, name, empty, silent)


def undo(
    workspace: Workspace, name: str, number: int | None = None, progress: Progress = silent
) -> Dataset:
    """Take back the load with this number, or the last."""
    workspace.open(name)

    def without_load(old: Manifest | None) -> tuple[tuple[Load, ...], Rules]:
        if not old or not old.loads:
            raise InputError(f"The dataset {name} has no load to undo.")
        gone = old.loads[-1].number if number is None else number
        if gone not in (numbers := [load.number for load in old.loads]):
            raise InputError(f"{name} has no load {gone}. It has: {', '.join(map(str, numbers))}.")
        return without(old.loads, old.loads[numbers.index(gone)].source_ids), old.rules

    return _change(workspace, name, without_load, progress)


def change_rules(
    workspace: Workspace, name: str, change: Callable[[Rules], Rules], progress: Progress = silent
) -> Dataset:
    workspace.open(name)
    return _change(
        workspace,
        name,
        lambda old: (old.loads, change(old.rules)) if old else ((), Rules()),
        progress,
        official.check,
    )


def merge_stations(
    workspace: Workspace, name: str, merges: Mapping[str, str], progress: Progress = silent
) -> Dataset:
    """Count each spelling in `merges` as the station that it maps to."""
    known = set(workspace.open(name).query("SELECT station FROM stations").station)
    for unknown in sorted({*merges, *merges.values()} - known):
        raise InputError(f"The dataset {name} has no station {unknown}.")
    added = tuple(f"{old}{MERGE_SIGN}{new}" for old, new in merges.items())
    return change_rules(
        workspace, name, lambda old: old.changed(merges=old.merges + added), progress
    )


def repair(
    workspace: Workspace, name: str, discard: bool = False, progress: Progress = silent
) -> Dataset:
    """Check every stored file, and build the rides again from the sources.

    A damaged source cannot be made again. It raises a StoreError that names the file to load, and
    nothing changes; with `discard`, it is taken out of its load instead. A damaged document is
    taken out of use, and what is left of it is kept in the dataset's folder `damaged`.
    """
    with workspace.locked(name), workspace.scratch() as scratch:
        dataset = workspace.open(name)
        old = dataset.manifest
        progress(0, "Checking the stored files")
        if discard:
            loads = mending.without_damaged_sources(dataset)
        else:
            dataset.diagnosis.check_sources(thorough=True)
            loads = old.loads
        built = _build(dataset, loads, old.rules, scratch / "build", portion(progress, 0.2, 1))
        documents = mending.set_damaged_documents_aside(dataset)
        manifest = old.model_copy(
            update={"version": new_id(), "loads": loads, "build": built, "documents": documents}
        )
        return workspace.commit(name, manifest, {f"builds/{built.id}": scratch / "build"})


@contextmanager
def trying_rules(workspace: Workspace, dataset: Dataset, rules: Rules) -> Iterator[Dataset]:
    """The dataset as it would be under other rules, without storing that."""
    if rules == dataset.rules:
        yield dataset
        return
    manifest = dataset.manifest.model_copy(update={"rules": rules, "version": new_id()})
    tried = replace(dataset, manifest=manifest, version=manifest.version)
    if rules.gives_same_rides(dataset.rules):
        yield tried
        return
    with workspace.scratch() as scratch:
        built = _build(dataset, manifest.loads, rules, scratch / "build", silent)
        manifest = manifest.model_copy(update={"build": built})
        yield replace(tried, manifest=manifest, tables=scratch / "build")


def _change(
    workspace: Workspace,
    name: str,
    change: Callable[[Manifest | None], tuple[tuple[Load, ...], Rules]],
    progress: Progress,
    check: Callable[[Dataset, Dataset | None], None] | None = None,
    ready: Sequence[Ready] = (),
    made_up: bool | None = None,
    dry_run: bool = False,
) -> Dataset:
    """Under the lock: apply `change` to the latest manifest, build, `check` the new dataset
    against the old, and switch over."""
    with workspace.locked(name), workspace.scratch() as scratch:
        dataset = workspace.open(name) if workspace.has(name) else None
        old = dataset.manifest if dataset else None
        loads, rules = change(old)
        new = {f"sources/{item.source.id}": item.folder for item in ready}
        earlier = _earlier(dataset, loads, rules) if dataset else None
        if earlier and earlier.sources == len(ride_sources(loads)):
            built, tables = earlier.build, earlier.tables
        else:
            tables = scratch / "build"
            built = _build(dataset, loads, rules, tables, progress, ready, earlier)
            new[f"builds/{built.id}"] = tables
        if made_up is None:
            made_up = bool(old and old.made_up)
        manifest = Manifest(
            version=new_id(),
            made_up=made_up,
            rules=rules,
            loads=loads,
            build=built,
            documents=old.documents if old else {},
        )
        tried = Dataset(name, manifest.version, manifest, workspace.folder(name), tables)
        if check:
            check(tried, dataset)
        if dry_run:
            return tried
        changed = workspace.commit(name, manifest, new)
        if dataset:
            results.take_over(changed, dataset)
        return changed


def _earlier(dataset: Dataset, loads: tuple[Load, ...], rules: Rules) -> Earlier | None:
    """The dataset's build, if it is sound and the change at most adds sources to it."""
    build, had = dataset.manifest.build, ride_sources(dataset.manifest.loads)
    holds = (
        ride_sources(loads)[: len(had)] == had
        and rules.gives_same_rides(dataset.rules)
        and soundness.is_build_sound(dataset.tables, build, thorough=False)
        and (dataset.tables / "daily.parquet").exists()
    )
    return Earlier(build, dataset.tables, len(had)) if holds else None


def _build(
    dataset: Dataset | None,
    loads: tuple[Load, ...],
    rules: Rules,
    out: Path,
    progress: Progress,
    ready: Sequence[Ready] = (),
    earlier: Earlier | None = None,
) -> Build:
    """Build from the loads' sources. Each is either `ready`, or stored in the dataset."""
    sources = ride_sources(loads)
    folders = {item.source.id: item.folder for item in ready}
    new = set(folders)
    if dataset is None:
        return build(sources, folders, rules, out, progress, new)
    stored = [source for source in sources if source.id not in folders]
    folders |= {source.id: dataset.folder / "sources" / source.id for source in stored}
    with dataset.reading() if earlier else nullcontext(), dataset.diagnosis.of_building(stored):
        return build(sources, folders, rules, out, progress, new, earlier)
