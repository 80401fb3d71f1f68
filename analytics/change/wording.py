"""The sentences of Before and after."""

import pandas as pd

from ridelens.data import words


def of_total(total: pd.Series, what: str, unusual_days: int) -> str:
    """`what` is a phrase such as 'Rides a day'."""
    text = f"{what} went from {words.figure(total.before)} to {words.figure(total.after)}"
    if not total.real:
        text += ", within the noise"
    elif total.before:
        verb = "rose" if total.change > 0 else "fell"
        text = f"{what} {verb} by {words.percent(abs(total.change), total.before)}"
        if total.low * total.high > 0:
            low, high = sorted(abs(bound) / total.before for bound in (total.low, total.high))
            text += f" (between {words.percent(low)} and {words.percent(high)})"
    if unusual_days:
        text += f", leaving out {words.count(unusual_days, 'unusual day')}"
    return f"{text}."


def of_largest(top: pd.Series, where: str) -> str:
    way = "up" if top.change > 0 else "down"
    amounts = f"{words.figure(top.before)} to {words.figure(top.after)}"
    return f"The largest real change {where}: {way} from {amounts} a day."


def of_uncounted(top: pd.Series) -> str:
    """Counts cannot tell a closed station from one that the files leave out."""
    side, why = ("after", "has closed") if top.before else ("before", "is new")
    return f" It has no counts {side}, so it {why} or is missing from the files."


def of_none(tables: dict[str, pd.DataFrame]) -> str:
    """`tables` are by their names, in the plural."""
    nouns = words.listing((name[:-1] for name in tables if len(tables[name])), joint="or")
    if any(table.real.any() for table in tables.values()):
        return f"No {nouns} clearly changed by as much as one rider a day."
    return f"No {nouns} changed by more than days vary anyway."


def gain(change: float) -> str:
    return f"{'gained' if change > 0 else 'lost'} {words.figure(abs(change))}"


def of_effect(row: pd.Series, who: str, unit: str, others: str) -> str:
    """`row` is the places' together, `unit` is such as 'rides a day', and `others` names the
    rest: 'the other stations'."""
    if not row.real:
        span = f"{words.signed(row.low)} to {words.signed(row.high)}"
        return f"Against {others}, the change at {who} is within the noise ({span} {unit})."
    low, high = sorted(map(abs, (row.low, row.high)))
    share = f", or {words.percent(abs(row.change), row.expected)}" if row.expected else ""
    between = (
        f" (between {words.figure(low)} and {words.figure(high)})" if row.low * row.high > 0 else ""
    )
    return f"Against {others}, {who} {gain(row.change)} {unit}{between}{share}."
