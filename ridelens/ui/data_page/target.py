"""The dataset that waiting files go into, with its country and time zone."""

from dataclasses import dataclass

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ridelens.data.intake.answers import Answers
from ridelens.data.intake.planning import Draft
from ridelens.data.rules import Rules
from ridelens.data.store.dataset import Dataset
from ridelens.data.store.manifest import RIDERSHIP
from ridelens.data.store.workspace import Workspace
from ridelens.ui.data_page import place_pickers
from ridelens.ui.data_page.intake import Intake


@dataclass(frozen=True)
class Target:
    name: str
    dataset: Dataset | None
    """None for a new one."""
    changes: dict[str, str]
    """To its rules."""

    @property
    def rules(self) -> Rules:
        return (self.dataset.rules if self.dataset else Rules()).with_text(self.changes)


def choose(
    workspace: Workspace, opened: Dataset | None, intake: Intake
) -> tuple[Target, DeltaGenerator]:
    """Draws the row of controls. Also returns the place for the Load button."""
    wording, fits = {"new": "A new dataset"}, False
    if opened and not opened.manifest.made_up:
        wording["open"], fits = "The open dataset", _is_more_of(opened, intake)
    where, naming, country, zone, button = st.columns([5, 5, 5, 6, 3], vertical_alignment="bottom")
    is_new = where.selectbox("Load into", list(wording), int(fits), wording.__getitem__) == "new"
    dataset = None if is_new else opened
    if dataset:
        name = naming.text_input("Open dataset", dataset.name, disabled=True)
    else:
        free = (f"My data {n}".removesuffix(" 1") for n in range(1, 1000))
        name = naming.text_input("Its name", next(n for n in free if not workspace.has(n))).strip()

    held = dataset.rules if dataset else Rules()
    if not held.country:
        with country:
            place_pickers.country(intake.rules, "load")
    if not held.timezone:
        with zone:
            place_pickers.time_zone(intake.rules, "load")
    changes = {rule: text for rule, text in intake.rules.items() if not getattr(held, rule)}
    return Target(name, dataset, changes), button


def _is_more_of(dataset: Dataset, intake: Intake) -> bool:
    """Whether the files bring no riders but those of a city that the dataset may hold already."""
    if not (dataset.facts.rides or dataset.facts.holdings):
        return True
    by_size = sorted(intake.opened.tables, key=lambda table: table.rows)
    largest = list({table.layout: table for table in by_size}.values())
    groups = intake.planner(dataset, dataset.rules).plan(
        largest, lambda name: Answers(), [table.name for table in largest]
    )
    return all(draft.left_out or _belongs(draft, dataset) for draft, *_ in groups)


def _belongs(draft: Draft, dataset: Dataset) -> bool:
    """Riders do if their columns were loaded before. So do counts at the dataset's stations."""
    plan = draft.plan
    if draft.memory or plan.kind not in RIDERSHIP:
        return True
    column = plan.proposal.columns.get("station") or plan.proposal.columns.get("origin")
    if plan.kind in ("rides", "taps") or column is None:
        return False
    known = dataset.select("SELECT station, name FROM stations")
    own = plan.table.sample[column].dropna().drop_duplicates()
    return bool((own.isin(known.station) | own.isin(known["name"])).mean() > 0.8)
