"""The commands. Heavy libraries are imported inside them, so that `--help` answers at once."""

import gc
import os
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ridelens.cli.events import events
from ridelens.cli.feed import alerts, feed, follow
from ridelens.cli.flags import how_to_answer
from ridelens.cli.terminal import pairs, say, show_progress
from ridelens.data.errors import InputError, Question, RidelensError
from ridelens.data.workers import on_spark

app = typer.Typer(
    help="Travel patterns from fare-card records.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Name = Annotated[str, Argument(metavar="DATASET")]
Spark = Annotated[str | None, Option(metavar="MASTER_URL", help="Work on this Spark cluster.")]
Values = Annotated[list[str] | None, Option("--set", metavar="NAME=VALUE", help="A setting.")]


@app.command()
def serve(
    port: Annotated[
        int | None, Option(min=1, max=65535, help="8501, or the next free one.")
    ] = None,
    host: Annotated[str, Option(help="Beyond loopback, it needs a sign-in.")] = "127.0.0.1",
) -> None:
    """Open the dashboard."""
    from ridelens.cli.server import start

    start(host, port)


@app.command()
def demo(
    name: Annotated[str, Argument()] = "demo",
    rides: Annotated[int | None, Option(min=1, help="400,000 by default.")] = None,
    seed: Annotated[int, Option(min=0)] = 0,
    csv: Annotated[Path | None, Option(metavar="DIR", help="Also keep its files here.")] = None,
) -> None:
    """Make a dataset of a made-up city."""
    from ridelens.data.demo import generate
    from ridelens.data.store.workspace import Workspace

    dataset, _ = generate.make_demo(
        Workspace.default(), name, rides or generate.RIDES, seed, csv, show_progress
    )
    say(f"Made the dataset {dataset.name}: {dataset.facts.rides:,} made-up rides.")


@app.command()
def load(
    name: Name,
    kind: Annotated[str, Argument(help="Such as rides, taps or stations; auto for a mixture.")],
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Files or folders.")],
    column: Annotated[
        list[str] | None, Option(metavar="ROLE=NAME", help="A column's role; ROLE= for none.")
    ] = None,
    values: Values = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Say how the files would be read, and store nothing.")
    ] = False,
    spark: Spark = None,
) -> None:
    """Load files into a dataset, creating it if need be.

    A role or a setting holds for all the files. For one file alone, put that file's name before
    it: --set in.csv:counted=entries
    """
    from ridelens.cli.summary import describe_load
    from ridelens.data import loading
    from ridelens.data.intake.answers import Instructions
    from ridelens.data.store.workspace import Workspace

    instructions = Instructions.parse(kind, pairs(column, "--column"), pairs(values, "--set"))
    with on_spark(spark):
        loaded = loading.load(
            Workspace.default(), name, files, instructions, show_progress, dry_run=dry_run
        )
    say(describe_load(loaded, dry_run))


@app.command()
def run(
    name: Name,
    analysis: Annotated[str, Argument(help="Such as overview or patterns.")],
    values: Values = None,
    table: Annotated[str | None, Option(help="Write this table as CSV to standard output.")] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Write every table here.")] = None,
    spark: Spark = None,
) -> None:
    """Run an analysis, and print its finding or write its tables."""
    from ridelens.cli.results import run_analysis

    if table and out:
        raise InputError("Give --table or --out, not both.")
    with on_spark(spark):
        run_analysis(name, analysis, pairs(values, "--set"), table, out)


@app.command()
def report(
    name: Name,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Ends in .html, .pptx, .xlsx or .zip.")
    ] = None,
    board: Annotated[str | None, Option(help="A board; by default the main findings.")] = None,
    month: Annotated[
        str | None,
        Option(help="The monthly report of, say, 2019-04; auto for the last whole month."),
    ] = None,
    values: Values = None,
) -> None:
    """Write a file to send. It holds no card id, and withholds cells of fewer than 5 cards."""
    from ridelens.data.progress import listening
    from ridelens.data.store.workspace import Workspace
    from ridelens.report.formats import write_report

    dataset, settings = Workspace.default().open(name), pairs(values, "--set")
    if not out:
        out = Path(f"{dataset.name}-{month}.html" if month else f"{dataset.name}.html")
        if out.exists():
            raise InputError(f"{out} exists already. Name the file to write with --out.")
    with listening(show_progress):
        write_report(dataset, out, board=board, month=month, settings=settings, tell=say)
    say(f"Wrote {out}.")


