"""The flags that answer a question, written so that any shell takes them."""

import itertools
import math
import re
from collections.abc import Iterable

from ridelens.data import words
from ridelens.data.errors import Question
from ridelens.data.shell import UNQUOTABLE, quoted

MOST_COMBINATIONS = 9
"""If open roles can be dealt out in more ways than this, the ways are not listed."""


def flag(switch: str, name: str, value: str, file: str = "") -> str:
    """Such as `--set in.csv:counted=entries`. What cannot be quoted becomes a wildcard in a file's
    name, and is dropped from a column's, which is found whatever its punctuation."""
    if file:
        name = re.sub(f"{UNQUOTABLE.pattern}|=|^[- ]", "?", file) + f":{name}"
    if switch == "--column":
        value = UNQUOTABLE.sub("", value).strip() or value
    return f"{switch} {quoted(f'{name}={value}')}"


def how_to_answer(question: Question) -> str:
    switch = "--column" if question.is_role else "--set"
    file = question.about if question.one_of_several else ""
    choices = question.choices
    if question.values:
        ways = [
            f"{flag(switch, f'{a}_values', 'A,B', file)}  ({text})" for a, text in choices.items()
        ]
    elif len(question.roles) > 1:
        ways = _ways_for_roles(question, file)
    elif choices:
        ways = [
            flag(switch, question.option, answer, file) + ("" if text == answer else f"  ({text})")
            for answer, text in choices.items()
        ]
    else:
        ways = [f"{flag(switch, question.option, question.example, file)}  (for example)"]
    lines = ["\n  ".join(["Answer with:", *ways])]
    if question.other_roles:
        lines.append(f"Name these too, if it has them: {', '.join(question.other_roles)}.")
    if question.also_about:
        asks = "asks" if len(question.also_about) == 1 else "ask"
        lines.append(
            f"{words.listing(question.also_about, 4)} {asks} the same. Without a file's name and "
            "its colon, the flag holds for all the files."
        )
    return "\n".join(lines)


def _ways_for_roles(question: Question, file: str) -> list[str]:
    def flags(columns: Iterable[str]) -> str:
        pairs = zip(question.roles, columns, strict=True)
        return " ".join(flag("--column", role, column, file) for role, column in pairs)

    candidates = question.roles.values()
    known = [
        name if text == name else f"{name} ({text})" for name, text in question.choices.items()
    ]
    if math.prod(map(len, candidates)) <= MOST_COMBINATIONS:
        ways = [flags(own) for own in itertools.product(*candidates) if len(set(own)) == len(own)]
        if ways:
            return [*ways, f"The columns: {', '.join(known)}"]
    return [
        flags(["NAME"] * len(candidates)),
        f'NAME is one of: {", ".join(known)}. With a space, write it as in --column "ROLE=a b".',
    ]
