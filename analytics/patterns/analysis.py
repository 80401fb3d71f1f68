from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from ridelens.analytics.engine.analysis import drawn, lazy, table
from ridelens.analytics.engine.sending import (
    GRAND_TOTAL,
    WHOLE,
    Cells,
    Cited,
    Follows,
    Sentence,
    Total,
    Whole,
)
from ridelens.analytics.model.analysis import RiderAnalysis
from ridelens.analytics.model.hourless import left_out_for_no_hour
from ridelens.analytics.model.ridership import PAIRS, Rows, left_out, looked_up
from ridelens.analytics.model.selection import Wanted
from ridelens.analytics.patterns import (
    chance,
    following,
    layout,
    matrices,
    naming,
    stability,
    stages,
    sweep,
    usage,
)
from ridelens.analytics.patterns.following import GROUP
from ridelens.analytics.patterns.polishing import Clique, Polished
from ridelens.analytics.patterns.settings import PatternSettings, Polishing
from ridelens.data import sql, words
from ridelens.data.errors import CannotAnswer
from ridelens.data.progress import report

NUMBERED = 8
"""How many of the largest firm patterns are numbered in figures, beside the chosen one."""
FEW_DRAWS = 3
AS_ITS_PATTERN = Follows("patterns", ("pattern",))
AS_ITS_GROUP = Follows("linked_groups", ("group",), ("pattern", *GROUP))
OF_THE_CHOSEN = Whole(lambda r: r._cite(r.chosen))
PAIR_CELLS = Cells(
    "pairs of stations",
    ("pattern", *PAIRS),
    "rides",
    lambda r: r._people_by_pattern(*PAIRS),
    (),
    anonymous=True,
)


