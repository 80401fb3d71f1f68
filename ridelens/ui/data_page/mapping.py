"""The card for files that share their columns: kind, roles, preview, and any open question."""

import datetime as dt
import zoneinfo
from functools import partial
from pathlib import Path

import streamlit as st

from ridelens.data import words
from ridelens.data.errors import Question
from ridelens.data.reading import proposal
from ridelens.data.reading.declarations import Plan
from ridelens.data.reading.decoding import ENCODINGS
from ridelens.data.reading.kinds import kinds
from ridelens.data.reading.plan import AUTO, make_plan
from ridelens.data.reading.table import Table
from ridelens.data.settings import as_text
from ridelens.data.store.manifest import Source
from ridelens.ui import blocks, controls
from ridelens.ui.data_page.intake import Intake

LEAVE_OUT = "leave out"
PREVIEW_ROWS = 4


def card(intake: Intake, tables: list[Table], earlier: list[Source], bystander: bool) -> list[Plan]:
    """Show how these tables will be read, let the user change it, and return their plans."""
    first, layout = tables[0], tables[0].layout
    key = f"{first.digest[:12]}-{first.name}"
    names = words.listing([table.name for table in tables], 3)
    blocks.heading(names, words.count(sum(table.rows for table in tables), "row"))

    left, right = st.columns([2, 1])
    offered = [*kinds(), LEAVE_OUT]
    guess = LEAVE_OUT if bystander else make_plan(first, AUTO, earlier=earlier).kind
    kind = left.selectbox(
        "What it holds",
        offered,
        offered.index(guess),
        lambda name: kinds()[name].label if name in kinds() else "Nothing to load: leave it out",
        key=f"kind-{key}",
    )
    if guesses := [table.encoding for table in tables if table.encoding]:
        with right:
            shown = next((guess for guess in guesses if guess != "utf_8"), "utf_8")
            choose_encoding(intake, [intake.origin[table] for table in tables], shown, first.name)
    if kind == LEAVE_OUT:
        return []

    given, answers = intake.roles[layout, kind], intake.answers[layout]
    plan = make_plan(first, kind, given, answers, earlier)
    if plan.remembered:
        blocks.note("These columns were loaded before, so their roles are remembered.")
    _roles(plan, given, key)
    _preview(plan)
    if open_role := plan.open_role:
        blocks.notice(str(open_role), "warning")
    for question in intake.questions[layout].values():
        _ask(question, answers, f"{key}-{question.option}")
    roles = plan.proposal.with_unused
    return [plan, *(make_plan(table, kind, roles, answers, earlier) for table in tables[1:])]


def choose_encoding(intake: Intake, files: list[Path], shown: str | None, about: str = "") -> None:
    widget = partial(
        st.selectbox,
        "Text encoding",
        list(ENCODINGS),
        format_func=ENCODINGS.__getitem__,
        help="A guess from the file. Change it if letters look wrong in the preview.",
    )
    controls.bound(
        widget,
        f"encoding-{files[0]}-{about}",
        shown,
        lambda picked: intake.encodings.update(dict.fromkeys(files, picked)),
    )


def _roles(plan: Plan, given: dict[str, str], key: str) -> None:
    roles, found = plan.declaration.roles, plan.proposal
    shown = [name for name, role in roles.items() if role.common or name in found.rivals]
    rest = [name for name in roles if name not in shown]

    def store(name: str, column: str | None) -> None:
        for other in [other for other, taken in given.items() if taken == column]:
            del given[other]
        given[name] = column or ""

    def grid(names: list[str]) -> None:
        for start in range(0, len(names), 4):
            for place, name in zip(st.columns(4), names[start : start + 4], strict=False):
                hint = "Choose" if name in found.rivals else "Not in the file"
                widget = partial(
                    place.selectbox, roles[name].label, plan.table.header, None, placeholder=hint
                )
                controls.bound(
                    widget,
                    f"{key}-{plan.kind}-{name}",
                    found.columns.get(name),
                    partial(store, name),
                )

    grid(shown)
    if rest:
        with st.expander(f"More columns ({sum(name in found.columns for name in rest)} in use)"):
            grid(rest)


def _preview(plan: Plan) -> None:
    """The first rows, each column under its role. Card ids are never shown."""
    table, roles = plan.table, plan.declaration.roles
    rows = table.sample.head(PREVIEW_ROWS).fillna("")
    guessed = proposal.propose(table, kinds()["taps"])
    cards = [
        plan.proposal.columns.get("card"),
        guessed.columns.get("card"),
        *guessed.rivals.get("card", []),
    ]
    rows = rows.assign(**dict.fromkeys(filter(None, cards), "••••••"))
    titles = {
        column: f"{column} → {roles[role].label}" for role, column in plan.proposal.columns.items()
    }
    order = [*titles, *(column for column in rows if column not in titles)]
    st.dataframe(rows[order].rename(columns=titles), hide_index=True)


def _ask(question: Question, answers: dict[str, str], key: str) -> None:
    blocks.notice(str(question), "warning", "One question")
    if question.values:
        meant = {}
        for value in question.values:
            left, right = st.columns([1, 3], vertical_alignment="center")
            left.text(value)
            meant[value] = right.selectbox(
                "Its meaning", list(question.choices), None, question.choices.__getitem__,
                key=f"{key}-{value}", label_visibility="collapsed",
            )  # fmt: skip
        for choice in question.choices:
            answers[f"{choice}_values"] = as_text([v for v in meant if meant[v] == choice])
        return
    answer: object
    if question.choices:
        answer = st.radio(
            "Your answer", list(question.choices), None, question.choices.__getitem__, key=key
        )
    elif question.option == "date":
        answer = st.date_input(
            "Date of the rides", None, dt.date(1980, 1, 1), key=key, format="YYYY-MM-DD"
        )
    elif question.option == "timezone":
        answer = st.selectbox("Time zone", sorted(zoneinfo.available_timezones()), None, key=key)
    else:
        answer = st.text_input("Your answer", key=key, placeholder=question.example) or None
    if answer is not None:
        answers[question.option] = as_text(answer)
