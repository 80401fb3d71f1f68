"""From the paths that a user names to tables with names of their own, and what was passed over."""

import glob
import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ridelens.data import workers
from ridelens.data.errors import InputError, NoRows, Question
from ridelens.data.progress import Progress, silent
from ridelens.data.reading import bundling
from ridelens.data.reading.files import stage_files
from ridelens.data.reading.table import Table


@dataclass
class Opened:
    tables: list[Table] = field(default_factory=list)
    file_of: dict[str, str] = field(default_factory=dict)
    """The file that each table came from, by their names."""
    among_others: set[str] = field(default_factory=set)
    """The tables that the user did not name: they came with a folder, a zip or a workbook."""
    faults: dict[str, InputError] = field(default_factory=dict)
    """Why a file could not be opened, by its name."""
    passed_over: list[str] = field(default_factory=list)
    """What else lies in the folders: empty files, other kinds of file, and folders."""


@dataclass(frozen=True)
class _Job:
    """Files that are staged together."""

    name: str
    paths: tuple[Path, ...]
    changed: tuple[int, ...]
    encoding: str | None


@dataclass(frozen=True)
class _Staged:
    tables: Sequence[Table] = ()
    fault: InputError | None = None


class Stager:
    """Stages files in a scratch folder. Each is staged once, until it or its encoding changes."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self._kept: dict[_Job, _Staged] = {}

    def open(
        self,
        paths: Sequence[Path],
        encoding_of: Callable[[str], str | None],
        progress: Progress = silent,
    ) -> Opened:
        paths = [found for path in paths for found in matching(path)]
        groups = [tuple(path.absolute() for path in bundle) for bundle in bundling.bundles(paths)]
        paths, groups = [path.absolute() for path in paths], list(dict.fromkeys(groups))
        jobs = [
            _Job(name, group, tuple(path.stat().st_mtime_ns for path in group), encoding_of(name))
            for name, group in zip(_names(groups), groups, strict=True)
        ]
        if len(jobs) == 1 and not workers.is_on_spark():
            staged = [self._stage(jobs[0], progress)]
        else:
            staged = workers.each(self._stage, jobs, lambda done: progress(done, "Reading files"))

        opened, named = Opened(passed_over=_passed_over(paths, groups)), set(paths)
        any_table = any(found.tables for found in staged)
        for job, found in zip(jobs, staged, strict=True):
            in_folder = named.isdisjoint(job.paths)
            if isinstance(found.fault, NoRows) and in_folder and any_table:
                opened.passed_over.append(f"{job.name} (no rows)")
            elif found.fault:
                opened.faults[job.name] = found.fault
            for table in found.tables:
                opened.tables.append(table)
                opened.file_of[table.name] = job.name
                if in_folder or table.container:
                    opened.among_others.add(table.name)
        return opened

    def _stage(self, job: _Job, progress: Progress = silent) -> _Staged:
        if job not in self._kept:
            folders = job.name.removesuffix(bundling.name(job.paths))
            try:
                tables = stage_files(job.paths, self.scratch, job.encoding, progress)
            except InputError as fault:
                if isinstance(fault, Question):
                    fault.about = job.name
                self._kept[job] = _Staged(fault=fault.with_traceback(None))
            else:
                self._kept[job] = _Staged([replace(t, name=folders + t.name) for t in tables])
        return self._kept[job]


def matching(path: Path) -> list[Path]:
    """What the wildcards * and ? in a path stand for. The shells of Windows pass them on as typed."""
    path = Path(os.path.expanduser(path))  # noqa: PTH111 - Path.expanduser raises for ~$book.xlsx
    if not {"*", "?"} & set(str(path)) or os.path.exists(path):  # noqa: PTH110
        return [path]
    found = sorted(glob.glob(str(path).replace("[", "[[]")))  # noqa: PTH207
    if not found:
        raise InputError(f"No file matches {path}.")
    return list(map(Path, found))


def _names(groups: Sequence[tuple[Path, ...]]) -> list[str]:
    """Each file's name, after as many of its folders as it takes to tell it from the others."""
    parts = []
    for group in groups:
        name, path = bundling.name(group), group[0].parts
        parts.append(path[: len(path) - path[::-1].index(name)] if name in path else (name,))
    depths = [1] * len(parts)
    while True:
        names = ["/".join(own[-depth:]) for own, depth in zip(parts, depths, strict=True)]
        times = Counter(names)
        alike = [at for at, name in enumerate(names) if times[name] > 1]
        if not any(depths[at] < len(parts[at]) for at in alike):
            return names
        for at in alike:
            depths[at] += 1


def _passed_over(paths: Sequence[Path], groups: Sequence[tuple[Path, ...]]) -> list[str]:
    whole = {path for group in groups for path in group}
    used = whole.union(*(path.parents for path in whole))
    return [
        f"the folder {entry.name}" if entry.is_dir() else entry.name
        for folder in paths
        if folder.is_dir() and folder not in whole
        for entry in sorted(folder.iterdir())
        if entry not in used and not entry.name.startswith((".", "~$", "_"))
    ]
