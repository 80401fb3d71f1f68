"""The controls for what like files hold and which column has which role, over a preview."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from ridelens.analytics.quality.set_aside import HIDDEN
from ridelens.data import words
from ridelens.data.intake.answers import LEAVE_OUT, NOTHING, Answers
from ridelens.data.intake.planning import Draft
from ridelens.data.reading import proposal
from ridelens.data.reading.declarations import NO_COLUMN, Plan
from ridelens.data.reading.kinds import kinds
from ridelens.ui import blocks, controls
from ridelens.ui.data_page.intake import Dialogue

PREVIEW_ROWS = 4


def set_kind(dialogues: Sequence[Dialogue], kind: str) -> None:
    """Roles and answers belong to the kind that they were given for."""
    for dialogue in dialogues:
        dialogue.answers = Answers(kind)
        dialogue.brought_up.clear()


def choose_kind(draft: Draft, dialogues: Sequence[Dialogue]) -> None:
    labels = {name: kind.label for name, kind in kinds().items()}
    labels[LEAVE_OUT] = NOTHING
    widget = partial(st.selectbox, "What it holds", list(labels), format_func=labels.__getitem__)
    shown = LEAVE_OUT if draft.left_out else None if draft.plan.doubt else draft.plan.kind
    controls.bound(widget, f"kind-{dialogues[0].key}", shown, partial(set_kind, dialogues))


def choose_roles(draft: Draft, dialogues: Sequence[Dialogue]) -> None:
    plan, question = draft.plan, draft.question
    roles, found = plan.declaration.roles, plan.proposal
    needed = question.roles if question else {}
    shown = [n for n, role in roles.items() if role.common or n in needed]
    rest = [name for name in roles if name not in shown]

    def store(name: str, column: str | None) -> None:
        for dialogue in dialogues:
            given = dialogue.answers.columns
            kept = {role: taken for role, taken in given.items() if taken != column}
            columns = kept | {name: column or ""}
            dialogue.answers = replace(dialogue.answers, kind=plan.kind, columns=columns)

    def grid(names: list[str]) -> None:
        for start in range(0, len(names), 4):
            for place, name in zip(st.columns(4), names[start : start + 4], strict=False):
                hint = "Choose" if name in needed else "Not in the file"
                if several := found.several.get(name):
                    hint = f"{len(several)} columns"
                none = [""] if "" in needed.get(name, ()) else []
                widget = partial(
                    place.selectbox,
                    roles[name].label,
                    [*plan.table.header, *none],
                    None,
                    lambda column: column or NO_COLUMN,
                    placeholder=hint,
                )
                key = f"{dialogues[0].key}-{plan.kind}-role-{name}"
                controls.bound(widget, key, found.columns.get(name), partial(store, name))

    grid(shown)
    if rest:
        in_use = sum(name in found.columns for name in rest)
        with st.expander(f"More columns ({in_use} in use)", key=f"more-{dialogues[0].key}"):
            grid(rest)


def choose_encoding(
    readings: Mapping[str, str],
    shown: str | None,
    files: Sequence[str],
    key: str,
    store: Callable[[str], None],
) -> None:
    widget = partial(
        st.selectbox,
        blocks.as_label(f"Text encoding of {words.listing(files, 3)}"),
        list(readings),
        format_func=readings.__getitem__,
        placeholder="Choose the one in which the names look right",
        help="The file does not say how its letters are stored. If the names look wrong, choose "
        "the line in which they look right.",
    )
    controls.bound(widget, f"encoding-{key}", shown, store)


def preview(plan: Plan) -> None:
    """The first rows, each column under its role. Card ids are never shown."""
    table, roles = plan.table, plan.declaration.roles
    rows = table.sample.head(PREVIEW_ROWS).fillna("")
    guessed = proposal.propose(table, kinds()["taps"])
    cards = [
        plan.proposal.columns.get("card"),
        guessed.columns.get("card"),
        *guessed.rivals.get("card", []),
    ]
    rows = rows.assign(**dict.fromkeys(filter(None, cards), HIDDEN))
    titles = {
        column: f"{column} → {roles[role].label}" for role, column in plan.proposal.columns.items()
    }
    order = [*titles, *(column for column in rows if column not in titles)]
    st.dataframe(rows[order].rename(columns=titles), hide_index=True)