@app.command("list")
def list_datasets(name: Annotated[str | None, Argument(metavar="[DATASET]")] = None) -> None:
    """List the datasets, or the loads and rules of one."""
    from ridelens.cli import summary
    from ridelens.data.store.workspace import Workspace

    workspace = Workspace.default()
    print(
        summary.describe_dataset(workspace.open(name)) if name else summary.describe_all(workspace)
    )


@app.command()
def rules(name: Name, values: Values = None) -> None:
    """Show or change a dataset's rules, such as its holidays or its shortest ride."""
    from ridelens.cli.summary import describe_rules
    from ridelens.data import loading
    from ridelens.data.store.workspace import Workspace

    workspace, changes = Workspace.default(), pairs(values, "--set")
    if changes:
        loading.change_rules(workspace, name, lambda old: old.with_text(changes), show_progress)
    print(describe_rules(workspace.open(name).rules))


@app.command()
def merge(
    name: Name,
    spellings: Annotated[list[str] | None, Argument(metavar="[OLD=NEW]...")] = None,
    sure: Annotated[bool, Option("--sure", help="Take every merge that is marked sure.")] = False,
) -> None:
    """Count two spellings as one station."""
    from ridelens.analytics.quality.analysis import Quality
    from ridelens.data import loading
    from ridelens.data.store.workspace import Workspace

    workspace, merges = Workspace.default(), pairs(spellings, "A merge")
    if sure:
        offered = Quality.of(workspace.open(name)).unlisted.query("sure")
        merges = dict(zip(offered.station, offered.suggestion, strict=True)) | merges
    elif not merges:
        raise InputError("Name the merges as OLD=NEW, or give --sure.")
    loading.merge_stations(workspace, name, merges, show_progress)
    say(f"Spellings merged: {len(merges):,}.")


@app.command("name")
def give_names(
    name: Name,
    kind: Annotated[str, Argument(help="fare_types, lines, areas, segments or clusters.")],
    names: Annotated[list[str] | None, Argument(metavar="[WHICH=NAME]...")] = None,
    values: Values = None,
) -> None:
    """Show or change what fare types, lines, areas, segments or clusters are called."""
    from ridelens.cli.naming import name_subjects

    name_subjects(name, kind, pairs(names, "A name"), pairs(values, "--set"))


@app.command()
def undo(
    name: Name, number: Annotated[int | None, Argument(help="The last load by default.")] = None
) -> None:
    """Take back a load."""
    from ridelens.data import loading
    from ridelens.data.store.workspace import Workspace

    dataset = loading.undo(Workspace.default(), name, number, show_progress)
    say(f"Undone. {dataset.name}: {dataset.summary}.")


@app.command()
def repair(
    name: Name,
    discard: Annotated[
        bool, Option("--discard", help="Take out loaded files whose stored copy is damaged.")
    ] = False,
) -> None:
    """Check a dataset's stored files, and build its rides again."""
    from ridelens.data import loading
    from ridelens.data.store import mending
    from ridelens.data.store.workspace import Workspace

    workspace = Workspace.default()
    before = workspace.open(name)
    say(mending.outcome(before, loading.repair(workspace, name, discard, show_progress)))


@app.command()
def delete(name: Name, yes: Annotated[bool, Option("--yes", help="Do not ask.")] = False) -> None:
    """Delete a dataset. The files that it was loaded from stay."""
    from ridelens.data.store.workspace import Workspace

    if yes or typer.confirm(f"Delete {name} for good?", abort=True, err=True):
        Workspace.default().delete(name)


app.command()(events)
app.command()(feed)
app.command()(follow)
app.command()(alerts)


def main() -> None:
    # Left alone, idle threads of NumPy and scikit-learn spin on the cores that the browser needs.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    # Importing makes many objects and little garbage.
    gc.set_threshold(50_000)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        # `load` expands wildcards itself, in the names of files only.
        app(prog_name="ridelens", windows_expand_args=False)
    except RidelensError as error:
        say(f"{error}\n{how_to_answer(error)}" if isinstance(error, Question) else str(error))
        sys.exit(2)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    finally:
        # Else Python spends a tenth of a second looking for garbage on its way out.
        gc.freeze()
