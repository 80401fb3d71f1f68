"""What the walking analysis found, in a planner's words."""

import datetime as dt
from typing import TYPE_CHECKING, Any

import pandas as pd
import shapely

from ridelens.analytics.walking import stages
from ridelens.analytics.walking.judge import NO_ENTRANCE, NOT_CENTRAL, Judge, reasons
from ridelens.data import words

if TYPE_CHECKING:
    from ridelens.analytics.walking.analysis import Walking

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


def finding(result: "Walking") -> str:
    routed = result.routed
    if routed.empty:
        return (
            f"Of {words.count(len(result.walks), 'track')}, none begins and ends in an entrance "
            "zone. Check that the zones are in metres, on the same plan as the tracks."
        )
    route = result.focus
    if not route.abnormal:
        return f"None of the {words.count(route.tracks, 'walk')} on {route.route} is abnormal" + (
            ", nor is any from one entrance to another."
            if result.settings.walk_route is None
            else "."
        )
    share = (
        f"{words.percent(route.abnormal, route.tracks)} of its {words.count(route.tracks, 'walk')}"
    )
    others = routed[routed.route != route.route]
    if others.empty:
        return f"{route.route}: {share} are abnormal."
    rest = f"{words.percent(others.abnormal.sum(), len(others))} on the other routes"
    if result.settings.walk_route:
        return f"{route.route}: {share} are abnormal, against {rest}."
    if route.low <= 100 * others.abnormal.mean():
        return (
            f"No route stands out: {words.percent(routed.abnormal.sum(), len(routed))} of "
            f"{words.count(len(routed), 'walk')} are abnormal."
        )
    return f"People stop or stray most on {route.route}: {share} are abnormal, against {rest}."


def where_and_when(result: "Walking") -> str:
    """Of the route in focus."""
    route, texts = result.focus, []
    if spot := result.hotspot:
        zones, point = result.judge.hall.zones, shapely.Point(spot)
        name = min(reversed(zones), key=lambda name: zones[name].distance(point))
        metres = zones[name].distance(point)
        place = f"{metres:.0f} m from {name}" if metres >= 1 else f"in {name}"
        texts.append(
            f"The worst spot of {route.route} lies {place}, at the ring on the "
            f"plan (x {round(spot[0])} m, y {round(spot[1])} m)."
        )
    windows = result.windows
    own = windows[(windows.origin == route.origin) & (windows.destination == route.destination)]
    if len(alerts := own[own.alert]):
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


def notes(result: "Walking") -> list[str]:
    walks, routed, hall = result.walks, result.routed, result.judge.hall
    texts = [who_decides(result.judge), ZONES_FROM[hall.zones_from]]
    for source, noun in (("corrected", "correction"), ("loaded", "loaded label")):
        if count := (routed.decided_by == source).sum():
            texts.insert(1, f"That is outranked by {words.count(count, noun)}.")
    if result.judge.model:
        texts.append(
            f"Here the model flags {words.count(routed.automatic.sum(), 'walk')} and the rules "
            f"{routed.by_rules.sum():,}; they differ on {(routed.automatic != routed.by_rules).sum():,}."
        )
    if fragments := len(walks) - len(routed):
        texts.append(
            f"Set aside, with no route: {fragments:,} of {words.count(len(walks), 'track')}."
        )
    if centre := hall.centre(result.settings.central_zone):
        texts.append(f"{centre} is the central zone, not an entrance.")
    if rounds := (routed.origin == routed.destination).sum():
        texts.append(
            f"Counted, but ranked last: {words.count(rounds, 'walk')} back to the same zone."
        )
    if renamed := (walks.track != walks.id).sum():
        texts.append(
            f"An id was used again for {words.count(renamed, 'track')}; these are numbered like "
            f"“{walks.track[walks.track != walks.id].iloc[0]}”, and labels must name them so."
        )
    unused = len(stages.labels(result.dataset).keys() - set(walks.track))
    unused += sum(walk is None for walk, _ in stages.corrections(result.dataset))
    if unused:
        texts.append(f"Labels or corrections that match no loaded track: {unused:,}.")
    return list(filter(None, texts))


def checks(result: "Walking") -> pd.DataFrame:
    stored, walks = result.stored, result.walks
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
        ("tracks with a route", len(result.routed), "What every figure counts."),
    ]  # fmt: skip
    return pd.DataFrame(rows, columns=["check", "count", "meaning"])
