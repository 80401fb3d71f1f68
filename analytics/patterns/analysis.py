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
from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.hourless import left_out_for_no_hour
from ridelens.analytics.model.ridership import PAIRS, Rows, left_out, looked_up
from ridelens.analytics.model.selection import Wanted
from ridelens.analytics.patterns import layout, naming, stability, stages, sweep, usage
from ridelens.analytics.patterns.polishing import Clique, Polished
from ridelens.data import sql, words
from ridelens.data.progress import Progress, portion, silent
from ridelens.data.settings import setting

NUMBERED = 8
"""How many of the largest patterns are numbered in figures, beside the chosen one."""
GROUP = ("day_type", "hour", "rider_type")
AS_ITS_PATTERN = Follows("patterns", ("pattern",))
AS_ITS_GROUP = Follows("nodes", ("group",), ("pattern", *GROUP))
OF_THE_CHOSEN = Whole(lambda r: r._cite(r.chosen))
PAIR_CELLS = Cells(
    "pairs of stations",
    ("pattern", *PAIRS),
    "rides",
    lambda r: r._people_by_pattern(*PAIRS),
    (),
    anonymous=True,
)


class PatternSettings(Filters):
    threshold: float | None = setting(
        None,
        "How alike groups must be",
        "The share of their favoured station pairs that two groups must have in common to be "
        "joined (Jaccard index, θs). Higher gives smaller, tighter patterns.",
        low=0.01,
        high=1,
        step=0.01,
    )
    polish_threshold: float | None = setting(
        None,
        "Strength of polishing",
        "The share of neighbours that two groups must have in common to stay joined (θp). By "
        "default it follows how alike groups must be.",
        low=0.01,
        high=1,
        step=0.01,
    )
    t_min: float = setting(
        1.65,
        "Evidence that a pair is favoured",
        "How far above chance a group must use a pair of stations (t-value).",
        low=0,
        high=6,
        step=0.05,
    )
    two_sided: bool = setting(
        False, "Count avoided pairs too", "As in the paper, which tests |t|. It doubles the links."
    )
    patterns_of: str | None = setting(
        None,
        "List the patterns of",
        "Only patterns that hold this fare type. Unlike the filter, it leaves the comparison whole.",
    )
    pattern: int | None = setting(None, "Pattern", "The one that the page shows in full.", low=1)
    round: int | None = setting(
        None,
        "Round of polishing",
        "Step back to watch the graph take shape. The last round is the result.",
        low=1,
        high=1000,
    )
    resamples: int = setting(
        20,
        "Draws of days",
        "How many times the days are resampled to see whether a pattern recurs.",
        low=5,
        high=100,
        step=5,
    )


