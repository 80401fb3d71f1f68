"""Tables read by their plans, each into a folder of its own that can then join a dataset."""

import shutil
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import cast

from ridelens.data import workers
from ridelens.data.errors import InputError, Question
from ridelens.data.intake import memory
from ridelens.data.intake.answers import option_specs
from ridelens.data.intake.planning import Draft
from ridelens.data.progress import Progress, silent
from ridelens.data.reading import together
from ridelens.data.reading.declarations import Plan, Reading
from ridelens.data.reading.options import DateOrder, ReadOptions
from ridelens.data.store import subjects
from ridelens.data.store.manifest import Source, new_id


@dataclass(frozen=True)
class Ready:
    """A table that has been read, and waits in a scratch folder to join a dataset."""

    source: Source
    folder: Path
    like: str = ""
    """The name of the earlier file whose roles it took over."""
    recalled: Mapping[str, str] = field(default_factory=dict)
    """The answers that it took over."""

    @property
    def remembered(self) -> str:
        """A sentence on what it took over, if anything."""
        specs = option_specs() if self.recalled else {}
        answers = "".join(
            f" {specs[name].label}: {text.replace('_', ' ') if specs[name].choices else text}."
            for name, text in self.recalled.items()
        )
        what = "roles and these answers" if answers else "roles"
        return f"The {what} are remembered from {self.like}.{answers}" if self.like else ""

    def noting(self, note: str) -> "Ready":
        notes = (*self.source.notes, note) if note else self.source.notes
        return replace(self, source=self.source.model_copy(update={"notes": notes}))


@dataclass(frozen=True)
class _Attempt:
    plan: Plan
    folder: Path
    outcome: Source | InputError
    had_company: bool = False
    """Whether it was read together with others."""

    @property
    def lacks_date_order(self) -> bool:
        return isinstance(self.outcome, Question) and self.outcome.option == "date_order"


