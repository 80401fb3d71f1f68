"""Datasets and loads, described for the terminal."""

from ridelens.analytics.quality.analysis import Quality
from ridelens.cli.terminal import printable
from ridelens.data import words
from ridelens.data.errors import StoreError
from ridelens.data.reading.decoding import ENCODINGS
from ridelens.data.rules import Rules
from ridelens.data.settings import as_text
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.manifest import Load
from ridelens.data.store.workspace import Workspace


def describe_all(workspace: Workspace) -> str:
    lines = []
    for name in workspace.names():
        try:
            lines.append(f"{name}: {workspace.open(name).summary}")
        except StoreError as error:
            lines.append(f"{name}: {error}")
    return "\n".join(lines) or "No datasets yet. Try: ridelens demo"


def describe_dataset(dataset: Dataset) -> str:
    lines = [f"{dataset.name}: {dataset.summary}"]
    for load in dataset.manifest.loads:
        lines += [f"Load {load.number}, {load.at:%Y-%m-%d %H:%M}", *_sources(load)]
    return printable("\n".join([*lines, "Rules", describe_rules(dataset.rules, "  ")]))


def describe_load(dataset: Dataset) -> str:
    quality, facts = Quality.of(dataset), dataset.facts
    lines = [*_sources(dataset.manifest.loads[-1]), f"{dataset.name}: {quality.finding}"]
    lines += [f"  {rows:>12,}  {reason}" for reason, rows in facts.set_aside.items()]
    lines += quality.notes
    if len(quality.unlisted):
        lines.append(
            f"The station list lacks {words.listing(quality.unlisted.station)}. Near spellings: "
            f"ridelens run {dataset.name} quality --table unlisted"
        )
    return "\n".join(lines)


def describe_rules(rules: Rules, indent: str = "") -> str:
    return "\n".join(f"{indent}{name}={as_text(value)}" for name, value in rules)


def _sources(load: Load) -> list[str]:
    lines = []
    for source in load.sources:
        encoding = source.options.get("encoding")
        text = f", {ENCODINGS.get(encoding, encoding)} text" if encoding else ""
        roles = ", ".join(f"{role}={column}" for role, column in source.columns.items() if column)
        lines += [f"  {source.name}: {words.count(source.rows, 'row')} of {source.kind}{text}"]
        unused = f"Not used: {words.listing(source.unused, 12)}." if source.unused else ""
        lines += [f"    {line}" for line in (source.account, roles, unused, *source.notes) if line]
    return lines
