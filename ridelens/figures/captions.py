"""Phrases for the titles of figures that are about one line."""

from typing import Any

from ridelens.analytics.model.names import Names


def line_shown(result: Any) -> str:
    return Names.of(result.dataset).line_phrase(result.line)
