import numpy as np
import pandas as pd

from ridelens.analytics.crowding import summaries
from ridelens.analytics.engine.analysis import drawn, table
from ridelens.analytics.engine.sending import WHOLE, Cells, Cited, Follows, Sentence, Total
from ridelens.analytics.model.analysis import ONE_DAY
from ridelens.analytics.model.loads.against_service import AgainstService, follows_loads, on_the_day
from ridelens.analytics.model.loads.carried import Who
from ridelens.analytics.model.loads.load_factors import CELL
from ridelens.analytics.model.service.settings import LoadLimit
from ridelens.data import words
from ridelens.data.settings import setting

NEARLY_ALL = 0.75
"""A line runs nearly empty if this share of its trips does."""
OF_SERVICE = ("way", "direction", "vehicles", "places")
AT_A_STOP: dict[Who, str] = {"ons": "origin", "offs": "destination", "aboard": "origin"}


class CrowdingSettings(LoadLimit):
    empty_below: int = setting(
        10,
        "Empty below",
        "A trip runs empty if even its fullest stretch has less of its places taken in that hour.",
        unit="% full",
        low=1,
        high=50,
    )


class Crowding(AgainstService[CrowdingSettings]):
    """How full the vehicles are, by stretch, direction and hour; where they are crowded, and where empty."""

    name = "crowding"
    title = "Crowding"
    settings_class = CrowdingSettings
    main_setting = "load_limit"
    is_estimated = True
    shortcut = ONE_DAY

    @property
    def summary(self) -> summaries.Summary:
        return summaries.Summary(self.carried, self.settings.lines)

    @drawn(WHOLE)
    def measure(self) -> str:
        """The column that says how full a vehicle is."""
        return self.summary.measure

    @property
    def finding(self) -> Sentence:
        name = "crowded" if len(self.crowded) else "peaks"
        top = self.crowded.iloc[0] if len(self.crowded) else self.peaks.loc[self._fullest]
        cited = [Cited(name, [top.name])]
        where = f"from {top.origin_name} to {top.destination_name}"
        when = (
            " over the day" if pd.isna(top.hour) else f" in the hour from {words.clock(top.hour)}"
        )
        about = "an estimated " if self.are_hours_estimated else ""
        line, limit = self.called.line_phrase(top.line), f"{self.settings.load_limit}% full"
        if not self.has_places:
            riders = words.count(top.per_vehicle, "rider")
            return Sentence(
                f"At its fullest, {line} carries {about}{riders} a vehicle, {where}{when}.", *cited
            )
        full = f"{about}{top.load_factor:.0%} full"
        if len(self.crowded):
            riders = f"{words.count(top.riders, 'rider')} on {words.count(top.vehicles, 'vehicle')}"
            riders = "" if self.is_counted else f", with {riders}"
            text = f"Crowding touches most riders on {line} {where}: {full}{when}{riders}"
        elif self.has_hours:
            text = f"No stretch is over {limit}; the fullest is {line} {where}, {full}{when}"
        else:
            text = f"{words.capital(line)} is {full}{when} {where}, and fuller in its peak hours"
        empty = self.emptiest[self.emptiest.share > NEARLY_ALL]
        if len(empty) and len(self.lines) > 1:
            text += f"; {self.called.line_phrase(empty.line.iloc[0])} runs nearly empty"
            cited.append(Cited("emptiest", empty.index[:1]))
        return Sentence(f"{text}.", *cited)

    @property
    def notes(self) -> list[Sentence]:
        text = "A load factor is the mean of the vehicles that pass in the hour, so single ones are fuller."
        if not self.has_hours:
            text = "These load factors are means over the whole day. Peak hours are much fuller."
        return [Sentence(text), *super().notes]

    @property
    def _fullest(self) -> int:
        return self.peaks[self.measure].idxmax()

    @drawn(WHOLE)
    def line(self) -> str:
        if self.settings.load_line in set(self.lines.line):
            return str(self.settings.load_line)
        return self.crowded.line.iloc[0] if len(self.crowded) else self.peaks.line[self._fullest]

    @table(follows_loads(*OF_SERVICE))
    def stretches(self) -> pd.DataFrame:
        """line, way (the line's direction, by number), direction (the station that it heads for), origin,
        destination, hour (of passing), riders and vehicles (on the day that the page names), per_vehicle,
        places, load_factor (1 is every place taken), and the stations' names."""
        return self.summary.stretches()

    @table(follows_loads(*OF_SERVICE))
    def peaks(self) -> pd.DataFrame:
        """The row of `stretches` that is fullest, for each line, direction and hour."""
        return self.summary.peaks()

    @table(follows_loads(*OF_SERVICE), optional=True)
    def crowded(self) -> pd.DataFrame:
        """For each line, direction and hour that is over the limit, the row of `stretches` with the most
        riders over it. Most riders first."""
        rows = self.served[["line", "way", "hour", "riders"]]
        ranked = rows[self.served.load_factor.to_numpy() > self.limit].sort_values(
            "riders", ascending=False, kind="stable", key=lambda n: n.round(6)
        )
        worst = ranked.drop_duplicates(["line", "way", "hour"]).index
        return self.summary.stretches(worst).reset_index(drop=True)

    @drawn(follows_loads(*OF_SERVICE))
    def fullest(self) -> pd.DataFrame:
        """Each stretch in its fullest hour, on its fullest line. Fullest first."""
        return self.summary.fullest()

    @drawn(follows_loads(*OF_SERVICE))
    def leading(self) -> pd.DataFrame:
        """The first of `crowded` or, if there are none, the fullest of `peaks`."""
        return self.crowded.head(8) if len(self.crowded) else self.peaks.nlargest(8, self.measure)

    @drawn(WHOLE)
    def is_crowded(self) -> bool:
        return not self.crowded.empty

    @drawn(follows_loads(*OF_SERVICE))
    def of_line(self) -> pd.DataFrame:
        return self.summary.of_line(self.line)

    @table(
        Cells(
            "lines", ("line",), "riders", lambda r: r._behind_emptiest(), (), ("riders", "per_trip")
        ),
        optional=True,
    )
    def emptiest(self) -> pd.DataFrame:
        """line, trips (that run empty), share (of all its trips), riders (who board those, and would be
        affected by a cut), per_trip, vehicle_hours. Those that run empty for three quarters of their trips
        come first, and then those with the fewest riders affected for each trip."""
        hours = self.summary.hours()
        empty = hours[hours.load_factor < self.settings.empty_below / 100]
        rows = empty.groupby("line", as_index=False)[["trips", "riders", "vehicle_hours"]].sum(
            min_count=1
        )
        rows.insert(
            2, "share", rows.trips / hours.groupby("line").trips.sum()[rows.line].to_numpy()
        )
        rows.insert(4, "per_trip", rows.riders / rows.trips)
        return rows.iloc[np.lexsort([rows.per_trip, rows.share <= NEARLY_ALL])].reset_index(
            drop=True
        )

    def _behind_emptiest(self) -> pd.DataFrame:
        """At least as many as in the line's busiest empty hour."""
        hours = self.summary.hours()
        empty = hours[hours.load_factor < self.settings.empty_below / 100].merge(
            self.stretches[["way", *CELL]]
        )
        people = on_the_day("ons", *CELL)(self).astype({"hour": "Int64"})
        return empty.merge(people).groupby("line", as_index=False).people.max()

    @table(
        Cells(
            "lines", ("line",), "boardings", lambda r: r._behind_lines(), (), (), ("vehicle_hours",)
        )
    )
    def lines(self) -> pd.DataFrame:
        """line, boardings, passenger_km, vehicle_hours, boardings_per_vehicle_hour, mean_load_factor
        (passenger-km over place-km), peak_load_factor. Fullest first."""
        return self.summary.lines()

    def _behind_lines(self) -> pd.DataFrame:
        peaks = self.peaks.sort_values("per_vehicle").drop_duplicates("line", keep="last")
        at_peaks = peaks[CELL].merge(on_the_day("aboard", *CELL)(self).astype({"hour": "Int64"}))
        return pd.concat([on_the_day("ons", "line")(self), at_peaks])

    @table(
        Cells(
            "stops",
            ("line", "way", "station"),
            "ons",
            lambda r: r._behind_along(),
            (Total(("line",), "lines"),),
            labels=("direction",),
        )
    )
    def along(self) -> pd.DataFrame:
        """line, way, direction, station, ons, offs, load (on leaving), and the stations' names: over the
        chosen hours, in the order of the stops."""
        return self.summary.along()

    def _behind_along(self) -> pd.DataFrame:
        ways, found = self.stretches[["way", *CELL[:3]]].drop_duplicates(), []
        for who, end in AT_A_STOP.items():
            people = on_the_day(who, *CELL[:3])(self).merge(ways).rename(columns={end: "station"})
            found.append(people.groupby(["line", "way", "station"], as_index=False).people.max())
        return pd.concat(found)

    @drawn(Follows("along", ("line", "way", "station"), ("direction",)))
    def along_line(self) -> pd.DataFrame:
        return self.along[self.along.line == self.line]