class Patterns(RiderAnalysis[PatternSettings]):
    """Groups of day, hour and fare type that travel between the same stations."""

    name = "patterns"
    title = "Travel patterns"
    settings_class = PatternSettings
    main_setting = "threshold"
    works_from = Wanted(("pairs", "hours"), day_types_apart=True)
    shortcut = f"from {FEW_DRAWS} draws and one shuffle"

    @property
    def finding(self) -> Sentence:
        patterns = self.patterns
        if self._is_one_day:
            return Sentence(
                "No travel pattern can show yet: one must recur from day to day, and this period "
                f"has {words.count(self.selection.days or 0, 'whole day')}."
            )
        if patterns.empty:
            return Sentence(f"No travel pattern stands out at a threshold of {self.threshold:g}.")
        if rider_type := self.settings.patterns_of:
            return self._finding_for(rider_type)
        if (firm := patterns[patterns.firm == 1]).empty:
            return Sentence(
                f"No travel pattern is firm: what a threshold of {self.threshold:g} finds in these "
                f"{self._so_many(self.rides)} may be chance."
            )
        first, covered = firm.iloc[0], self._in_firm(self.members).rides.sum()
        covers = f"{words.percent(covered, self.rides)} of {self._so_many(self.rides)}"
        text = (
            f"{len(firm):,} firm travel patterns cover {covers}; the largest is “{first['name']}”, "
            f"with {words.percent(first.share)}."
        )
        if len(firm) == 1:
            text = f"One firm travel pattern covers {covers}: “{first['name']}”."
        return Sentence(text, self._cite(first.pattern))

    def _in_firm(self, members: pd.DataFrame) -> pd.DataFrame:
        """Those of these rows of `members` that lie in a firm pattern, each group once."""
        return members[self._firm[members.pattern - 1]].drop_duplicates("group")

    def _so_many(self, rides: float) -> str:
        text = words.count(rides, "ride")
        if usage.is_of_a_week(self.selection):
            return f"{text} in an average week"
        return (
            f"{text} a {self.selection.day}" if self.selection.source.grain == "typical" else text
        )

    def _finding_for(self, rider_type: str) -> Sentence:
        who = self.called.fare_type(rider_type)
        own = self._in_firm(self.members[self.members.rider_type == rider_type])
        if own.empty:
            return Sentence(
                f"No firm travel pattern holds {who} at a threshold of {self.threshold:g}."
            )
        groups = self.evidence.usage().groups
        rides = groups.rides[groups.rider_type == rider_type].sum()
        main = own.groupby("pattern").rides.sum().idxmax()
        return Sentence(
            f"{who}: {words.percent(own.rides.sum(), rides)} of their {self._so_many(rides)} fall in "
            f"{words.count(self.listed.firm.sum(), 'firm pattern')}, most in “{self.pattern(main)['name']}”.",
            self._cite(main),
            self.rows.only(sql.one_of(self._group_of_ride(), own.group.tolist())),
        )

    @property
    def rows(self) -> Rows:
        return super().rows.only("origin <> destination AND hour IS NOT NULL")

    @property
    def picks(self) -> dict[str, Sentence]:
        if not self.chosen:
            return {}
        name = f"{self.chosen}. {self.chosen_pattern['name']}"
        return {"pattern": Sentence(name, self._cite(self.chosen))}

    @property
    def evidence(self) -> stages.Evidence:
        settings = self.settings
        return stages.Evidence(self.selection, settings.t_min, settings.two_sided)

    @lazy
    def suggested_threshold(self) -> float:
        return stages.chosen_threshold(self.evidence, self.settings.polish_threshold)

    @drawn(WHOLE)
    def threshold(self) -> float:
        return self.settings.threshold or self.suggested_threshold

    @property
    def main_value(self) -> float:
        return self.threshold

    @property
    def polish_threshold(self) -> float:
        return self.settings.polish_threshold or self.threshold

    @drawn(WHOLE)
    def polished(self) -> Polished:
        return stages.polished(self.evidence, self.threshold, self.polish_threshold)

    @drawn(WHOLE)
    def shown_round(self) -> int:
        last = len(self.polished.rounds) - 1
        return min(self.settings.round or last, last)

    @property
    def picked_with(self) -> str:
        """What `pattern_of` must be, for a pattern that is picked from these."""
        return self.settings.part(Polishing).changed(threshold=self.threshold).to_query()

    @lazy
    def followed(self) -> following.Followed | None:
        """The pattern that was picked under `pattern_of`, if there was such a one."""
        number = self.settings.pattern
        if not (number and self.settings.pattern_of):
            return None
        then = self.of(self.dataset, PatternSettings.from_query(self.settings.pattern_of))
        try:
            was = then.members[then.members.pattern == number]
        except CannotAnswer:
            return None
        if was.empty:
            return None
        groups = self.evidence.usage().groups
        return following.follow(then._names[number - 1], was, groups, self._membership)

    @drawn(WHOLE)
    def chosen(self) -> int:
        """The number of the pattern to show in full; 0 if none is listed, or the one picked has gone."""
        if self.followed:
            return self.followed.closest if self.followed.holds else 0
        numbers, wanted = self.listed.pattern.tolist(), self.settings.pattern or 0
        return wanted if wanted in numbers else next(iter(numbers), 0)

    @property
    def is_chosen_shown(self) -> bool:
        """A pattern that is not firm is shown only to those who ask for it."""
        return bool(self.chosen and (self.settings.pattern or self.chosen_pattern.firm))

    @property
    def gone(self) -> Sentence:
        """What became of the pattern that was picked, if nothing matches it now."""
        if not self.followed or self.followed.holds:
            return Sentence("")
        was, text = self.followed, f"“{self.followed.name}” has gone at these settings."
        if not was.closest:
            return Sentence(f"{text} None of its groups lies in a pattern.")
        now = self.pattern(was.closest)
        return Sentence(
            f"{text} The closest is “{now['name']}”, which has {was.shared} of its {was.groups} "
            f"groups among {now.groups}.",
            self._cite(was.closest),
        )

    def pattern(self, number: int) -> pd.Series:
        return self.patterns.set_index("pattern").loc[number]

    @lazy
    def rides(self) -> float:
        """Those between two stations, which are the ones that patterns are made of."""
        return self.evidence.usage().groups.rides.sum().item()

    @property
    def notes(self) -> list[Sentence]:
        notes = left_out(super().rows, "ride", usage.unpaired(self.selection))
        if loose := (self.patterns.firm == 0).sum():
            text = (
                f"Not firm: {words.count(loose, 'pattern')}. A firm one recurs in half of the draws "
                f"of {stability.what_is_drawn(self.evidence)}, and stands out from what shuffled rides give."
            )
            notes.insert(0, Sentence(text))
        notes += filter(None, [self.gone])
        if self.selection.source.grain == "typical":
            text = "The method takes means for counts, so they give less evidence than their days would."
            notes.append(Sentence(text))
        if self.is_of_rides and (inferred := self.dataset.facts.inferred):
            share = words.percent(inferred, self.dataset.facts.with_destination)
            text = f"{share} of the dataset's destinations are inferred."
            notes.append(Sentence(text, Rows(self.dataset, "inferred")))
        if cycle := self.polished.cycle:
            text = (
                f"Polishing never settles here: it goes round {cycle} graphs, so the edges common "
                "to all of them were kept."
            )
            notes.append(Sentence(text))
        return [*notes, *left_out_for_no_hour(self.selection), *super().notes]

    @lazy
    def _cliques(self) -> list[Clique]:
        """Most rides first: a pattern's number is its place here, from 1."""
        rides = self.evidence.usage().groups.rides.to_numpy()
        found = stages.patterns(self.evidence, self.threshold, self.polish_threshold)
        return sorted(found, key=lambda clique: -rides[list(clique)].sum())

    @lazy
    def _membership(self) -> sparse.csr_array:
        return matrices.membership(self._cliques, len(self.evidence.usage().groups))

    @property
    def _is_one_day(self) -> bool:
        return "dates" in self.selection.source.has and (self.selection.days or 0) < 2

    @lazy
    def _recurs(self) -> np.ndarray:
        if self._is_one_day:
            return np.full(len(self._cliques), np.nan)
        thresholds = self.threshold, self.polish_threshold
        draws = FEW_DRAWS if self.takes_shortcut else self.settings.resamples
        return stability.recurrence(self.evidence, self._membership, *thresholds, draws, report)

    @lazy
    def _firm(self) -> np.ndarray:
        firm = self._recurs >= stability.RECURS
        if not firm.any():
            return firm
        if "dates" in self.selection.source.has and not stability.has_days_to_draw(self.evidence):
            # With one day of each type, only a pattern of several days has been seen twice.
            firm &= self.members.groupby("pattern").day_type.nunique().to_numpy() > 1
        report(0, "Shuffling rides")
        shuffles = 1 if self.takes_shortcut else chance.MOST_SHUFFLES
        by_chance = chance.best_by_chance(
            self.evidence, self.threshold, self.polish_threshold, shuffles
        )
        return firm & (
            chance.surprise(stages.alike(self.evidence).likeness, self._cliques) > by_chance
        )

    @lazy
    def _groups(self) -> list[list[naming.Group]]:
        """Of each pattern."""
        groups = self.evidence.usage().groups
        named = groups.assign(rider_type=groups.rider_type.map(self.called.fare_type))
        every = [naming.Group(*row) for row in named.itertuples(index=False)]
        return [[every[group] for group in clique] for clique in self._cliques]

    @lazy
    def _names(self) -> list[str]:
        return naming.names(self._groups, self.dataset.calendar)

    def _cite(self, number: int) -> Cited:
        return Cited("patterns", self.patterns.index[self.patterns.pattern == number])

    def _group_of_ride(self, values: Sequence[object] | None = None) -> str:
        """SQL for the number of a ride's group, or for that group's own among the `values`."""
        groups = self.evidence.usage().groups
        names = (
            groups.day_type.astype("str")
            + " "
            + groups.hour.astype("str")
            + " "
            + groups.rider_type
        )
        day_type, rider_type = usage.day_type(self.selection), usage.rider_type(self.selection)
        name = f"concat_ws(' ', {day_type}, hour, {rider_type})"
        return looked_up(name, pd.Series(groups.index if values is None else values, names))

    def _people_by_pattern(self, *by: str) -> pd.DataFrame:
        held = self._membership.T.tolil().rows.tolist()
        pattern = f"1 + unnest({self._group_of_ride(held)})::INTEGER"
        return self.rows.people_by(*by, pattern=pattern)

    def _patterns_of_groups(self) -> pd.DataFrame:
        """pattern, once for each that holds one of the `linked_groups`."""
        at = pd.Index(self.linked_groups.group).get_indexer(self.members.group)
        return self.members[["pattern"]].set_axis(at)

    @table(WHOLE)
    def sweep(self) -> pd.DataFrame:
        """threshold, groups, edges, clustering, density, share (of rides, in groups that are not
        isolated), paper_pick, suggested: the graph before polishing, from 0.01 to 1."""
        swept = stages.swept(self.evidence)
        return swept.assign(
            paper_pick=swept.index.isin(sweep.by_papers_rule(swept).index[:1]),
            suggested=swept.threshold == self.suggested_threshold,
        )

    @table(Cells("patterns", ("pattern",), "rides", lambda r: r._people_by_pattern(), ()))
    def patterns(self) -> pd.DataFrame:
        """pattern, groups, rides, share, name, hours, in_common, threshold, firm (1 if it recurs
        and stands out from chance). Most rides first. Patterns can overlap, so shares need not
        add up."""
        every = self._groups
        rides = self._membership @ self.evidence.usage().groups.rides.to_numpy()
        return pd.DataFrame({
            "pattern": np.arange(len(every)) + 1,
            "groups": np.diff(self._membership.indptr),
            "rides": rides,
            "share": rides / self.rides,
            "name": pd.Series(self._names, dtype="str"),
            "hours": pd.Series([words.hour_spans(g.hour for g in own) for own in every], dtype="str"),
            "in_common": pd.Series(map(naming.in_common, every), dtype="str"),
            "threshold": self.threshold,
            "firm": self._firm.astype(int),
        })  # fmt: skip

    @table(AS_ITS_PATTERN)
    def listed(self) -> pd.DataFrame:
        """The rows of `patterns` that hold the fare type `patterns_of`, the firm ones first."""
        rows = self.patterns.sort_values("firm", ascending=False, kind="stable")
        if not self.settings.patterns_of:
            return rows
        holding = self.members.pattern[self.members.rider_type == self.settings.patterns_of]
        return rows[rows.pattern.isin(holding)]

    @table(AS_ITS_GROUP)
    def members(self) -> pd.DataFrame:
        """pattern, day_type (from a table without dates also `working`, `weekend` or `any`), hour,
        rider_type, rides, group."""
        cells = self._membership.tocoo()
        members = self.evidence.usage().groups.iloc[cells.col].assign(group=cells.col)
        members.insert(0, "pattern", cells.row + 1)
        return members.reset_index(drop=True)

    @table(PAIR_CELLS)
    def pairs(self) -> pd.DataFrame:
        """pattern, origin, destination, rides, linked_groups, linked_to_all, origin_name,
        destination_name. The pairs that all of a pattern's groups favour; failing that, those
        that more than half do; failing that, those that the largest number do."""
        return self.pairs_of(np.arange(len(self._cliques)) + 1)

    @drawn(OF_THE_CHOSEN, PAIR_CELLS)
    def chosen_pairs(self) -> pd.DataFrame:
        return self.pairs_of(np.array([self.chosen]))

    def pairs_of(self, numbers: np.ndarray) -> pd.DataFrame:
        counted, chosen = self.evidence.usage(), self._membership[numbers - 1]
        # A product with all groups would first copy their millions of cells to another type.
        groups = np.unique(chosen.indices)
        linked = (chosen[:, groups] @ stages.alike(self.evidence).linked[groups]).tocoo()
        rides = (chosen[:, groups] @ counted.rides[groups]).sorted_indices()
        size = np.diff(chosen.indptr)[linked.row]
        most = pd.Series(linked.data).groupby(linked.row).transform("max").to_numpy()
        keep = linked.data >= np.where(most == size, size, np.minimum(most, size // 2 + 1))
        row, pair = linked.row[keep], linked.col[keep]
        pairs = counted.pairs.iloc[pair].assign(
            rides=rides[row, pair] if len(row) else 0,
            linked_groups=linked.data[keep].astype(int),
            linked_to_all=(linked.data == size)[keep],
        )
        pairs.insert(0, "pattern", numbers[row])
        pairs = pairs.sort_values(
            ["pattern", "rides", "origin", "destination"], ascending=[True, False, True, True]
        )
        return self.named(pairs.reset_index(drop=True), "origin", "destination")

    @table(AS_ITS_PATTERN)
    def stability(self) -> pd.DataFrame:
        """pattern, threshold_from, threshold_to (the run of thresholds over which some pattern
        matches it), recurs (the share of draws in which one does; empty for a single day)."""
        low, high = stability.threshold_ranges(
            self.evidence, self._membership, self.threshold, self.settings.polish_threshold, report
        )
        return self.patterns[["pattern"]].assign(
            threshold_from=low, threshold_to=high, recurs=self._recurs
        )

    @table(WHOLE)
    def by_size(self) -> pd.DataFrame:
        """groups, patterns: how many patterns have each number of groups."""
        return self.patterns.groupby("groups").size().reset_index(name="patterns")

    @table(WHOLE)
    def by_shared(self) -> pd.DataFrame:
        """groups, in_common, patterns: by size and by what all of a pattern's groups share."""
        return self.patterns.groupby(["groups", "in_common"]).size().reset_index(name="patterns")

    @table(WHOLE)
    def by_rider_type(self) -> pd.DataFrame:
        """rider_type, groups, patterns: by size, the patterns in which a fare type appears."""
        held = self.members[["pattern", "rider_type"]].drop_duplicates().merge(self.patterns)
        return held.groupby(["rider_type", "groups"]).size().reset_index(name="patterns")

    @drawn(
        Cells(
            "groups",
            ("group",),
            "rides",
            lambda r: r.rows.people_by(group=r._group_of_ride()),
            (GRAND_TOTAL, Total(lambda r: r._patterns_of_groups(), "patterns")),
            labels=GROUP,
        )
    )
    def linked_groups(self) -> pd.DataFrame:
        """The `nodes`, before they are placed. That takes seconds, and few figures need it."""
        groups = self.evidence.usage().groups
        return groups.iloc[stages.alike(self.evidence).groups].reset_index(names="group")

    @table(Follows("linked_groups", ("group",), GROUP))
    def nodes(self) -> pd.DataFrame:
        """group, day_type, hour, rider_type, rides, x, y, pattern (its largest, or 0): the groups
        that favour any pair, placed so that like groups lie together."""
        nodes, places = self.linked_groups, layout.places(self.evidence)
        largest = self.members.groupby("group").pattern.min()
        pattern = nodes.group.map(largest).fillna(0).astype(int)
        return nodes.assign(x=places[:, 0], y=places[:, 1], pattern=pattern)

    @drawn(WHOLE)
    def in_firm_pattern(self) -> np.ndarray:
        """For each of the `nodes`."""
        return self.nodes.group.isin(self._in_firm(self.members).group).to_numpy()

    @drawn(OF_THE_CHOSEN)
    def chosen_pattern(self) -> pd.Series:
        return self.pattern(self.chosen)

    @drawn(OF_THE_CHOSEN, AS_ITS_GROUP)
    def chosen_members(self) -> pd.DataFrame:
        """Its rows of `members`: the fare type `patterns_of` first, then those with most rides."""
        own = self.members[self.members.pattern == self.chosen]
        rides = own.groupby("rider_type").rides.transform("sum")
        order = np.lexsort((-rides, own.rider_type != self.settings.patterns_of))
        return own.iloc[order]

    @drawn(AS_ITS_PATTERN, optional=True)
    def middles(self) -> pd.DataFrame:
        """pattern, x, y: where the groups of each numbered pattern lie."""
        numbered = [*self.listed.pattern[self.listed.firm == 1][:NUMBERED]]
        numbered += [self.chosen] if self.is_chosen_shown else []
        own = self.members[self.members.pattern.isin(numbered)]
        placed = own.merge(self.nodes[["group", "x", "y"]])
        return placed.groupby("pattern", as_index=False)[["x", "y"]].median()

    @drawn(WHOLE)
    def rider_types(self) -> tuple[str, ...]:
        """Those of its source, in the dataset's order."""
        own = self.selection.source.rider_types
        return tuple(name for name in self.dataset.facts.rider_types if name in own)

    @drawn(WHOLE)
    def families(self) -> pd.Series:
        """By pattern: the `naming.family` with most of its rides."""
        family = naming.family(self.members, self.rider_types)
        rides = self.members.rides.groupby([self.members.pattern, family.rename("family")]).sum()
        ranked = rides.sort_values(ascending=False, kind="stable").reset_index()
        return ranked.drop_duplicates("pattern").set_index("pattern").family

    @drawn(WHOLE)
    def week(self) -> tuple[list[str], range]:
        """The day types and the hours that have rides."""
        groups = self.evidence.usage().groups
        days = [day for day in usage.DAYS if day in set(groups.day_type)]
        return days, range(groups.hour.min(), groups.hour.max() + 1)

    def threshold_for(self, rider_type: str) -> float | None:
        """The nearest threshold at which a firm pattern holds this fare type."""
        wanted = set(np.flatnonzero(self.evidence.usage().groups.rider_type == rider_type))
        found = stages.alike(self.evidence)
        own = np.flatnonzero(np.isin(found.groups, list(wanted)))
        closest = np.sort(found.likeness.jaccard(own), axis=1)[:, :-1].max(initial=0)
        possible = sweep.THRESHOLDS[closest >= sweep.THRESHOLDS].tolist()
        for other in sorted(possible, key=lambda value: abs(value - self.threshold)):
            cliques = stages.patterns(self.evidence, other, self.settings.polish_threshold or other)
            holds = any(wanted.intersection(clique) for clique in cliques)
            if holds and other != self.threshold:
                there = self.with_settings(threshold=other, patterns_of=rider_type)
                if there.listed.firm.any():
                    return other
        return None
