"""Datasets and loads, described for the terminal."""

from ridelens.analytics.quality.analysis import Quality, rows_kept
from ridelens.cli.flags import flag
from ridelens.cli.terminal import printable
from ridelens.data import official, words
from ridelens.data.errors import StoreError
from ridelens.data.intake.accounts import like_sources
from ridelens.data.intake.unattended import Batch
from ridelens.data.loading import Loaded
from ridelens.data.reading import encodings
from ridelens.data.rules import Rules
from ridelens.data.settings import as_text
from ridelens.data.shell import quoted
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


def describe_load(loaded: Loaded, dry_run: bool) -> str:
    dataset, facts = loaded.dataset, loaded.dataset.facts
    lines = [*_sources(dataset.manifest.loads[-1]), *_ways_to_change(loaded.batch)]
    lines.append(f"{dataset.name}: {rows_kept(dataset.manifest)}")
    lines += [f"  {rows:>12,}  {reason}" for reason, rows in facts.set_aside.items()]
    if facts.holdings:
        lines.append(f"It holds {dataset.summary}.")
    if dry_run:
        return "\n".join([*lines, "This was a dry run: nothing was stored."])
    quality, name = Quality.of(dataset), quoted(dataset.name)
    lines += [*quality.notes, *official.compare(dataset).notes]
    if len(quality.unlisted):
        lines.append(
            f"The station list lacks {words.listing(quality.unlisted.station)}. Near spellings: "
            f"ridelens run {name} quality --table unlisted"
        )
    if facts.first_day and not dataset.rules.country:
        lines.append(
            "No country is set, so no day is a holiday and the weekend is Saturday and Sunday. "
            f"Set yours as in: ridelens rules {name} --set country=MX"
        )
    return "\n".join(lines)


def describe_rules(rules: Rules, indent: str = "") -> str:
    return "\n".join(f"{indent}{name}={as_text(value)}" for name, value in rules)


def _sources(load: Load) -> list[str]:
    lines = []
    for group in like_sources(load.sources):
        accounts = [f"{about}: {text}" if about else text for about, text in group.accounts]
        columns = group.sources[0].columns
        roles = ", ".join(f"{role}={column}" for role, column in columns.items() if column)
        below = [*accounts, roles and f"Roles: {roles}", group.unused, *group.notes]
        lines += [f"  {group.names}: {group.size}", *(f"    {line}" for line in below if line)]
    return lines


def _ways_to_change(batch: Batch) -> list[str]:
    """For what was guessed or remembered, and which only the user can judge."""
    lines = []
    foreign = {table.encoding: table for table in batch.tables if table.foreign_names}
    for encoding, table in foreign.items():
        others = [name for name in encodings.choices(table.foreign_names) if name != encoding]
        lines.append(
            f"{table.name} was read as {encodings.reading(table.foreign_names, encoding)}."
        )
        if others:
            example = flag("--set", "encoding", "NAME", table.name if len(batch.tables) > 1 else "")
            lines.append(
                f"  If these look wrong, load it again with {example}: {', '.join(others)}."
            )
    if recalled := dict.fromkeys(name for item in batch.ready for name in item.recalled):
        flags = " ".join(flag("--set", name, "") for name in recalled)
        lines.append(f"To be asked in place of a remembered answer, load again with {flags}")
    return lines
