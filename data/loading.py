"""Every way in which a dataset changes. Each change lands whole, or not at all."""

import datetime as dt
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ridelens.data import workers
from ridelens.data.building.build import build
from ridelens.data.errors import InputError, Question
from ridelens.data.progress import Progress, portion, silent
from ridelens.data.reading.declarations import Plan, Reading
from ridelens.data.reading.files import stage_files
from ridelens.data.reading.kinds import kinds
from ridelens.data.reading.options import ReadOptions
from ridelens.data.reading.plan import check_kind, make_plan
from ridelens.data.rules import MERGE_SIGN, Rules
from ridelens.data.store import mending, soundness
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.manifest import Build, Load, Manifest, Source, ride_sources
from ridelens.data.store.workspace import Workspace, new_id


@dataclass(frozen=True)
class Ready:
    """A table that has been read, and waits in a scratch folder to join a dataset."""

    source: Source
    folder: Path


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
        progress: Called with the share done, from 0 to 1, and what is happening.

    Returns the dataset as it now is. Raises `Question` if the files leave something open.
    """
    workspace.folder(name)
    settings = dict(settings or {})
    kind = settings.pop("kind", kind)
    check_kind(kind)
    known = Rules.specs()
    for each in kinds().values():
        known |= each.options.specs()
    for unknown in settings.keys() - set(known):
        raise InputError(f"There is no setting {unknown}. Choose from: {', '.join(known)}.")
    rules = {key: settings.pop(key) for key in Rules.model_fields if key in settings}
    ruled = (workspace.open(name).rules if workspace.has(name) else Rules()).with_text(rules)
    encoding = ReadOptions().with_text({"encoding": settings.get("encoding", "")}).encoding
    earlier = earlier_sources(workspace, name)
    with workspace.scratch() as scratch:
        tables = stage_files(list(map(Path, paths)), scratch, encoding, portion(progress, 0, 0.4))
        plans = [make_plan(table, kind, columns, settings, earlier, ruled) for table in tables]
        wanted = [plan for plan in plans if not is_bystander(plan, plans)]
        ready = read_plans(wanted, scratch, portion(progress, 0.4, 0.7))
        if left_out := [plan.table.name for plan in plans if plan not in wanted]:
            note = f"Left out, for lack of the columns: {', '.join(left_out)}."
            first = ready[0].source
            ready[0] = replace(
                ready[0], source=first.model_copy(update={"notes": (*first.notes, note)})
            )
        for table in tables:
            table.path.unlink()
        return add(workspace, name, ready, rules, portion(progress, 0.7, 1))


def earlier_sources(workspace: Workspace, name: str) -> list[Source]:
    loads = workspace.open(name).manifest.loads if workspace.has(name) else ()
    return [source for load in loads for source in load.sources]


def is_bystander(plan: Plan, plans: Sequence[Plan]) -> bool:
    """A sheet of notes, say, in a workbook or zip whose other tables are the data."""
    container = plan.table.container
    if (
        not container
        or plan.fits
        or any(role in plan.proposal.columns for role in ("start", "time"))
    ):
        return False
    return any(other.fits and other.table.container == container for other in plans)


def read_plans(plans: Sequence[Plan], scratch: Path, progress: Progress = silent) -> list[Ready]:
    """Read each table. One whose dates are ambiguous follows its like, if they settle the order."""
    tried = workers.each(
        partial(_try_reading, scratch), plans, lambda done: progress(done, "Checking rows")
    )
    orders = {
        plan.table.layout: found[1].date_order
        for plan, found in zip(plans, tried, strict=True)
        if found and found[1].date_order
    }
    return [
        (found or _read(replace(plan, order_hint=orders.get(plan.table.layout)), scratch))[0]
        for plan, found in zip(plans, tried, strict=True)
    ]


def _try_reading(scratch: Path, plan: Plan) -> tuple[Ready, Reading] | None:
    """None if the order of day and month is open."""
    try:
        return _read(plan, scratch)
    except Question as question:
        if question.option != "date_order":
            raise
        return None


def _read(plan: Plan, scratch: Path) -> tuple[Ready, Reading]:
    table, folder = plan.table, scratch / new_id()
    folder.mkdir()
    try:
        if plan.doubt:
            raise plan.doubt
        reading = plan.declaration.read(plan, folder)
    except Question as question:
        question.about = table.name
        raise
    options = plan.options.changed(date_order=reading.date_order, encoding=table.encoding or None)
    zone = {"timezone": plan.rules.timezone} if reading.from_utc else {}
    without_role = (c for c in table.header if c not in plan.proposal.columns.values())
    source = Source(
        id=folder.name,
        name=table.name,
        kind=plan.kind,
        digest=table.digest,
        header=table.header,
        columns=plan.proposal.with_unused,
        options=options.to_text() | zone,
        rows=reading.rows,
        hourly=reading.hourly,
        notes=tuple(reading.notes),
        account=reading.account,
        unused=tuple(without_role if reading.unused is None else reading.unused),
    )
    return Ready(source, folder), reading


def add(
    workspace: Workspace,
    name: str,
    ready: Sequence[Ready],
    rules: Mapping[str, str] | None = None,
    progress: Progress = silent,
    made_up: bool = False,
) -> Dataset:
    """Add tables as one load. A made-up load replaces made-up data, and never mixes with real."""

    def with_load(old: Manifest | None) -> tuple[tuple[Load, ...], Rules]:
        if old and old.loads and old.made_up != made_up:
            held = "made-up data" if old.made_up else "your own data"
            raise InputError(f"The dataset {name} holds {held}. Choose another name.")
        loads = old.loads if old and not made_up else ()
        number = loads[-1].number + 1 if loads else 1
        at = dt.datetime.now().astimezone().replace(microsecond=0)
        load = Load(number=number, at=at, sources=tuple(item.source for item in ready))
        return (*loads, load), (old.rules if old else Rules()).with_text(rules or {})

    return _change(workspace, name, with_load, progress, ready, made_up)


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
        return tuple(load for load in old.loads if load.number != gone), old.rules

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
    ready: Sequence[Ready] = (),
    made_up: bool | None = None,
) -> Dataset:
    """Under the lock: apply `change` to the latest manifest, build, and switch over."""
    with workspace.locked(name), workspace.scratch() as scratch:
        dataset = workspace.open(name) if workspace.has(name) else None
        old = dataset.manifest if dataset else None
        loads, rules = change(old)
        new = {f"sources/{item.source.id}": item.folder for item in ready}
        if dataset and _can_keep_build(dataset, loads, rules):
            built = dataset.manifest.build
        else:
            built = _build(dataset, loads, rules, scratch / "build", progress, ready)
            new[f"builds/{built.id}"] = scratch / "build"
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
        return workspace.commit(name, manifest, new)


def _can_keep_build(dataset: Dataset, loads: tuple[Load, ...], rules: Rules) -> bool:
    return (
        ride_sources(loads) == ride_sources(dataset.manifest.loads)
        and rules.gives_same_rides(dataset.rules)
        and soundness.is_build_sound(dataset.tables, dataset.manifest.build, thorough=False)
    )


def _build(
    dataset: Dataset | None,
    loads: tuple[Load, ...],
    rules: Rules,
    out: Path,
    progress: Progress,
    ready: Sequence[Ready] = (),
) -> Build:
    """Build from the loads' sources. Each is either `ready`, or stored in the dataset."""
    sources = ride_sources(loads)
    folders = {item.source.id: item.folder for item in ready}
    if dataset is None:
        return build(sources, folders, rules, out, progress)
    stored = [source for source in sources if source.id not in folders]
    folders |= {source.id: dataset.folder / "sources" / source.id for source in stored}
    with dataset.diagnosis.of_building(stored):
        return build(sources, folders, rules, out, progress)
