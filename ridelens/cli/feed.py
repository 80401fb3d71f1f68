"""`ridelens feed`."""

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
    from ridelens.analytics.walking.live import sources
    from ridelens.data.store.workspace import Workspace
    from ridelens.data.tracks import feeding, stored

    played = sources.recording(stored.read(Workspace.default().open(name)), recording)
    minutes = (played.end - played.start) / speed / 60
    say(f"Feeding {played.name} for {minutes:,.1f} minutes. Ctrl+C stops it.")
    say(f"On the Live PMI page, choose “Follow a sensor” and enter {file.resolve()}")
    feeding.feed(file, played.track, played.rows, played.is_clock, speed)
    say(f"The recording has ended, after {len(played.rows):,} rows.")
