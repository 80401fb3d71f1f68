"""What the walking analysis found, in a planner's words."""

from typing import Any

import pandas as pd
import shapely

from ridelens.analytics.engine.sending import Cited, Sentence
from ridelens.analytics.walking import alerts, stages, timing
from ridelens.analytics.walking.hall import Hall
from ridelens.analytics.walking.judge import NO_ENTRANCE, NOT_CENTRAL, Judge, reasons
from ridelens.data import words
from ridelens.data.store.dataset import Dataset
from ridelens.data.tracks.documents import Correction
from ridelens.data.tracks.drawn import DrawnZones
from ridelens.data.tracks.stored import Tracks

RISK = 0.05
TRACK_CHECKS = range(8, 12)
"""The rows of `checks` that count tracks: all of them, and the three parts of that."""


def no_route(tracks: int) -> Sentence:
    return Sentence(
        f"Of {words.count(tracks, 'track')}, none begins and ends in an entrance "
        "zone. Check that the zones are in metres, on the same plan as the tracks."
    )


def finding(routes: pd.DataFrame, route: pd.Series, is_chosen: bool) -> Sentence:
    """Of the `route` in focus, a row of the table `routes`."""
    walks, cited = words.count(route.tracks, "walk"), Cited("routes", [route.name])
    others = routes[(routes.route != route.route) & (route.is_one_place | ~routes.is_one_place)]
    if not route.abnormal and (is_chosen or not others.abnormal.any()):
        rest = "" if is_chosen else ", nor is any from one entrance to another"
        return Sentence(f"None of the {walks} on {route.route} is abnormal{rest}.", cited)
    aside = ", errands aside" if routes.errands.any() else ""
    share = f"{words.percent(route.astray, route.tracks)} of its {walks} are abnormal{aside}"
    if others.empty:
        return Sentence(f"{route.route}: {share}.", cited)
    count = int(others.tracks.sum())
    rest = f"{words.percent(others.astray.sum(), count)} on the other routes"
    if is_chosen:
        return Sentence(f"{route.route}: {share}, against {rest}.", cited, count)
    # Among many routes, one is high by chance.
    chance = alerts.fisher(int(route.astray), int(route.tracks), int(others.astray.sum()), count)
    if not route.excess or chance * (len(others) + 1) > RISK:
        astray, count = others.astray.sum() + route.astray, count + route.tracks
        return Sentence(
            f"No route stands out: {words.percent(astray, count)} of {words.count(count, 'walk')} "
            f"are abnormal{aside}.",
            int(count),
        )
    share = f"{route.astray:,} of its {walks} ({words.percent(route.astray, route.tracks)}){aside}"
    text = f"People stop or stray most on {route.route}: {share}, against {rest}."
    return Sentence(text, cited, count)


def where_and_when(
    walks: pd.DataFrame, spot: tuple[float, float] | None, hall: Hall, windows: pd.DataFrame
) -> str:
    """Of one route's walks, with its worst spot and its rows of the table `windows`."""
    texts, route, astray = [], walks.route.iloc[0], walks[walks.astray]
    if spot and len(astray) >= alerts.LEAST_ABNORMAL:
        zones, point = hall.zones, shapely.Point(spot)
        name = min(reversed(zones), key=lambda name: zones[name].distance(point))
        metres = zones[name].distance(point)
        place = f"{metres:.0f} m from {name}" if metres >= 1 else f"in {name}"
        texts.append(
            f"The worst spot of {route} lies {place}, at the ring on the "
            f"plan (x {round(spot[0])} m, y {round(spot[1])} m)."
        )
    detours = astray.inefficiency & ~(astray.stay | astray.pacing | astray.lapping)
    if not hall.walls and 2 * detours.sum() > len(astray):
        texts.append(
            "Most only take a long way. No walls are loaded, so a way round an obstacle counts."
        )
    if len(raised := windows[windows.alert]):
        first = raised.iloc[0]
        is_clock = walks.is_clock[walks.recording == first.recording].iloc[0]
        texts.append(
            f"The route was clearly above its usual level in {words.count(len(raised), 'window')}, first "
            f"{timing.spoken(first.start, is_clock)}."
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
    found += f", on an errand at {walk.errand}" if found and walk.errand else ""
    if walk.decided_by == "rules":
        return f"{found[0].upper()}{found[1:]}." if found else "No rule applies."
    whose = {"model": "The model says", "loaded": "Your file says", "corrected": "Corrected to"}
    features = f"{walk.f7:.0f} s in one cell at most, heading spread {walk.f4:.0f}°"
    return f"{whose[walk.decided_by]} {verdict}: {found or f'no rule applies; {features}'}."


def notes(
    dataset: Dataset,
    walks: pd.DataFrame,
    judge: Judge,
    corrections: list[tuple[int | None, Correction]],
) -> list[Sentence]:
    routed, notes = walks[walks.fragment == ""], [Sentence(who_decides(judge))]
    for source, noun in (("loaded", "loaded label"), ("corrected", "correction")):
        if count := int((routed.decided_by == source).sum()):
            whose = "the model" if judge.model else "the rules"
            text = f"{words.count(count, noun)} {'outranks' if count == 1 else 'outrank'} {whose}."
            notes.append(Sentence(text, count))
    if errands := int((routed.abnormal & ~routed.astray).sum()):
        places = words.listing(routed.errand[routed.errand != ""].value_counts().index)
        text = (
            f"Of {words.count(routed.abnormal.sum(), 'abnormal walk')}, {errands:,} are errands: they "
            f"stop where many do, at {places}. PMI counts them; the ranking does not."
        )
        notes.append(Sentence(text, errands))
    if DrawnZones.version(dataset):
        notes.append(Sentence("The zones were edited on the Walking page."))
    if proposed := judge.hall.outlines.proposed:
        which = f"{words.count(len(proposed), 'zone')} {'is' if len(proposed) == 1 else 'are'}"
        notes.append(Sentence(f"{which} proposed from where tracks begin and end."))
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
    taken = routed.groupby(["origin", "destination"]).size()
    if rounds := int(taken[taken.index.isin(judge.hall.one_place)].sum()):
        text = (
            f"Counted, but ranked last: {words.count(rounds, 'walk')} back to the same zone, or to "
            "one that touches it."
        )
        notes.append(Sentence(text, rounds))
    if renamed := int((walks.track != walks.id).sum()):
        text = (
            f"An id was used again for {words.count(renamed, 'track')}; these are numbered like "
            "“7 (2)”, and labels must name them so."
        )
        notes.append(Sentence(text, renamed))
    unused = len(stages.labels(dataset).keys() - set(walks.track))
    unused += sum(walk is None for walk, _ in corrections)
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
