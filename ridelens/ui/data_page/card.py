"""The card for files that share their columns: how they were read, any question, then their roles."""

from collections.abc import Mapping, Sequence
from functools import partial
from html import escape

import pandas as pd
import streamlit as st

from ridelens.data import words
from ridelens.data.errors import InputError, Question
from ridelens.data.intake.accounts import MOST_ACCOUNTS, LikeSources, title
from ridelens.data.intake.planning import Draft
from ridelens.data.intake.readings import Ready
from ridelens.data.reading import encodings
from ridelens.data.rules import Rules
from ridelens.ui import blocks, controls
from ridelens.ui.data_page import columns, place_pickers, questions
from ridelens.ui.data_page.intake import Dialogue, Intake

MOST_FAULTS = 3


def card(
    intake: Intake, drafts: Sequence[Draft], outcomes: Mapping[str, Ready | InputError], alone: bool
) -> None:
    """`outcomes` are by the tables' names. The roles of a card that is `alone` are on show."""
    first = drafts[0]
    dialogues = [intake.dialogue(draft.plan.table) for draft in drafts]
    key = dialogues[0].key
    rows = words.count(sum(draft.plan.table.rows for draft in drafts), "row")
    blocks.heading(title([draft.name for draft in drafts]), rows)
    if first.left_out:
        blocks.note("Left out, as nothing to load.")
        columns.choose_kind(first, dialogues)
        return

    own = [outcomes[draft.name] for draft in drafts]
    ready = [outcome for outcome in own if isinstance(outcome, Ready)]
    if ready:
        account(LikeSources([item.source for item in ready], len(ready) == len(own)))
    _problems(intake, [outcome for outcome in own if isinstance(outcome, InputError)], dialogues)
    questions.ask(intake, drafts)
    _remembered(ready, dialogues)
    _encodings(intake, drafts)

    label = "What it holds, its columns and its first rows"
    with st.expander(label, alone or dialogues[0].needed_help, key=f"columns-{key}"):
        columns.choose_kind(first, dialogues)
        if not first.plan.doubt:
            columns.choose_roles(first, dialogues)
        columns.preview(first.plan)
        if not first.plan.doubt:
            questions.offer_options(drafts, dialogues)


def account(group: LikeSources) -> None:
    lines = (
        f"<b>{escape(about)}:</b> {escape(text)}" if about else escape(text)
        for about, text in group.accounts or [("", f"{group.size}.")]
    )
    st.html(f'<div class="notice good account" role="status">{"<br>".join(lines)}</div>')
    blocks.note(group.unused, *group.notes)
    if len(group.sources) > MOST_ACCOUNTS:
        each = [(source.name, source.account) for source in group.sources]
        with st.expander("Each file"):
            st.dataframe(pd.DataFrame(each, columns=["File", "How it was read"]), hide_index=True)


def is_about_columns(problem: InputError) -> bool:
    """Whether the card's kind and roles, or a mended file, are the way to settle it."""
    return not isinstance(problem, Question) or problem.is_role or problem.option == "kind"


def _problems(
    intake: Intake, problems: Sequence[InputError], dialogues: Sequence[Dialogue]
) -> None:
    """Faults, and the questions that are about all of these files."""
    faults = [problem for problem in problems if not isinstance(problem, Question)]
    for fault in faults[:MOST_FAULTS]:
        blocks.notice(str(fault), "error")
    if len(faults) > MOST_FAULTS:
        blocks.note(f"{words.count(len(faults) - MOST_FAULTS, 'more file')} cannot be read.")
    asked = [problem for problem in problems if isinstance(problem, Question)]
    if question := next(filter(is_about_columns, asked), None):
        blocks.notice(str(question), "warning", "Question")
        if question.option == "kind":
            choices = question.choices
            radio = partial(
                st.radio, "Your answer", list(choices), None, lambda kind: blocks.as_label(choices[kind]),
                label_visibility="collapsed",
            )  # fmt: skip
            store = partial(columns.set_kind, dialogues)
            controls.bound(radio, f"doubt-{dialogues[0].key}", None, store)
    if question := next((own for own in asked if own.option in Rules.model_fields), None):
        blocks.notice(str(question), "warning", "Question")
        with st.container(width=320):
            place_pickers.time_zone(intake.rules, dialogues[0].key)


def _remembered(ready: Sequence[Ready], dialogues: Sequence[Dialogue]) -> None:
    recalled = {name: "" for item in ready for name in item.recalled}
    sentences = dict.fromkeys(item.remembered for item in ready)
    if not recalled:
        blocks.note(*list(sentences)[:1])
        return

    def forget() -> None:
        for dialogue in dialogues:
            dialogue.answer(recalled | dict(dialogue.answers.options))

    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        blocks.notice("\n".join(filter(None, sentences)))
        st.button("Ask me again", key=f"forget-{dialogues[0].key}", on_click=forget)


def _encodings(intake: Intake, drafts: Sequence[Draft]) -> None:
    """A picker for the files of each encoding that had to be guessed."""
    tables = [draft.plan.table for draft in drafts if draft.plan.table.foreign_names]
    for encoding in dict.fromkeys(table.encoding for table in tables):
        alike = [table for table in tables if table.encoding == encoding]
        files, names = (
            [intake.opened.file_of[table.name] for table in alike],
            alike[0].foreign_names,
        )
        columns.choose_encoding(
            encodings.choices(names) | {encoding: encodings.reading(names, encoding)},
            encoding,
            list(dict.fromkeys(files)),
            alike[0].name,
            partial(set_encoding, intake, files),
        )


def set_encoding(intake: Intake, files: Sequence[str], encoding: str) -> None:
    intake.encodings.update(dict.fromkeys(files, encoding))