class TableReader:
    """Reads tables into a scratch folder. Each is read once, until its plan changes."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self._kept: dict[tuple[object, ...], _Attempt] = {}

    def read(
        self, drafts: Sequence[Draft], progress: Progress = silent
    ) -> list[Ready | InputError]:
        """For each draft: its table as read, a Question that is open, or what is wrong with it."""

        def attempts(plans: Sequence[Plan], one_by_one: bool = False) -> dict[str, _Attempt]:
            for plan in plans:
                if one_by_one and self._kept[_key(plan)].had_company:
                    self._forget(_key(plan))
            unread = [plan for plan in plans if _key(plan) not in self._kept]
            batches = [[plan] for plan in unread] if one_by_one else together.batches(unread)
            attempt = partial(_attempt_together, self.scratch)
            for done in workers.each(
                attempt, batches, lambda part: progress(part, "Checking rows")
            ):
                self._kept |= {_key(found.plan): found for found in done}
            return {plan.table.name: self._kept[_key(plan)] for plan in plans}

        plans = [draft.plan for draft in drafts if not draft.question]
        first = attempts(plans)
        orders = _orders_settled(list(first.values()))
        if any(len(found) > 1 for found in orders.values()):
            # Files disagree on day and month, so none may settle that for another.
            first = attempts(plans, one_by_one=True)
        again = {
            draft.name: _with_hint(draft, orders)
            for draft in drafts
            if draft.name in first and first[draft.name].lacks_date_order
        }
        second = attempts([draft.plan for draft in again.values() if draft.plan.order_hint])
        self._keep_only([*first.values(), *second.values()])
        last = first | second
        return [
            draft.question or _ready(again.get(draft.name, draft), last[draft.name])
            for draft in drafts
        ]

    def _keep_only(self, attempts: Sequence[_Attempt]) -> None:
        for key in self._kept.keys() - {_key(attempt.plan) for attempt in attempts}:
            self._forget(key)

    def _forget(self, key: tuple[object, ...]) -> None:
        shutil.rmtree(self._kept.pop(key).folder, ignore_errors=True)


def _attempt_together(scratch: Path, plans: Sequence[Plan]) -> list[_Attempt]:
    folders = [scratch / new_id() for _ in plans]
    for folder in folders:
        folder.mkdir()
    if len(plans) > 1 and (readings := together.read(plans, folders)):
        sources = subjects.all_described(list(map(_source, plans, folders, readings)), folders)
        return list(map(partial(_Attempt, had_company=True), plans, folders, sources))
    return list(map(_attempt, plans, folders))


def _attempt(plan: Plan, folder: Path) -> _Attempt:
    try:
        source = _source(plan, folder, plan.declaration.read(plan, folder))
    except InputError as error:
        if isinstance(error, Question):
            error.about = plan.table.name
        return _Attempt(plan, folder, error.with_traceback(None))
    return _Attempt(plan, folder, subjects.described(source, folder))


def _key(plan: Plan) -> tuple[object, ...]:
    """All that a reader goes by."""
    return (
        plan.table.path,
        plan.table.name,
        plan.kind,
        *sorted(plan.proposal.with_unused.items()),
        *sorted(plan.proposal.given),
        _for_reading(plan),
        *sorted(plan.recalled),
        plan.order_hint,
        plan.rules,
    )


def _orders_settled(attempts: Sequence[_Attempt]) -> dict[frozenset[str], set[DateOrder]]:
    """By layout: the orders of day and month that rows settle. An answer is about its file alone."""
    orders = defaultdict(set)
    for attempt in attempts:
        plan, source = attempt.plan, attempt.outcome
        if (
            isinstance(source, Source)
            and "date_order" in source.options.keys() - plan.options.to_text()
        ):
            orders[plan.table.layout].add(cast(DateOrder, source.options["date_order"]))
    return orders


def _with_hint(draft: Draft, orders: Mapping[frozenset[str], set[DateOrder]]) -> Draft:
    """Ambiguous dates follow those of like files in this load, or else of an earlier file."""
    plan = draft.plan
    if found := orders.get(plan.table.layout):
        plan = replace(plan, order_hint=min(found) if len(found) == 1 else None)
    elif draft.memory and (order := draft.memory.date_order):
        recalled = {**plan.recalled, "date_order": order}
        plan = replace(plan, order_hint=cast(DateOrder, order), recalled=recalled)
    return replace(draft, plan=plan)


def _source(plan: Plan, folder: Path, reading: Reading) -> Source:
    table = plan.table
    options = _for_reading(plan).changed(
        date_order=reading.date_order, encoding=table.encoding or None
    )
    zone = {"timezone": plan.rules.timezone} if reading.from_utc else {}
    without_role = (c for c in table.header if c not in plan.proposal.columns.values())
    return Source(
        id=folder.name,
        name=table.name,
        kind=plan.kind,
        digest=table.digest,
        header=table.header,
        columns=plan.proposal.with_unused,
        options=options.to_text() | zone,
        rows=reading.rows,
        first_day=reading.stored_days[0],
        last_day=reading.stored_days[1],
        hourly=reading.hourly,
        has_timetable=bool(table.timetable) and plan.kind == "stations",
        notes=(*table.notes, *reading.notes),
        account=reading.account,
        unused=tuple(without_role if reading.unused is None else reading.unused),
    )


def _for_reading(plan: Plan) -> ReadOptions:
    return plan.options.changed(**dict.fromkeys(memory.OF_THE_LOAD))


def _ready(draft: Draft, attempt: _Attempt) -> Ready | InputError:
    """The source as read, with what the draft says beyond its reading."""
    if isinstance(source := attempt.outcome, InputError):
        return source
    joining = {k: v for k, v in draft.plan.options.to_text().items() if k in memory.OF_THE_LOAD}
    beyond = {
        "options": source.options | joining,
        "kind_chosen": draft.kind_chosen,
        "looks": draft.looks,
    }
    like = draft.memory.source.name if draft.memory else ""
    return Ready(source.model_copy(update=beyond), attempt.folder, like, draft.plan.recalled)