class Patterns(RiderAnalysis[PatternSettings]):
    """Groups of day, hour and fare type that travel between the same stations."""

    name = "patterns"
    title = "Travel patterns"
    settings_class = PatternSettings
    works_from = Wanted(("pairs", "hours"), day_types_apart=True)

    @property
    def finding(self) -> Sentence:
        if self.patterns.empty:
            return Sentence(f"No travel pattern stands out at a threshold of {self.threshold:g}.")
        if rider_type := self.settings.patterns_of:
            return self._finding_for(rider_type)
        first, count = self.patterns.iloc[0], len(self.patterns)
        covers = f"{words.percent(self.covered, self.rides)} of {self._so_many(self.rides)}"
        text = (
            f"{count:,} travel patterns cover {covers}; the largest is “{first['name']}”, with "
            f"{words.percent(first.share)}."
        )
        if count == 1:
            text = f"One travel pattern covers {covers}: “{first['name']}”."
        return Sentence(text, self._cite(1))

    def _so_many(self, rides: float) -> str:
        text = words.count(rides, "ride")
        if usage.is_of_a_week(self.selection):
            return f"{text} in an average week"
        return (
            f"{text} a {self.selection.day}" if self.selection.source.grain == "typical" else text
        )

    def _finding_for(self, rider_type: str) -> Sentence:
        own = self.members[self.members.rider_type == rider_type]
        if own.empty:
            return Sentence(
                f"No travel pattern holds {rider_type} at a threshold of {self.threshold:g}."
            )
        groups = self.evidence.usage().groups
        rides = groups.rides[groups.rider_type == rider_type].sum()
        main = own.groupby("pattern").rides.sum().idxmax()
        return Sentence(
            f"{rider_type}: {words.percent(own.drop_duplicates('group').rides.sum(), rides)} of "
            f"their {self._so_many(rides)} fall in {words.count(len(self.listed), 'pattern')}, "
            f"most in “{self.pattern(main)['name']}”.",
            self._cite(main),
            self.rows.only(sql.one_of(self._group_of_ride(), own.group.unique().tolist())),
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
    def polish_threshold(self) -> float:
        return self.settings.polish_threshold or self.threshold

    @drawn(WHOLE)
    def polished(self) -> Polished:
        return stages.polished(self.evidence, self.threshold, self.polish_threshold)

    @drawn(WHOLE)
    def shown_round(self) -> int:
        last = len(self.polished.rounds) - 1
        return min(self.settings.round or last, last)

    @drawn(WHOLE)
    def chosen(self) -> int:
        """The number of the pattern to show in full; 0 if none is listed."""
        numbers, wanted = self.listed.pattern.tolist(), self.settings.pattern or 0
        return wanted if wanted in numbers else next(iter(numbers), 0)

    def pattern(self, number: int) -> pd.Series:
        return self.patterns.set_index("pattern").loc[number]

    @lazy
    def rides(self) -> float:
        """Those between two stations, which are the ones that patterns are made of."""
        return self.evidence.usage().groups.rides.sum().item()

    @property
    def covered(self) -> float:
        return self.members.drop_duplicates("group").rides.sum().item()

    @property
    def notes(self) -> list[Sentence]:
        notes = left_out(super().rows, "ride", self.evidence.usage().unpaired)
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
        return stages.membership(self._cliques, len(self.evidence.usage().groups))

    def _cite(self, number: int) -> Cited:
        return Cited("patterns", self.patterns.index[self.patterns.pattern == number])

    def _group_of_ride(self) -> str:
        """SQL for the number of a ride's group."""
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
        return looked_up(name, pd.Series(groups.index, names))

    def _people_by_pattern(self, *by: str) -> pd.DataFrame:
        held = self._membership.T.tolil().rows.tolist()
        pattern = f"1 + unnest(({held}::INTEGER[][])[{self._group_of_ride()} + 1])"
        return self.rows.people_by(*by, pattern=pattern)

    def _patterns_of_nodes(self) -> pd.DataFrame:
        """pattern, once for each that holds a node."""
        at = self.nodes.index[pd.Index(self.nodes.group).get_indexer(self.members.group)]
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
        """pattern, groups, rides, share, name, hours, in_common, threshold. Most rides first.
        Patterns can overlap, so shares need not add up."""
        every = [naming.Group(*row) for row in self.evidence.usage().groups.itertuples(index=False)]
        rows = []
        for number, clique in enumerate(self._cliques, 1):
            groups = [every[group] for group in clique]
            rides = sum(group.rides for group in groups)
            described = (
                naming.name(groups, self.dataset.calendar),
                words.hour_spans(g.hour for g in groups),
                naming.in_common(groups),
            )
            rows.append(
                (number, len(groups), rides, rides / self.rides, *described, self.threshold)
            )
        columns = ["pattern", "groups", "rides", "share", "name", "hours", "in_common", "threshold"]
        found = pd.DataFrame(rows, columns=columns).astype({"name": "str", "hours": "str"})
        alike = found["name"].duplicated(keep=False) & ~found.hours.str.contains(",")
        return found.assign(
            name=found["name"].mask(alike, found["name"] + " (" + found.hours + ")")
        )

    @table(AS_ITS_PATTERN)
    def listed(self) -> pd.DataFrame:
        """The rows of `patterns` that hold the fare type `patterns_of`."""
        if not self.settings.patterns_of:
            return self.patterns
        holding = self.members.pattern[self.members.rider_type == self.settings.patterns_of]
        return self.patterns[self.patterns.pattern.isin(holding)]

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
        linked = (chosen[:, groups] @ stages.alike(self.evidence).links[groups]).tocoo()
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
        matches it), recurs (the share of draws of days in which one does)."""
        return self.measure_stability()

    def measure_stability(self, progress: Progress = silent) -> pd.DataFrame:
        asked = self.evidence, self._membership, self.threshold
        low, high = stability.threshold_ranges(
            *asked, self.settings.polish_threshold, portion(progress, 0, 0.3)
        )
        recurs = stability.recurrence(
            *asked, self.polish_threshold, self.settings.resamples, portion(progress, 0.3, 1)
        )
        return self.patterns[["pattern"]].assign(
            threshold_from=low, threshold_to=high, recurs=recurs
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

    @table(
        Cells(
            "groups",
            ("group",),
            "rides",
            lambda r: r.rows.people_by(group=r._group_of_ride()),
            (GRAND_TOTAL, Total(lambda r: r._patterns_of_nodes(), "patterns")),
            labels=GROUP,
        )
    )
    def nodes(self) -> pd.DataFrame:
        """group, day_type, hour, rider_type, rides, x, y, pattern (its largest, or 0): the groups
        that favour any pair, placed so that like groups lie together."""
        groups, places = stages.alike(self.evidence).groups, layout.places(self.evidence)
        nodes = self.evidence.usage().groups.iloc[groups].reset_index(names="group")
        largest = self.members.groupby("group").pattern.min()
        pattern = nodes.group.map(largest).fillna(0).astype(int)
        return nodes.assign(x=places[:, 0], y=places[:, 1], pattern=pattern)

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
        own = self.members[
            (self.members.pattern <= NUMBERED) | (self.members.pattern == self.chosen)
        ]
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
        """The nearest threshold at which some pattern holds this fare type."""
        wanted = set(np.flatnonzero(self.evidence.usage().groups.rider_type == rider_type))
        found = stages.alike(self.evidence)
        own = np.flatnonzero(np.isin(found.groups, list(wanted)))
        closest = np.sort(found.jaccard[own], axis=1)[:, :-1].max(initial=0)
        possible = sweep.THRESHOLDS[closest >= sweep.THRESHOLDS].tolist()
        for other in sorted(possible, key=lambda value: abs(value - self.threshold)):
            cliques = stages.patterns(self.evidence, other, self.settings.polish_threshold or other)
            if any(wanted.intersection(clique) for clique in cliques):
                return other
        return None
