"""The slider of every numeric setting and range. `browser/slider.js` draws it."""

import datetime as dt
from collections.abc import Callable, Sequence
from typing import Any

from ridelens.data import words
from ridelens.data.settings import Spec
from ridelens.ui import pieces, screen, state


def of_setting(
    spec: Spec,
    label: str,
    value: float,
    store: Callable[[Any], None],
    high: float | None = None,
    **options: bool,
) -> None:
    assert spec.low is not None and spec.high is not None
    number, step = float if isinstance(spec.step, float) else int, spec.step or 1
    count = round(((high or spec.high) - spec.low) / step) + 1
    stops = [number(round(spec.low + at * step, 6)) for at in range(count)]
    scale = {"low": spec.low, "step": step, "texts": [f"{value:g}"]}
    _mount(spec.link, label, spec.help, stops, [value], lambda at: store(at[0]), scale, **options)


def of_span(
    name: str,
    label: str,
    stops: Sequence[Any],
    span: Sequence[Any],
    store: Callable[[Any, Any], None],
    say: Callable[[Any], str],
    help: str = "",
) -> None:
    """Two thumbs. `store` gets the lower of their stops, and the higher."""
    scale = {"low": 0, "step": 1, "labels": list(map(say, stops)), "texts": list(map(say, span))}
    _mount(name, label, help, stops, span, lambda ends: store(*sorted(ends)), scale)


def of_choice(
    name: str,
    label: str,
    stops: Sequence[Any],
    shown: Any,
    store: Callable[[Any], None],
    say: Callable[[Any], str],
    **options: bool,
) -> None:
    """One thumb, on stops that need not be numbers."""
    scale = {"low": 0, "step": 1, "labels": list(map(say, stops)), "texts": [say(shown)]}
    places = range(len(stops))
    _mount(
        name,
        label,
        "",
        places,
        [stops.index(shown)],
        lambda at: store(stops[at[0]]),
        scale,
        **options,
    )


def of_days(
    name: str,
    label: str,
    within: tuple[dt.date, dt.date],
    span: Sequence[dt.date],
    store: Callable[[dt.date, dt.date], None],
    help: str = "",
) -> None:
    first, last = within
    days = [first + dt.timedelta(number) for number in range((last - first).days + 1)]
    shown = [min(max(day, first), last) for day in span]
    of_span(name, label, days, shown, store, words.date, help)


def _mount(
    name: str,
    label: str,
    help: str,
    stops: Sequence[Any],
    shown: Sequence[Any],
    store: Callable[[list[Any]], None],
    scale: dict[str, Any],
    is_main: bool = False,
    gives_way: bool = False,
) -> None:
    """`store` may change the `state` and nothing else: it is also tried out, for frames. The frames
    of the main slider are made ahead. One that `gives_way` drops the focus after a drag."""
    own = screen.current()
    own.sliders[name] = move = lambda at: store([stops[place] for place in at])
    tried: list[dict[str, str]] = [{}, {}]
    for values, place in zip(tried, (0, -1), strict=True):
        with state.trying(values):
            move([place] * len(shown))
    at = [min(range(len(stops)), key=lambda at: abs(stops[at] - value)) for value in shown]
    data = {"name": name, "label": label, "help": help, "count": len(stops), "at": at, **scale}
    data |= {"links": sorted({*tried[0], *tried[1]}), "turn": own.turn}
    data |= {"isMain": is_main, "givesWay": gives_way}
    pieces.mount("slider", f"slider-{name}", data)
