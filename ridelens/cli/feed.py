"""`ridelens feed`, `follow` and `alerts`."""

import math
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ridelens.cli.terminal import say


def feed(
    name: Annotated[str, Argument(metavar="DATASET")],
    file: Annotated[Path, Argument(metavar="FILE", help="A new file, or that of an earlier feed.")],
    speed: Annotated[float, Option(min=0.01, max=1e6, help="Times real time.")] = 1,
    recording: Annotated[str | None, Option(help="The dataset's first by default.")] = None,
) -> None:
    """Append a recording to a file at its own pace, as a sensor would."""
    from ridelens.analytics.walking import stages
    from ridelens.analytics.walking.live import sources
    from ridelens.data.store.workspace import Workspace
    from ridelens.data.tracks import feeding

    played = sources.recording(stages.tracks(Workspace.default().open(name)), recording)
    minutes = (played.end - played.start) / speed / 60
    say(f"Feeding {played.name} for {minutes:,.1f} minutes. Ctrl+C stops it.")
    say(f"On the Live PMI page, choose “Follow a sensor” and enter {file.resolve()}")
    rows = feeding.feed(file, played.between(-math.inf, math.inf), played.is_clock, speed)
    say(f"The recording has ended, after {rows:,} rows.")


def follow(
    name: Annotated[str, Argument(metavar="DATASET")],
    path: Annotated[
        Path | None, Argument(help="The file or folder that the sensor writes.")
    ] = None,
    keep_days: Annotated[
        int | None, Option(min=1, max=3650, help="Days to keep rows and alerts.")
    ] = None,
    webhook: Annotated[str | None, Option(help="Where to post alerts. Empty for nowhere.")] = None,
    stop: Annotated[bool, Option("--stop", help="Stop following. Stored rows stay.")] = False,
) -> None:
    """Set the sensor that a dataset follows while `ridelens serve` runs."""
    from ridelens.data import words
    from ridelens.data.store.workspace import Workspace
    from ridelens.data.tracks.sensor import SensorSetup

    dataset = Workspace.default().open(name)
    where = "" if stop else path and str(path.absolute())
    given = {"path": where, "keep_days": keep_days, "webhook": webhook}
    if changes := {key: value for key, value in given.items() if value is not None}:
        dataset = SensorSetup.change(dataset, **changes)
    setup = SensorSetup.of(dataset) or SensorSetup()
    say(
        f"{name} follows {setup.path or 'no sensor'}{' while ridelens serve runs' * bool(setup.path)}."
    )
    posted = "posted to the webhook" if setup.webhook else "not posted"
    say(f"Rows and alerts are kept for {words.count(setup.keep_days, 'day')}. Alerts are {posted}.")


def alerts(name: Annotated[str, Argument(metavar="DATASET")]) -> None:
    """Print the log of a sensor's alerts as CSV, newest first."""
    from ridelens.analytics.walking.live import log
    from ridelens.data import spreadsheets
    from ridelens.data.store.workspace import Workspace

    rows = log.as_table(log.stored_alerts(Workspace.default().open(name)).alerts)
    sys.stdout.buffer.write(spreadsheets.to_csv(rows))
