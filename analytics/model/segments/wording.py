"""A segment in words: its name, a sentence, and what sets it apart."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ridelens.analytics.model import areas
from ridelens.analytics.model.names import distinct
from ridelens.data import words

TIMES = {
    "Weekday mornings, 06–10": range(6, 10),
    "Weekday middays, 10–14": range(10, 14),
    "Weekday afternoons, 14–17": range(14, 17),
    "Weekday evenings, 17–21": range(17, 21),
    "Weekday nights, 21–06": (21, 22, 23, *range(6)),
}
WEEKENDS, ZONE_FEATURE, TICKET_FEATURE = "Weekends", "Boarding in {}", "Fare type {}"


def times_of_week(weekend_days: np.ndarray) -> np.ndarray:
    """For each of the week's 168 hours, the time that it belongs to."""
    weekday = [next(name for name, hours in TIMES.items() if hour in hours) for hour in range(24)]
    return np.where(weekend_days[:, None], WEEKENDS, weekday).ravel()


@dataclass(frozen=True)
class Profile:
    week: np.ndarray
    """Rides by weekday and clock hour."""
    tickets: pd.Series
    zones: pd.Series
    rides: float
    """Per card."""
    weeks: float | None
    """None if the period is shorter than one."""
    weekend_days: np.ndarray

    @property
    def pace(self) -> str:
        if self.weeks:
            return f"{self.rides / self.weeks:.1f} times a week"
        return f"{self.rides:.1f} times in these days"

    @property
    def times(self) -> pd.Series:
        rides = pd.Series(self.week.ravel()).groupby(times_of_week(self.weekend_days)).sum()
        return rides[[*TIMES, WEEKENDS]] / self.week.sum()

    @property
    def shares(self) -> pd.Series:
        named = [
            self.zones.rename(ZONE_FEATURE.format),
            self.tickets.rename(TICKET_FEATURE.format),
        ]
        return pd.concat([self.times, *(part / self.week.sum() for part in named if len(part) > 1)])

    @property
    def peaks(self) -> list[int]:
        """The busiest hour, and the busiest that lies apart from it if that is at least half as busy."""
        hours = self.week.sum(axis=0)
        first = int(hours.argmax())
        apart = np.abs((np.arange(24) - first + 12) % 24 - 12) > 2
        second = int((hours * apart).argmax())
        return sorted({first, second}) if 2 * hours[second] >= hours[first] else [first]


def names(profiles: list[Profile], everyone: Profile) -> list[str]:
    """By rhythm. Namesakes are told apart by whichever of ticket, zone and hours differs."""
    found = pd.Series([_rhythm(profile, everyone) for profile in profiles], dtype="str")
    for detail in (
        _ticket,
        _zone,
        lambda p, _: words.listing(map(words.clock, p.peaks)),
        lambda p, _: p.pace,
    ):
        details = pd.Series([detail(profile, everyone) for profile in profiles], dtype="str")
        telling = (details.groupby(found).transform("nunique") > 1) & (details != "")
        found = found.mask(telling, found + ", " + details)
    return list(distinct(found.to_dict()).values())


def sentence(profile: Profile) -> str:
    total, weekend = profile.week.sum(), profile.times[WEEKENDS]
    days = (
        f"{words.percent(weekend)} at weekends"
        if weekend > 0.5
        else f"{words.percent(1 - weekend)} on weekdays"
    )
    peaks = words.listing(map(words.clock, profile.peaks))
    text = f"They ride {profile.pace}, {days}, most at {peaks}."
    parts = [
        f"{words.percent(rides.max(), total)} {link} {say(rides.idxmax())}"
        for rides, link, say in (
            (profile.zones, "start in", areas.phrase),
            (profile.tickets, "have the fare type", str),
        )
        if len(rides) > 1
    ]
    return f"{text} Of their rides, {words.listing(parts)}." if parts else text


def differences(profile: Profile, everyone: Profile, count: int = 5) -> pd.DataFrame:
    """feature, share, everyone: where its shares of rides lie furthest from everyone's, by the
    arcsine distance, which treats rare and common features alike."""
    own, usual = profile.shares.clip(0, 1), everyone.shares.clip(0, 1)
    distance = np.arcsin(np.sqrt(own)) - np.arcsin(np.sqrt(usual))
    # What they do says more than what they do not.
    lacked_ticket = (distance < 0) & distance.index.str.startswith(TICKET_FEATURE.format(""))
    distance = distance[(usual > 0) & ~lacked_ticket]
    top = distance.where(distance > 0, -distance / 2).nlargest(count).index
    return pd.DataFrame({"share": own[top], "everyone": usual[top]}).reset_index(names="feature")


def _rhythm(profile: Profile, everyone: Profile) -> str:
    morning, midday, afternoon, evening, night, weekend = profile.times
    if weekend > 0.45:
        kind = "weekend riders"
    elif night > 0.4:
        kind = "night riders"
    elif morning > 0.25 and evening > 0.22:
        kind = "commuters"
    elif morning > 0.25 and afternoon > max(0.22, midday):
        kind = "morning and afternoon riders"
    elif morning > 1 / 3:
        kind = "morning commuters" if weekend < 0.15 else "morning riders"
    elif midday + afternoon > 0.5:
        kind = "daytime riders"
    elif evening + night > 0.45:
        kind = "evening riders"
    else:
        kind = "all-day riders"
    if profile.rides > 1.75 * everyone.rides:
        kind = f"frequent {kind}"
    elif profile.weeks and profile.rides / profile.weeks < 1.5:
        kind = f"occasional {kind}"
    return kind.capitalize()


def _ticket(profile: Profile, everyone: Profile) -> str:
    tickets = profile.tickets
    if not (len(tickets) and tickets.max() > 0.6 * profile.week.sum()):
        return ""
    name = tickets.idxmax()
    return name if any(map(str.isalpha, name)) else f"fare type {name}"


def _zone(profile: Profile, everyone: Profile) -> str:
    excess = profile.zones / profile.week.sum() - everyone.zones / everyone.week.sum()
    return words.shorten(excess.idxmax(), 28) if len(excess) and excess.max() > 0.15 else ""
