"""A new file with the name and period of a loaded one may take its place, or stand beside it."""

from collections.abc import Sequence

from ridelens.data import words
from ridelens.data.errors import Question
from ridelens.data.store.manifest import Facts, Source
from ridelens.data.store.subjects import namesake

OPTION = "replace"


def question(source: Source, in_force: Sequence[Source]) -> Question | None:
    """None if it has been answered, or if there is nothing that the file might replace."""
    earlier = namesake(source, in_force)
    if OPTION in source.options or earlier is None or _continues(source, earlier):
        return None
    first, last = earlier.first_day, earlier.last_day
    period = f", {words.period(first, last)}" if first and last else ""
    asked = Question(
        f"{source.name} has the name and the period of a file that is loaded "
        f"({words.count(earlier.rows, 'row')}{period}). Does it take that file's place?",
        OPTION,
        {
            "true": "Replace it: this is a newer version",
            "false": "Keep both: this one adds other riders",
        },
    )
    asked.about = source.name
    return asked


def answered(source: Source, answer: str) -> Source:
    return source.model_copy(update={"options": source.options | {OPTION: answer}})


def as_answered(source: Source, in_force: Sequence[Source]) -> Source:
    """The source, naming the one that it replaces."""
    earlier = namesake(source, in_force) if source.options.get(OPTION) == "true" else None
    if earlier is None:
        return source
    note = (
        f"It replaces the earlier file of this name, which had {words.count(earlier.rows, 'row')}."
    )
    return source.model_copy(update={"replaces": earlier.id, "notes": (*source.notes, note)})


def riders(facts: Facts) -> list[float]:
    """Equal with and without an earlier file, if the new one has all of its riders."""
    held = (number for holding in facts.holdings for number in (holding.entries, holding.exits))
    return [round(number, 3) for number in (facts.rides, *held)]


def _continues(new: Source, old: Source) -> bool:
    """Whether each has days that the other lacks, as the next export of a series does. A period
    that has moved by a day may be the same one, with its clock put right."""
    if not (new.first_day and new.last_day and old.first_day and old.last_day):
        return False
    start, end = (new.first_day - old.first_day).days, (new.last_day - old.last_day).days
    is_shifted = abs(start) == abs(end) == 1 and (old.last_day - old.first_day).days > 2
    return start * end > 0 and not is_shifted
