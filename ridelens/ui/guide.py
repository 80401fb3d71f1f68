"""What Start tells of a dataset: what it can answer, what stands out, and which file to load next."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ridelens.analytics import catalog
from ridelens.analytics.engine.analysis import Analysis
from ridelens.data.errors import CannotAnswer
from ridelens.data.store.dataset import Dataset

QUESTIONS = {
    "How many?": {
        "overview": "How many do we carry, when, and of which fare types?",
        "trends": "How did last month compare with last year, and what did it earn?",
        "change": "What changed after the new timetable?",
        "forecast": "What will next week look like, and next year?",
    },
    "Who rides?": {
        "patterns": "How do children, older people and others travel differently?",
        "regularity": "What share are regular commuters, and where do they go?",
        "segments": "What kinds of rider do we have?",
    },
    "Where to?": {
        "areas": "Where do the riders of a station area come from?",
        "trips": "Where do people transfer, and how long do they wait?",
        "profiles": "Which stations are business districts, which dormitories?",
        "station": "What do we know of this station?",
        "line": "And of this line?",
    },
    "Enough service?": {
        "loads": "Which stretch of a line is fullest?",
        "service": "What runs, and how often?",
        "crowding": "Where is the service crowded, and where does it run empty?",
        "vehicles": "Which trips are full, and do they run on time?",
        "journeys": "How long does the journey take, and how reliable is it?",
        "scenario": "What if we add two vehicles, cut two, or close a stop?",
    },
    "On foot": {"walking": "Which walking route confuses people?"},
    "Meeting": {"quality": "How much of the data was set aside, and why?"},
}
"""By the section of the menu, and then by analysis."""
WALKING_TOPICS = {
    "crowding": "How crowded is the concourse?",
    "gates": "How many pass this gate?",
    "change": "Did the new signs work?",
}

MOST_NOTABLE = 4
MUCH_SET_ASIDE = 0.02
NOTABLE: dict[str, Callable[[Any], bool]] = {
    "quality": lambda r: (
        sum(r.dataset.facts.set_aside.values()) > MUCH_SET_ASIDE * r.dataset.facts.rows_kept
    ),
    "trends": lambda r: r.has_moved,
    "crowding": lambda r: len(r.crowded) > 0,
    "patterns": lambda r: r.patterns.firm.any(),
    "walking": lambda r: r.routes.excess[~r.routes.is_one_place].any(),
    "vehicles": lambda r: len(r.overloaded) > 0,
}
"""When an analysis's finding is news, the most pressing first."""
WITHOUT_A_PASS = ("quality", "trends")

OF_ANY_RIDERS = ("overview", "trends", "change", "forecast", "profiles", "station")
OF_A_TIMETABLE = ("loads", "crowding", "scenario")


@dataclass(frozen=True)
class NextFile:
    what: str
    opens: tuple[str, ...]
    """The analyses that it would answer."""


def page_of(name: str) -> str:
    return f"pages/{'data' if name == 'quality' else name}.py"


def lacking(dataset: Dataset) -> dict[str, str]:
    """Why the dataset cannot answer, by analysis."""
    found = {}
    for name in (name for section in QUESTIONS.values() for name in section):
        try:
            catalog.find(name).check(dataset)
        except CannotAnswer as error:
            found[name] = str(error)
    return found


def notable(dataset: Dataset, run: Callable[[type[Analysis]], Analysis]) -> Iterator[Analysis]:
    """Of a large dataset, only what keeps nobody waiting."""
    told = 0
    for name, is_news in NOTABLE.items():
        analysis = catalog.find(name)
        if told == MOST_NOTABLE or not analysis.can_answer(dataset):
            continue
        with suppress(CannotAnswer):
            result = run(analysis)
            if (name in WITHOUT_A_PASS or not result.is_large) and is_news(result):
                told += 1
                yield result


def next_file(unanswered: Collection[str]) -> NextFile | None:
    """The one that would answer most of these."""
    of_rides = (
        *OF_ANY_RIDERS,
        "line",
        "patterns",
        "regularity",
        "segments",
        "areas",
        "trips",
        "journeys",
    )
    files = {
        "Fare-card records with a card id, a line, and the station and time of both ends": (
            *of_rides,
            *OF_A_TIMETABLE * ("service" not in unanswered),
        ),
        "A GTFS feed of the service": ("service", *OF_A_TIMETABLE * ("areas" not in unanswered)),
        "Counts on vehicles, by trip and stop": (
            *OF_ANY_RIDERS,
            "line",
            "vehicles",
            "loads",
            "crowding",
        ),
        "Pedestrian tracks from a camera or LiDAR": ("walking",),
    }
    offers = [
        NextFile(what, tuple(n for n in own if n in unanswered)) for what, own in files.items()
    ]
    best = max(offers, key=lambda offer: len(offer.opens))
    return best if best.opens else None
