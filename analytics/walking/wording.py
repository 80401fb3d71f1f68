"""What the walking analysis found, in a planner's words."""

import datetime as dt
from typing import Any

import pandas as pd
import shapely

from ridelens.analytics.engine.sending import Cited, Sentence
from ridelens.analytics.walking import stages
from ridelens.analytics.walking.hall import Hall
from ridelens.analytics.walking.judge import NO_ENTRANCE, NOT_CENTRAL, Judge, reasons
from ridelens.data import words
from ridelens.data.store.dataset import Dataset
from ridelens.data.tracks.stored import Tracks

TRACK_CHECKS = range(8, 12)
"""The rows of `checks` that count tracks: all of them, and the three parts of that."""
ZONES_FROM = {
    "proposed": "No zones were loaded, so they are proposed from where tracks begin and end.",
    "drawn": "The zones were edited on the Walking page.",
    "loaded": "",
}


def moment(seconds: float) -> dt.datetime:
    return dt.datetime(1970, 1, 1) + dt.timedelta(seconds=float(seconds))


def stamp(seconds: float, is_clock: bool) -> str:
    """A date and time, or the time since the recording began."""
    return f"{moment(seconds):%Y-%m-%d %H:%M:%S}" if is_clock else clock(seconds, False)


def clock(seconds: float, is_clock: bool) -> str:
    if is_clock:
        return f"{moment(seconds):%H:%M:%S}"
    minutes, second = divmod(int(abs(seconds)), 60)
    return f"{'-' if seconds < 0 else ''}{minutes // 60}:{minutes % 60:02d}:{second:02d}"


def no_route(tracks: int) -> Sentence:
    return Sentence(
        f"Of {words.count(tracks, 'track')}, none begins and ends in an entrance "
        "zone. Check that the zones are in metres, on the same plan as the tracks."
    )


def finding(routed: pd.DataFrame, route: pd.Series, is_chosen: bool) -> Sentence:
    """Of the `route` in focus, a row of the table `routes`, among the walks that have one."""
    walks, cited = words.count(route.tracks, "walk"), Cited("routes", [route.name])
    if not route.abnormal:
        rest = "" if is_chosen else ", nor is any from one entrance to another"
        return Sentence(f"None of the {walks} on {route.route} is abnormal{rest}.", cited)
    share = f"{words.percent(route.abnormal, route.tracks)} of its {walks}"
    others = routed[routed.route != route.route]
    if others.empty:
        return Sentence(f"{route.route}: {share} are abnormal.", cited)
    rest = f"{words.percent(others.abnormal.sum(), len(others))} on the other routes"
    if is_chosen:
        return Sentence(f"{route.route}: {share} are abnormal, against {rest}.", cited, len(others))
    if route.low <= 100 * others.abnormal.mean():
        return Sentence(
            f"No route stands out: {words.percent(routed.abnormal.sum(), len(routed))} of "
            f"{words.count(len(routed), 'walk')} are abnormal."
        )
    text = f"People stop or stray most on {route.route}: {share} are abnormal, against {rest}."
    return Sentence(text, cited, len(others))


def where_and_when(
    route: str, spot: tuple[float, float] | None, hall: Hall, windows: pd.DataFrame
) -> str:
    """Of one route, with its worst spot and its rows of the table `windows`."""
    texts = []
    if spot:
        zones, point = hall.zones, shapely.Point(spot)
        name = min(reversed(zones), key=lambda name: zones[name].distance(point))
        metres = zones[name].distance(point)
        place = f"{metres:.0f} m from {name}" if metres >= 1 else f"in {name}"
        texts.append(
            f"The worst spot of {route} lies {place}, at the ring on the "
            f"plan (x {round(spot[0])} m, y {round(spot[1])} m)."
        )
    if len(alerts := windows[windows.alert]):
        texts.append(
            f"The route was clearly above its usual level in {words.count(len(alerts), 'window')}, first "
            f"at {alerts.time.iloc[0]}."
        )
    return " ".join(texts)


