"""For a station that the list lacks, the listed one that it probably is."""

import re

import pandas as pd
from rapidfuzz import fuzz, process

from ridelens.data.reading.vocabulary import key

MOST_COMPARED = 5_000


def suggest(unlisted: pd.Series, listed: pd.DataFrame) -> pd.DataFrame:
    """suggestion (a listed id, or none) and sure, for each spelling in `unlisted`.

    Sure: the same but for case, accents, punctuation or leading zeros; or a listed name with a
    little added, such as a line before it or the word for 'station' after it. Otherwise the most
    similar name is offered. Names that differ in a number, like Gate 1 and Gate 2, never are.
    """
    spellings = {_bare(text): station for station, text in listed["name"].items()}
    spellings |= {_bare(station): station for station in listed.index}
    worded = [text for text in spellings if len(re.sub(r"\d", "", text)) >= 2]
    rows: list[tuple[str | None, bool]] = []
    for number, text in enumerate(map(_bare, unlisted)):
        if text in spellings:
            rows.append((spellings[text], True))
        elif number < MOST_COMPARED and (near := _near(text, worded)):
            rows.append((spellings[near[0]], near[1]))
        else:
            rows.append((None, False))
    return pd.DataFrame(rows, unlisted.index, ["suggestion", "sure"]).astype(
        {"suggestion": "str", "sure": bool}
    )


AFFIXES = re.compile(
    r"^(?:\d+号线|line\d+|estacion|station|gare|bahnhof)|(?:站|駅|역|station|stn)$"
)


def _near(text: str, known: list[str]) -> tuple[str, bool] | None:
    core = AFFIXES.sub("", text)
    for shorter in (re.sub(r"^\d+号线", "", text), core):
        if shorter in known:
            return shorter, True
    cutoff = 80 if core.isascii() else 66
    for match, _, _ in process.extract(core, known, scorer=fuzz.ratio, score_cutoff=cutoff):
        if re.findall(r"\d+", match) == re.findall(r"\d+", core):
            return match, False
    within = [name for name in known if text.startswith(name) or text.endswith(name)]
    longest = max(within, key=len, default="")
    if 2 * len(longest) >= len(core) > 0 and not re.search(r"\d", text.replace(longest, "")[-1:]):
        return longest, False
    return None


def _bare(text: str) -> str:
    return re.sub(r"(?<!\d)0+(?=\d)", "", key(re.sub(r"(?<=\d)\W(?=\d)", "x", text)))
