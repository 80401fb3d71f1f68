"""A page's tables as files, under a list of what those withhold."""

from collections.abc import Callable, Sequence
from html import escape
from typing import Any

import pandas as pd
import streamlit as st

from ridelens.analytics.engine.analysis import Analysis
from ridelens.analytics.engine.redaction import Redacted, Withheld
from ridelens.data import spreadsheets
from ridelens.data.errors import CannotAnswer


def file_button(label: str, name: str, make: Callable[[], bytes], **look: Any) -> None:
    """The file is made only when it is asked for."""
    st.download_button(
        label, make, name, key=f"file-{name}", icon=":material/download:", on_click="ignore", **look
    )


def will_withhold(lines: Sequence[str], what: str = "The file") -> None:
    """Stands before every button that makes a file to send."""
    if not lines:
        st.html(f'<p class="note">{what} will withhold nothing.</p>')
        return
    lead = f"{what} will withhold {'this' if len(lines) == 1 else f'these {len(lines)} parts'}:"
    items = "".join(f"<li>{escape(line)}</li>" for line in lines)
    st.html(f'<div class="withheld"><b>{lead}</b><ul tabindex="0">{items}</ul></div>')


def one_table(result: Analysis, name: str, label: str) -> None:
    """A button for one table, as it may be sent. The cards behind it are counted when it is pressed."""

    def sent() -> bytes:
        try:
            return spreadsheets.to_csv(Redacted(result).table(name))
        except Withheld as reason:
            return spreadsheets.to_csv(pd.DataFrame({"note": [f"This is withheld: {reason}."]}))

    file_button(label, f"{result.name}-{name}.csv", sent, type="tertiary")


def page_tables(result: Analysis) -> None:
    """Counting the cards behind each cell takes as long as the page, so it waits until the user asks."""
    section = st.expander(
        "Download this page's tables",
        icon=":material/download:",
        key=f"tables-{result.dataset.name}",
        on_change="rerun",
    )
    if not section.open:
        return
    from ridelens.report import formats, gis, sentences, tables

    with section:
        try:
            sheets = tables.gather(
                [result], [("", line) for line in sentences.about(result.dataset)]
            )
        except CannotAnswer as error:
            st.text(str(error))
            return
        will_withhold(
            [line.removeprefix(f"{result.title}. ") for line in sheets.withheld],
            "Each file",
        )
        with st.container(horizontal=True):
            file_button(
                "This page's tables in Excel", f"{result.name}.xlsx", lambda: tables.to_xlsx(sheets)
            )
            file_button(
                "As CSV", f"{result.name}.zip", lambda: formats.zipped(tables.csv_files(sheets))
            )
            if isinstance(result, formats.Areas):
                file_button(
                    "Areas and flows as GeoJSON",
                    "gis.zip",
                    lambda: formats.zipped(gis.geojson(result)),
                )
