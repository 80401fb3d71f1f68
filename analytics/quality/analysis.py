import pandas as pd

from ridelens.analytics.engine.analysis import Analysis, Need, table
from ridelens.analytics.engine.sending import (
    NEVER,
    WHOLE,
    Basis,
    Cells,
    Cited,
    Never,
    Sentence,
)
from ridelens.analytics.model.network import named, stations
from ridelens.analytics.model.ridership import Rows
from ridelens.analytics.model.sources import sources_of
from ridelens.analytics.quality import checks, set_aside, spellings
from ridelens.data import official, words
from ridelens.data.settings import Settings
from ridelens.data.store.manifest import Manifest

EXIT = (
    "CASE WHEN inferred THEN 'inferred' WHEN destination IS NULL THEN 'unknown' ELSE 'recorded' END"
)


class QualitySettings(Settings):
    pass


class Quality(Analysis[QualitySettings]):
    """What became of the rows, and what in the data could skew a result."""

    name = "quality"
    title = "Data quality"
    settings_class = QualitySettings
    needs = (Need(lambda d: bool(d.manifest.loads), "This dataset is empty. Load some files."),)

    @property
    def finding(self) -> Sentence:
        text = rows_kept(self.dataset.manifest)
        if not self.dataset.facts.set_aside:
            return Sentence(text)
        return Sentence(
            text,
            Rows(self.dataset, table="set_aside"),
            Cited("funnel", self.funnel.index[self.funnel.step.isin(["read", "kept"])]),
        )

    @property
    def notes(self) -> list[Sentence]:
        overlaps = (holding.overlap_note for holding in self.dataset.facts.holdings)
        return [*self._exit_notes(), *map(Sentence, filter(None, overlaps))]

    def _exit_notes(self) -> list[Sentence]:
        _, inferred, unknown = self.exits.rides
        text = f"{words.count(unknown, 'ride')} have no known exit."
        if inferred:
            text = (
                f"Of {words.count(inferred + unknown, 'ride')} with no recorded exit, {inferred:,.0f} "
                f"({words.percent(inferred, inferred + unknown)}) have one inferred from where the card "
                "boards next."
            )
        return [Sentence(text, Cited("exits", [1, 2]))] if inferred or unknown > 1 else []

    @property
    def rests_on(self) -> Basis:
        return self._main_rows()

    def _main_rows(self) -> Rows:
        """The rides, or else the counted riders that tell most."""
        first = next(iter(sources_of(self.dataset)), None)
        return first.rows(exits="entries" not in first.has) if first else Rows(self.dataset)

    @property
    def people(self) -> str:
        return "cards" if self.dataset.facts.with_card else "rides"

    def _people_by_step(self) -> pd.DataFrame:
        kept = pd.DataFrame({"step": ["read", "kept"], "people": self._main_rows().people()})
        return pd.concat([kept, Rows(self.dataset, table="set_aside").people_by(step="reason")])

    def _people_by_station(self) -> pd.DataFrame:
        if self.dataset.facts.rides:
            return Rows(self.dataset).people_by(station="unnest([origin, destination])")
        return self.unlisted[["station"]].assign(people=self.unlisted.rides)

    @table(Cells("steps", ("step",), "rows", lambda r: r._people_by_step()))
    def funnel(self) -> pd.DataFrame:
        """step, rows: `read`, a row for each reason for setting aside, then `kept`. They add up."""
        facts = self.dataset.facts
        read = facts.rows_kept + sum(facts.set_aside.values())
        steps = [("read", read), *facts.set_aside.items(), ("kept", facts.rows_kept)]
        return pd.DataFrame(steps, columns=["step", "rows"])

    @table(NEVER)
    def set_aside(self) -> pd.DataFrame:
        """file, row, reason, card, start, end, origin, destination, line, rider_type, cells: as
        the file wrote them. `cells` is the whole of a row that could not be read."""
        return set_aside.every_row(self.dataset)

    @table(
        Cells("kinds of exit", ("exit",), "rides", lambda r: Rows(r.dataset).people_by(exit=EXIT))
    )
    def exits(self) -> pd.DataFrame:
        """exit (`recorded`, `inferred` or `unknown`), rides."""
        facts = self.dataset.facts
        rides = {
            "recorded": facts.with_destination - facts.inferred,
            "inferred": facts.inferred,
            "unknown": facts.rides - facts.with_destination,
        }
        return pd.DataFrame(rides.items(), columns=["exit", "rides"])

    @table(
        Cells(
            "stations",
            ("station",),
            "rides",
            lambda r: r._people_by_station(),
            (),
            labels=("suggestion", "sure"),
        )
    )
    def unlisted(self) -> pd.DataFrame:
        """station, rides, suggestion, sure, suggestion_name: stations with riders that the
        station list lacks, each with the listed station that it may be."""
        known = stations(self.dataset)
        lacking = known[~known.listed & ~known.is_route & known.listed.any()]
        rides = (lacking.boardings + lacking.alightings).rename("rides")
        rows = rides.sort_values(ascending=False, kind="stable").reset_index()
        return named(
            rows.join(spellings.suggest(rows.station, known[known.listed])), known, "suggestion"
        )

    @table(WHOLE)
    def dark(self) -> pd.DataFrame:
        """station, name, day, usual: days with no boardings at a station that should have some."""
        without = checks.days_without_riders(self.dataset)
        return without[~without.is_shut].drop(columns="is_shut").reset_index(drop=True)

    @table(Never("its messages can be about single cards"))
    def warnings(self) -> pd.DataFrame:
        """check, message."""
        dataset = self.dataset
        found = [
            *(
                own
                for source in checks.dated_sources(dataset)
                for own in checks.day_warnings(source)
            ),
            *checks.dark_warnings(checks.days_without_riders(dataset)),
            *(checks.card_warnings(dataset) if dataset.facts.with_card else ()),
            *checks.station_warnings(stations(dataset), self.unlisted),
            *(("Official totals", note) for note in official.compare(dataset).notes),
        ]
        return pd.DataFrame(found, columns=["check", "message"])


def rows_kept(manifest: Manifest) -> str:
    """What became of the rows, in a sentence."""
    facts = manifest.build.facts
    aside = sum(facts.set_aside.values())
    read = facts.rows_kept + aside
    if not read:
        sources = manifest.sources
        kinds = {s.kind: sum(o.rows for o in sources if o.kind == s.kind) for s in sources}
        held = (f"{words.count(rows, 'row')} of {kind}" for kind, rows in kinds.items())
        return f"It holds {words.listing(held)}, and no rides."
    rides = f" as {words.count(facts.rides, 'ride')}"
    if facts.holdings or facts.rides == facts.rows_kept:
        rides = ""
    if not aside:
        return f"Every one of the {words.count(read, 'row')} read was kept{rides}."
    were = "was" if facts.rows_kept == 1 else "were"
    main = max(facts.set_aside, key=facts.set_aside.__getitem__)
    why = f"“{main}”" if len(facts.set_aside) == 1 else f"most often “{main}”"
    return (
        f"Of {words.count(read, 'row')} read, {facts.rows_kept:,} {were} kept{rides} and {aside:,} "
        f"({words.percent(aside, read)}) set aside: {why}."
    )