def who_decides(judge: Judge) -> str:
    if model := judge.model:
        report = model.report
        return f"A model decides, trained on {report.dataset} on {words.date(report.trained_on)}."
    return "The rules decide: a stay, pacing, a loop or a detour is abnormal."


def why(walk: Any) -> str:
    """Of one row of `Walking.walks`."""
    verdict = "abnormal" if walk.abnormal else "normal"
    found = words.listing(reasons(walk))
    if walk.decided_by == "rules":
        return f"{found[0].upper()}{found[1:]}." if found else "No rule applies."
    whose = {"model": "The model says", "loaded": "Your file says", "corrected": "Corrected to"}
    features = f"{walk.f7:.0f} s in one cell at most, heading spread {walk.f4:.0f}°"
    return f"{whose[walk.decided_by]} {verdict}: {found or f'no rule applies; {features}'}."


def notes(dataset: Dataset, walks: pd.DataFrame, judge: Judge) -> list[Sentence]:
    routed, notes = walks[walks.fragment == ""], [Sentence(who_decides(judge))]
    for source, noun in (("loaded", "loaded label"), ("corrected", "correction")):
        if count := int((routed.decided_by == source).sum()):
            notes.append(Sentence(f"That is outranked by {words.count(count, noun)}.", count))
    if zones_from := ZONES_FROM[judge.hall.zones_from]:
        notes.append(Sentence(zones_from))
    if judge.model:
        text = (
            f"Here the model flags {words.count(routed.automatic.sum(), 'walk')} and the rules "
            f"{routed.by_rules.sum():,}; they differ on {(routed.automatic != routed.by_rules).sum():,}."
        )
        notes.append(Sentence(text))
    if fragments := len(walks) - len(routed):
        text = f"Set aside, with no route: {fragments:,} of {words.count(len(walks), 'track')}."
        notes.append(Sentence(text, fragments, Cited("checks", TRACK_CHECKS)))
    if centre := judge.hall.centre(judge.settings.central_zone):
        notes.append(Sentence(f"{centre} is the central zone, not an entrance."))
    if rounds := int((routed.origin == routed.destination).sum()):
        text = f"Counted, but ranked last: {words.count(rounds, 'walk')} back to the same zone."
        notes.append(Sentence(text, rounds))
    if renamed := int((walks.track != walks.id).sum()):
        text = (
            f"An id was used again for {words.count(renamed, 'track')}; these are numbered like "
            "“7 (2)”, and labels must name them so."
        )
        notes.append(Sentence(text, renamed))
    unused = len(stages.labels(dataset).keys() - set(walks.track))
    unused += sum(walk is None for walk, _ in stages.corrections(dataset))
    if unused:
        notes.append(Sentence(f"Labels or corrections that match no loaded track: {unused:,}."))
    return notes


def checks(stored: Tracks, walks: pd.DataFrame) -> pd.DataFrame:
    rows = [
        ("rows read", stored.rows_read, "In all files of tracks."),
        ("unreadable rows", stored.unreadable, "No id, time or position. Left out."),
        ("rows loaded twice", stored.loaded_twice, "Already in another file. Counted once."),
        ("duplicate times", walks.duplicates.sum(), "A second row for one person and time. Left out."),
        ("points outside the hall", walks.outside.sum(), "Far beyond the zones and the crowd. Left out."),
        ("jumps", walks.jumps.sum(), "Too fast for a person. Left out of the motion."),
        ("gaps bridged", walks.bridged.sum(), "Reappeared nearby, so taken to have stood there."),
        ("gaps left out", walks.gaps.sum(), "Reappeared elsewhere. Left out of the motion."),
        ("tracks", len(walks), "One for each person."),
        ("fragments", (walks.fragment == NO_ENTRANCE).sum(), f"It {NO_ENTRANCE}. Set aside."),
        ("not through the centre", (walks.fragment == NOT_CENTRAL).sum(), "Set aside, if you ask for that."),
        ("tracks with a route", (walks.fragment == "").sum(), "What every figure counts."),
    ]  # fmt: skip
    return pd.DataFrame(rows, columns=["check", "count", "meaning"])
