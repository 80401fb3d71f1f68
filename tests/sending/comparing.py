"""Hold what is sent against what the page shows."""

import math

import numpy as np
import pandas as pd

from ridelens.analytics.engine.redaction import MARK
from ridelens.figures.maps import Map

SCALES = {"size", "zmax", "range", "width", "radius", "opacity"}
"""What depends on the largest value drawn, and says no number."""


def as_text(rows):
    return rows.astype(object).map(lambda value: "" if pd.isna(value) else str(value))


def sent_rows(page, sent):
    """Each row of a sent table is a row of the page's, with some of its values marked."""
    assert list(sent.columns) == list(page.columns)
    page, sent = as_text(page), as_text(sent)
    marked = sent == MARK
    for pattern, rows in sent.groupby([marked[column] for column in marked]):
        shown = [column for column, is_marked in zip(sent, pattern, strict=True) if not is_marked]
        if (rows[shown] != "").any(axis=None):
            own = set(page[shown].itertuples(index=False))
            assert set(rows[shown].itertuples(index=False)) <= own
    has_closing_row = len(sent) and sent.iloc[-1].isin([MARK, ""]).all()
    assert len(sent) == len(page) or has_closing_row, "a row that is left out is marked"
    return sent[~marked.any(axis=1)]


def is_blank(value):
    if isinstance(value, str):
        return not value or "withheld" in value.lower() or "nan" in value.lower().split()
    return bool(pd.isna(value))


def same_or_blank(page, sent, where):
    if isinstance(page, dict):
        for name in page.keys() & sent.keys() - SCALES - {"showlegend"}:
            same_or_blank(page[name], sent[name], f"{where}.{name}")
    elif isinstance(page, list | tuple | np.ndarray):
        assert len(page) == len(sent), where
        for ours, theirs in zip(page, sent, strict=True):
            same_or_blank(ours, theirs, where)
    elif not is_blank(sent):
        is_number = isinstance(page, int | float | np.number) and not isinstance(sent, str)
        assert math.isclose(page, sent, rel_tol=1e-6) if is_number else page == sent, (
            where,
            page,
            sent,
        )


def points(trace):
    """A trace as a set of its marks, each with all that is said of it."""
    columns = [trace[name] for name in ("x", "y", "text", "hovertext") if np.ndim(trace[name])]
    marks = zip(*(np.asarray(column, object) for column in columns), strict=True)
    return {
        tuple(round(float(v), 4) if isinstance(v, int | float) else v for v in mark)
        for mark in marks
        if not any(map(is_blank, mark))
    }


def sent_picture(page, sent):
    """Every mark, number and label of the sent picture is in the page's."""
    if isinstance(page, Map):
        for part in ("dots", "flows", "shapes"):
            tips = {line for item in getattr(page, part) for line in item["tip"].split("\n")}
            for item in getattr(sent, part):
                assert all(is_blank(line) or line in tips for line in item["tip"].split("\n")), item
        return
    ours = [trace for trace in page.data if trace.type != "scatter"]
    theirs = [trace for trace in sent.data if trace.type != "scatter"]
    assert len(ours) == len(theirs)
    for own, other in zip(ours, theirs, strict=True):
        for name in ("x", "y", "z", "text", "hovertext", "base", "median", "q1", "q3", "name"):
            if name in own and own[name] is not None:
                same_or_blank(own[name], other[name], f"{own.type}.{name}")
    marks = set().union(*(points(trace) for trace in page.data if trace.type == "scatter"))
    for trace in sent.data:
        if trace.type == "scatter" and trace.name not in ("Withheld", "Equal"):
            assert points(trace) <= marks, trace.name
    for axis in ("xaxis", "yaxis"):
        same_or_blank(page.layout[axis].ticktext or (), sent.layout[axis].ticktext or (), axis)
    texts = {note.text for note in page.layout.annotations}
    assert all(is_blank(note.text) or note.text in texts for note in sent.layout.annotations)
