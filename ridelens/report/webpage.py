"""One HTML file that opens offline and prints a finding to a page."""

import datetime as dt
from pathlib import Path

import jinja2
import plotly.offline

from ridelens.data import words
from ridelens.report.deck import Deck

CONFIG = {"displayModeBar": False, "showSendToCloud": False, "responsive": False}


def to_html(deck: Deck) -> bytes:
    template = jinja2.Template(
        Path(__file__).with_name("report.html").read_text("utf-8"), autoescape=True
    )
    figures = [
        ""
        if slide.figure is None
        else slide.figure.to_html(CONFIG, include_plotlyjs=False, full_html=False)
        for slide in deck.slides
    ]
    today = words.date(dt.date.today())
    return template.render(
        deck=deck, figures=figures, today=today, plotly=plotly.offline.get_plotlyjs()
    ).encode()
