"""How alike two spellings of a station or a line are."""

import re
import unicodedata
from collections.abc import Callable

import pandas as pd

from ridelens.data import geo, runs
from ridelens.data.reading.vocabulary import fold, key

BRACKETS = r"\s*[(\[（](.*?)[)\]）]\s*"
SHORT_CODE = 3


def loose(name: str) -> str:
    """Equal for names that differ only in case, width, spacing or the accents of whole words.
    Lines A and Å are two lines."""
    parts = unicodedata.normalize("NFKC", name).casefold().rstrip(".").split()
    return " ".join(fold(part) if len(part) > SHORT_CODE else part for part in parts)


def sole(texts: pd.Series, known: pd.DataFrame) -> dict[str, str]:
    """From each text to its station. `texts` and the coordinates in `known` are indexed by station.

    A text that several stations share leads to the first if they are one place, and else nowhere.
    """
    rows = pd.DataFrame({"text": texts.to_numpy(object), "station": texts.index})
    rows = rows.dropna().drop_duplicates().sort_values("station")
    rows = rows[rows.text != ""].join(known[["lat", "lon"]], on="station")
    first = rows.drop_duplicates("text").set_index("text")
    later = rows[rows.duplicated("text")]
    away = geo.distance_m(
        geo.on_sphere(later.lat, later.lon),
        geo.on_sphere(later.text.map(first.lat), later.text.map(first.lon)),
    )
    return first.station.drop(later.text[~(away <= runs.SAME_NAME_M)]).to_dict()


def lenders(names: pd.Series, known: pd.DataFrame) -> dict[str, str]:
    """The listed station that each unlisted one resembles, and that lends it a place.

    `names` is indexed by the unlisted ids. An id or a name resembles a listed one if it is the
    same but for case and accents; failing that in its code; without punctuation; or without what
    it has in brackets.
    """
    found: dict[str, str] = {}
    for spell in (fold, _code, key, _bare):
        if known.empty or len(found) == len(names):
            break
        listed = _spellings(known, spell)
        for station, name in names.items():
            for text in (station, name):
                if station not in found and pd.notna(text) and spell(text) in listed:
                    found[station] = listed[spell(text)]
    return found


def _spellings(known: pd.DataFrame, spell: Callable[[str], str]) -> dict[str, str]:
    by_name, by_id = known["name"].dropna(), known.index.to_series()
    return sole(by_name.map(spell), known) | sole(by_id.map(spell), known)


def _code(text: str) -> str:
    """The 2000 of '(02000) North Terminal', or of '02000'."""
    found = re.fullmatch(r"0*(\d+)|[(\[]0*(\d{3,})[)\]].*", text)
    return (found[1] or found[2]) if found else ""


def _bare(text: str) -> str:
    return key(re.sub(BRACKETS, "", text))
