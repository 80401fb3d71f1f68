"""How many people wait at each stopping place, and for how long."""

import pandas as pd

from ridelens.analytics.engine.analysis import drawn, lazy, table
from ridelens.analytics.engine.sending import Cells, Cited, Follows, Sentence
from ridelens.analytics.walking import stages, stops, timing
from ridelens.analytics.walking.topics.crowding import LABELS
from ridelens.analytics.walking.topics.walks import WalksPart
from ridelens.data import words

WINDOW = ("recording", "place", "start")
COLUMNS = "place walks median_s p90_s person_minutes mean_people most_people most_time"


class QueuesPart(WalksPart):
    @property
    def of_queues(self) -> list[Sentence]:
        """The finding, then the notes."""
        method = Sentence(
            f"A stop is {stops.STOP_SECONDS} s within {stops.STOP_M:g} m. A wait runs from someone's "
            "first stop at a place to the end of their last, so it includes being served."
        )
        if self.queues.empty:
            return [Sentence("There is no place where many people stop."), method]
        top = self.queues.iloc[0]
        text = (
            f"People wait most at {top.place}: {words.count(top.walks, 'person', 'people')}, for a "
            f"median of {timing.duration(top.median_s)} each, and up to {top.most_people:,} at once."
        )
        return [Sentence(text, Cited("queues", [top.name])), method]

    @lazy
    def _waits(self) -> pd.DataFrame:
        rows = stops.waits(stages.all_stops(self.stored, self.judge.cleaning), self.places)
        return rows.join(self.stored.walks[["recording", "is_clock"]], "walk")

    @table(
        Cells("stopping places", ("place",), "walks", "walks", ()),
        Cells("longest queues", ("place",), "most_people", "most_people", (), ("most_time",)),
    )
    def queues(self) -> pd.DataFrame:
        """place, walks (that stop there), median_s and p90_s (of a wait), person_minutes,
        mean_people (waiting, over all the time watched), most_people (at once), most_time. The place
        with most waiting comes first."""
        watched, rows = (self.spells.end - self.spells.start).sum(), []
        for place, own in self._waits.groupby("place"):
            seconds = own.end - own.start
            most, time, is_clock = max(
                (*stops.most_at_once(part.start.to_numpy(), part.end.to_numpy()), is_clock)
                for (_, is_clock), part in own.groupby(["recording", "is_clock"])
            )
            waited = *seconds.quantile([0.5, 0.9]), seconds.sum() / 60, seconds.sum() / watched
            rows.append((place, own.walk.nunique(), *waited, most, timing.stamp(time, is_clock)))
        found = pd.DataFrame(rows, columns=COLUMNS.split())
        return found.sort_values("person_minutes", ascending=False, ignore_index=True)

    @table(Cells("places' windows", WINDOW, "walks", "walks", (), labels=LABELS))
    def waiting(self) -> pd.DataFrame:
        """place, start (seconds), people (waiting, the mean over the window), walks (different
        ones), recording, time, is_clock, watched (the window's seconds that lie in the recording)."""
        seconds, keys = self.settings.window_seconds, ["place", "recording", "window"]
        waits = timing.in_windows(self._waits, seconds).query("seconds > 0")
        sums = waits.groupby(keys).agg(seconds=("seconds", "sum"), walks=("walk", "nunique"))
        rows = self.queues[["place"]].merge(timing.watched_windows(self.spells, seconds), "cross")
        rows = rows.join(sums, keys).fillna({"seconds": 0, "walks": 0}).astype({"walks": int})
        rows["people"] = rows.seconds / rows.watched
        rows["time"] = timing.stamps(rows.start, rows.is_clock)
        return rows[
            ["place", "start", "people", "walks", "recording", "time", "is_clock", "watched"]
        ]

    @drawn(Follows("waiting", WINDOW, LABELS))
    def waiting_timeline(self) -> pd.DataFrame:
        return timing.thinned(self.waiting, ["place"], "people", self.settings.window_seconds)
