"""A table by the hour may have a few rows of longer intervals, which belong to no hour."""

from ridelens.analytics.engine.sending import Sentence
from ridelens.analytics.model.selection import Selection
from ridelens.data import words


def left_out_for_no_hour(selection: Selection) -> list[Sentence]:
    """The note on such riders, for an analysis that goes by the hour."""
    source, rows = selection.source, selection.rows.only("hour IS NULL")
    if source.kind == "rides" or "hours" not in source.has or not (riders := rows.total()):
        return []
    return [Sentence(f"Left out: {words.count(riders, 'rider')} whose hour is not known.", rows)]
