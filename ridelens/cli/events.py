"""`ridelens events`."""

from typing import Annotated

from typer import Argument, Option

from ridelens.cli.terminal import printable
from ridelens.data.errors import InputError


def events(
    name: Annotated[str, Argument(metavar="DATASET")],
    add: Annotated[str | None, Option(metavar="NAME", help="Add an event of this name.")] = None,
    first: Annotated[str | None, Option("--from", metavar="DATE", help="Its first day.")] = None,
    last: Annotated[str | None, Option("--to", metavar="DATE", help="Its last day.")] = None,
    kind: Annotated[str, Option(help="passing, closure or lasting.")] = "passing",
    station: Annotated[list[str] | None, Option(metavar="ID", help="Where it is.")] = None,
    line: Annotated[list[str] | None, Option(metavar="ID", help="Where it is.")] = None,
    remove: Annotated[int | None, Option(metavar="NUMBER", help="Remove this one.")] = None,
) -> None:
    """Show or change a dataset's calendar of events, such as a strike or a fare rise."""
    from ridelens.data.store import events as stored
    from ridelens.data.store.workspace import Workspace

    dataset = Workspace.default().open(name)
    if add is None and (first or last or station or line):
        raise InputError("Name the event with --add.")
    if remove is not None:
        if not 1 <= remove <= len(known := stored.read(dataset)):
            raise InputError(f"There is no event {remove}: there are {len(known)}.")
        dataset = stored.remove(dataset, known[remove - 1])
    if add is not None:
        places = {"stations": station or (), "lines": line or ()}
        dataset = stored.add(
            dataset, stored.Event.checked(name=add, kind=kind, first=first, last=last, **places)
        )
    for number, event in enumerate(stored.read(dataset), 1):
        where = ", ".join([*event.stations, *event.lines]) or "the whole network"
        print(printable(f"{number}: {event.name} ({event.kind}), {event.when}; {where}"))
