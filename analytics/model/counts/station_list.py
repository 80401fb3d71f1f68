"""Find the stations of count files in the station list."""

import re
from collections.abc import Callable

import pandas as pd

from ridelens.analytics.model.network import stations, stops
from ridelens.data import sql
from ridelens.data.reading.vocabulary import fold, key
from ridelens.data.store.dataset import Dataset

BRACKETS = r"\s*[(\[（](.*?)[)\]）]\s*"


def _code(text: str) -> str:
    """The 2000 of '(02000) North Terminal', or of '02000'."""
    found = re.fullmatch(r"0*(\d+)|[(\[]0*(\d{3,})[)\]].*", text)
    return (found[1] or found[2]) if found else ""


def _bare(text: str) -> str:
    return key(re.sub(BRACKETS, "", text))


def _lookup(known: pd.DataFrame, spell: Callable[[str], str]) -> Callable[[str], str | None]:
    """From an id or a name to the only listed station that is spelled like it."""
    by_id, by_name = (
        texts.map(spell).drop_duplicates(keep=False).loc[lambda found: found != ""]
        for texts in (known.index.to_series(), known["name"])
    )
    index = {text: station for found in (by_name, by_id) for station, text in found.items()}
    return lambda text: index.get(spell(text))


def match(dataset: Dataset, written: pd.DataFrame) -> tuple[pd.Series, pd.DataFrame, pd.DataFrame]:
    """`written` has station, name and line, as the files spell them.

    Returns each spelling's station; the stations' name, lat and lon; and their lines. Spellings
    are one station only if they differ in case or accents, if one is the listed id and the other
    the listed name, or if the user merged them. Looser likeness lends a place, and no more.
    """
    known, merged = stations(dataset), dataset.rules.merged()
    exact, *loose = (_lookup(known, spell) for spell in (fold, _code, key, _bare))
    names = written.groupby("station")["name"].first()
    ids: dict[str, str] = {}
    taken: dict[str, str] = {}
    listed: dict[str, str | None] = {}
    for text in sorted(names.index, key=lambda text: (text not in known.index, text)):
        meant = merged.get(text, text)
        same = meant if meant in known.index else exact(meant)
        station = ids[text] = taken.setdefault(same or fold(meant), meant)
        clues = [meant, *filter(pd.notna, [names[text]])]
        alike = (find(clue) for find in (exact, *loose) for clue in clues)
        listed.setdefault(station, same or next(filter(None, alike), None))
    spellings = pd.Series(ids, dtype="str")
    link = pd.Series(listed, dtype="str").rename_axis("station").sort_index()
    places = known[["name", "lat", "lon"]].reindex(link).set_axis(link.index)

    # A listed name stands in only for an id; a name that the counts give is the users' own.
    own = names.groupby(spellings).first().reindex(link.index)
    is_id = (link.index == link) | link.index.str.fullmatch(r"\d+")
    places["name"] = places["name"].where(is_id).fillna(own).fillna(link.index.to_series())

    lines = written.assign(station=written.station.map(spellings))[["station", "line"]].dropna()
    places.update(_namesakes(dataset, lines.assign(listed=lines.station.map(link))))
    of_list = (
        link.rename("listed")
        .reset_index()
        .merge(stops(dataset)[["station", "line"]].rename(columns={"station": "listed"}))
    )
    of_list = of_list[~of_list.station.isin(lines.station)]
    return spellings, places, pd.concat([lines, of_list[["station", "line"]]]).drop_duplicates()


def _namesakes(dataset: Dataset, lines: pd.DataFrame) -> pd.DataFrame:
    """A list that goes by names may hold two places under one. The line tells which is meant."""
    parts = dataset.parts("stations", "stations")
    if not parts or lines.empty:
        return pd.DataFrame()
    rows = dataset.select(f"""
        SELECT station AS listed, line, lat, lon FROM {sql.parquet(*parts)} WHERE lat IS NOT NULL
        QUALIFY file_index = max(file_index) OVER (PARTITION BY station)""")
    off_map = stations(dataset).query("off_map").index
    rows = rows[(rows.groupby("listed").lat.transform("nunique") > 1) & ~rows.listed.isin(off_map)]
    found = lines.dropna().merge(rows.astype({"listed": "str", "line": "str"}))
    return found.sort_values("line").groupby("station")[["lat", "lon"]].first()
