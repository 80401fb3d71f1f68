"""One month by line, station, fare type, district and type of day, and what made its change."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ridelens.analytics.engine.analysis import drawn, lazy, table
from ridelens.analytics.engine.sending import GRAND_TOTAL, WHOLE, Cells, Follows, Total
from ridelens.analytics.model import areas, network
from ridelens.analytics.model.counts import gaps
from ridelens.analytics.model.history.by_day import KEYS, STATION, by_day
from ridelens.analytics.model.ridership import NO_TYPE, Rows, looked_up
from ridelens.analytics.trends import monthly
from ridelens.analytics.trends.monthly import Monthly
from ridelens.analytics.trends.over_time import OverTime
from ridelens.data import sql, words
from ridelens.data.days import WEEK
from ridelens.data.errors import InputError
from ridelens.data.zones.residents import counts_residents

PARTS = {"line": "line", "station": "station", "rider_type": "fare type", "district": "district"}
"""Each key of a table, with its noun."""
RANKED, CAUSES, CURVE_MONTHS = 12, 7, 36
OTHERS = "All others"
COLUMNS = ["rides", "per_day", "on_month", "on_year", "recovery", "before", "change"]


def parts_of_the_month(key: str) -> Cells:
    return Cells(
        words.several(PARTS[key]), (key,), "rides", lambda r: r.behind(**{key: r.sql_for(key)})
    )


class ByPart(OverTime):
    @lazy
    def district_of(self) -> pd.Series:
        """By station: its loaded district, or else its zone in the station list. Empty with neither."""
        if len(areas.districts(self.dataset)):
            return areas.by_district(self.dataset).area_of
        zones = network.stations(self.dataset).zone.astype("str")
        return zones.fillna(NO_TYPE) if zones.nunique() > 1 else zones[:0]

    @drawn(WHOLE)
    def parts(self) -> list[str]:
        """The keys that the source can be split by."""
        source = self.selection.source
        has = {
            "line": source.lines,
            "station": "stations" in source.has,
            "rider_type": source.rider_types,
        }
        has["district"] = has["station"] and not self.district_of.empty
        return [key for key in PARTS if has[key]]

    @drawn(WHOLE)
    def part(self) -> str:
        """The key that is ranked; empty if there is none."""
        if self.settings.ranked_by in self.parts:
            return self.settings.ranked_by
        several = (
            key for key in self.parts if (self.split_by(key).weekdays != 0).any((1, 2)).sum() > 1
        )
        return next(several, next(iter(self.parts), ""))

    def split_by(self, key: str) -> Monthly:
        if key == "district":
            return self.split_by("station").grouped(self.district_of)
        return monthly.monthly(self.selection, key)

    def sql_for(self, key: str) -> str:
        return looked_up(STATION, self.district_of) if key == "district" else KEYS[key]

    def names_of(self, key: str, ids: pd.Series) -> pd.Series:
        if key == "station":
            return ids.map(network.stations(self.dataset)["name"])
        if key == "district":
            given = {
                each.value: each.name for each in self.called.stored if each.kind == "district"
            }
            return ids.replace(given)
        return ids.map(self.called.line if key == "line" else self.called.fare_type)

    def in_months(self, months: Sequence[pd.Period | None]) -> Rows:
        return self.rows.only(
            sql.one_of(monthly.month_of(self.selection), map(str, filter(None, months)))
        )

    def behind(self, **keys: str) -> pd.DataFrame:
        """The people of the month, and those on the compared days of each month that it is set against."""
        others = [self.month, self.month - 1, self.month - 12, self.in_base_year(self.month)]
        compared = self.on_compared_days(self.in_months(others))
        return pd.concat([
            self.in_months([self.month]).people_by(**keys),
            compared.people_by(**keys, month=monthly.month_of(self.selection)),
        ])  # fmt: skip

    def _table(self, key: str) -> pd.DataFrame:
        if key not in self.parts:
            return pd.DataFrame(
                {key: pd.Series(dtype="str"), **dict.fromkeys(COLUMNS, np.zeros(0))}
            )
        split, month = self.split_by(key), self.month
        now, before = split.alike(month, self.reference)
        rows = pd.DataFrame({
            key: split.keys,
            "rides": self.as_riders(split.totals[:, split.months.get_loc(month)]),
            "per_day": gaps.mean(split.week(month), 1),
            "on_month": split.growth(month, month - 1),
            "on_year": split.growth(month, month - 12),
            "recovery": split.growth(month, self.in_base_year(month)) + 1,
            "before": before,
            "change": now - before,
        })  # fmt: skip
        rows = rows[(rows[["rides", "per_day", "before"]] > 0).any(axis=1)]
        return rows.sort_values(
            ["rides", "per_day"], ascending=False, kind="stable", ignore_index=True
        )

    @table(parts_of_the_month("line"))
    def lines(self) -> pd.DataFrame:
        """line; then for the month: rides, per_day, on_month, on_year and recovery as in `months`,
        before (riders a day in the month compared with) and change (since then, in riders a day).
        The changes add up to that of the whole. Busiest first."""
        return self._table("line")

    @table(parts_of_the_month("station"))
    def stations(self) -> pd.DataFrame:
        """station, the columns of `lines`, station_name."""
        return self.named(self._table("station"), "station")

    @table(parts_of_the_month("rider_type"))
    def rider_types(self) -> pd.DataFrame:
        """rider_type, and the columns of `lines`."""
        return self._table("rider_type")

    @table(parts_of_the_month("district"))
    def districts(self) -> pd.DataFrame:
        """district (as loaded, or else the zone of the station list), and the columns of `lines`."""
        return self._table("district")

    @property
    def _day_names(self) -> np.ndarray:
        return np.where(
            np.isin(WEEK, self.dataset.calendar.working), "Working days", np.char.add(WEEK, "s")
        )

    def _behind_day_types(self) -> pd.DataFrame:
        if not self.has_dates:
            return self.behind().assign(key=1).merge(self.day_types[["day_type"]].assign(key=1))
        names = ", ".join(map(sql.literal, self._day_names.tolist()))
        rows = self.on_compared_days(self.in_months([self.month, self.reference]))
        return rows.people_by(
            day_type=f"[{names}][isodow(day)]", month=monthly.month_of(self.selection)
        )

    @table(Cells("types of day", ("day_type",), "per_day", lambda r: r._behind_day_types()))
    def day_types(self) -> pd.DataFrame:
        """day_type, per_day and before (riders on such a day, in the month and in that compared with),
        change (its part of the change in riders a day, so that the rows add up to the whole)."""
        own, theirs = (self.in_all.week(month)[0] for month in (self.month, self.reference))
        days = pd.DataFrame(
            {"day_type": self._day_names, "per_day": own, "before": theirs}
        ).dropna()
        if not self._tells_days_apart:
            days = days[:0]
        days["change"] = (days.per_day - days.before) / len(days)
        how = {"per_day": "mean", "before": "mean", "change": "sum"}
        return days.groupby("day_type", sort=False, as_index=False).agg(how)

    @property
    def _ranked_table(self) -> pd.DataFrame:
        """That of the key which is ranked, with the columns part and part_name."""
        key = self.part or "line"
        rows = getattr(self, f"{key}s")[[key, *COLUMNS]].rename(columns={key: "part"})
        return rows.assign(part_name=self.names_of(key, rows.part))

    def _behind_parts(self, groups: pd.Series) -> pd.DataFrame:
        named = looked_up(self.sql_for(self.part), groups)
        return self.behind(part=f"coalesce({named}, '{OTHERS}')")

    @property
    def all_ranked(self) -> pd.DataFrame:
        """Riders who have no line are no line, and a route that stands for a stop is no station."""
        rows = self._ranked_table
        if self.part == "station":
            return network.without_routes(rows, self.dataset, "part")
        return rows[rows.part != NO_TYPE] if self.part == "line" else rows

    @drawn(Cells("rows", ("part",), "rides", lambda r: r.behind(part=r.sql_for(r.part)), ()))
    def ranked(self) -> pd.DataFrame:
        """The busiest of what is ranked."""
        return self.all_ranked.head(RANKED).reset_index(drop=True)

    @drawn(
        Cells(
            "months of a row",
            ("part", "month"),
            "per_day",
            lambda r: r.on_compared_days(r.rows).people_by(
                part=r.sql_for(r.part), month=monthly.month_of(r.selection)
            ),
            (),
        ),
        optional=True,
    )
    def curves(self) -> pd.DataFrame:
        """part, month, per_day: of the `ranked`, up to the month."""
        split = self.split_by(self.part)
        shown = (split.months <= self.month) & (split.months > self.month - CURVE_MONTHS)
        a_day = gaps.mean(split.weekdays[split.keys.get_indexer(self.ranked.part)][:, shown], 2)
        index = pd.MultiIndex.from_product([self.ranked.part, split.months[shown].astype("str")])
        return (
            pd.DataFrame({"per_day": a_day.ravel()}, index)
            .dropna()
            .reset_index(names=["part", "month"])
        )

    @drawn(
        Cells(
            "causes",
            ("part",),
            "size",
            lambda r: r._behind_parts(r.causes.set_index("part").index.to_series()),
            (GRAND_TOTAL,),
        )
    )
    def causes(self) -> pd.DataFrame:
        """part, part_name, change, size (that without its sign): the largest changes of what is
        ranked, and one row for all others."""
        rows = self._ranked_table[["part", "part_name", "change"]]
        rows = rows.sort_values("change", key=abs, ascending=False, kind="stable")
        if len(rows) > CAUSES + 1:
            rest = {"part": OTHERS, "part_name": f"{len(rows) - CAUSES:,} others"}
            rows = pd.concat(
                [rows[:CAUSES], pd.DataFrame([rest | {"change": rows.change[CAUSES:].sum()}])]
            )
        return rows.assign(size=rows.change.abs()).reset_index(drop=True)

    @drawn(Follows("months.per_day", ("month",)))
    def whole_change(self) -> pd.DataFrame:
        """month, change: in riders a day."""
        now, before = self.in_all.alike(self.month, self.reference)
        return pd.DataFrame({"month": str(self.month), "change": now - before})

    @lazy
    def residents(self) -> pd.Series:
        """By district. Empty unless the districts have them."""
        known, asked = areas.districts(self.dataset).drop(columns="shape"), self.settings.residents
        if asked and asked not in known:
            there = (
                f"They have {words.listing(known.columns, 12)}."
                if known.columns.size
                else "They have none."
            )
            raise InputError(f"The districts have no number called {asked}. {there}")
        columns = [asked] if asked else list(filter(counts_residents, known))
        if len(columns) != 1 or "district" not in self.parts:
            return pd.Series(dtype=float)
        return known[columns[0]].loc[lambda people: people > 0]

    @table(
        Cells(
            "fare types of a district",
            ("district", "rider_type"),
            "rides",
            lambda r: r.in_months([r.month]).people_by(
                district=r.sql_for("district"), rider_type=KEYS["rider_type"]
            ),
            (Total(("district",), "districts"),),
            labels=("residents",),
        )
    )
    def per_resident(self) -> pd.DataFrame:
        """district, rider_type, rides (that begin there in the month), residents (all of the
        district's), per_resident."""
        if self.residents.empty or self.selection.source.grain == "typical":
            return pd.DataFrame(
                columns=["district", "rider_type", "rides", "residents", "per_resident"]
            )
        if self.has_dates:
            counted = by_day(self.selection, "station", "rider_type")
            dates = pd.DatetimeIndex(self.days.day[self.days.month == str(self.month)])
            rows = counted.keys.assign(rides=counted.on(dates).sum(1))
        else:
            own = self.in_months([self.month])
            rows = own.select(
                f"{STATION} AS station, {KEYS['rider_type']} AS rider_type, sum(riders) AS rides"
            )
        rows = rows.groupby(
            [rows.station.map(self.district_of).rename("district"), "rider_type"]
        ).rides.sum()
        rows = (
            rows[rows > 0]
            .reset_index()
            .join(self.residents.rename("residents"), on="district", how="inner")
        )
        rows = rows.assign(
            rides=self.as_riders(rows.rides.to_numpy()), per_resident=rows.rides / rows.residents
        )
        return rows.reset_index(drop=True)

    @drawn(WHOLE)
    def has_residents(self) -> bool:
        return not self.per_resident.empty

    @drawn(WHOLE)
    def districts_by_use(self) -> list[str]:
        shares = self.per_resident.per_resident.astype(float).groupby(self.per_resident.district)
        return shares.sum().nlargest(RANKED).index.tolist()
