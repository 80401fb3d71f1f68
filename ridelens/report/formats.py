"""The files that a deck can become."""

import io
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from ridelens.analytics import catalog
from ridelens.analytics.areas.analysis import Areas
from ridelens.data.errors import InputError
from ridelens.data.store.dataset import Dataset
from ridelens.report import gis, images, sentences, tables
from ridelens.report.deck import Deck, make_deck


@dataclass(frozen=True)
class Format:
    label: str
    write: Callable[[Deck], bytes]
    with_slides: bool
    with_sheets: bool

    def deck(
        self, dataset: Dataset, board: str | None, links: dict[str, str], is_monthly: bool = False
    ) -> Deck:
        """What such a file would hold, and what it would withhold."""
        return make_deck(
            dataset,
            board,
            links,
            with_slides=self.with_slides,
            with_sheets=self.with_sheets,
            is_monthly=is_monthly,
        )


def zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files:
            archive.writestr(name, data)
    return content.getvalue()


def _html(deck: Deck) -> bytes:
    from ridelens.report.webpage import to_html

    return to_html(deck)


def _pptx(deck: Deck) -> bytes:
    from ridelens.report.powerpoint import to_pptx

    return to_pptx(deck)


def _xlsx(deck: Deck) -> bytes:
    return tables.to_xlsx(deck.sheets)


def _zip(deck: Deck) -> bytes:
    """CSV tables, GeoJSON, and, if there is a browser to draw them, PNG and SVG figures. No file
    is named after anything in the data."""
    files = [(f"tables/{name}", data) for name, data in tables.csv_files(deck.sheets)]
    for number, result in enumerate(result for result in deck.results if isinstance(result, Areas)):
        files += [(f"gis{number or ''}/{name}", data) for name, data in gis.geojson(result)]
    if deck.withheld:
        files.append(("withheld.txt", "\n".join(deck.withheld).encode()))
    if images.can_draw():
        jobs = {
            f"figures/{number:02d} {slide.topic}.{form}": (
                images.captioned(slide, sentences.source(deck.dataset)),
                form,
            )
            for number, slide in enumerate(deck.slides, 1)
            if slide.figure is not None
            for form in ("png", "svg")
        }
        files += zip(jobs, images.draw(list(jobs.values())), strict=True)
    else:
        files.append(("figures/missing.txt", images.NO_BROWSER.encode()))
    return zipped(files)


FORMATS = {
    "html": Format("Report: one web page, which also prints to PDF", _html, True, False),
    "pptx": Format("PowerPoint slides", _pptx, True, False),
    "xlsx": Format("Excel tables", _xlsx, False, True),
    "zip": Format("CSV, PNG, SVG and GeoJSON files", _zip, True, True),
}


def write_report(
    dataset: Dataset,
    path: str | Path,
    *,
    board: str | None = None,
    month: str | None = None,
    settings: dict[str, str] | None = None,
    tell: Callable[[str], None] = print,
) -> None:
    """Write a file to send. It holds no card id, and nothing that rests on fewer than 5 cards.

    Parameters:
        dataset: What to report on.
        path: The file to write. Its ending gives the format: .html, .pptx, .xlsx or .zip.
        board: The name of a board. By default, the main findings of every analysis.
        month: For the monthly report: a month such as 2019-04, or `auto` for the last whole one.
        settings: Unless it is a board: values as links spell them, as in {"hours": "7-9"}.
        tell: Called, before the file is made, with a line for each thing withheld or left out.
    """
    path, settings = Path(path), settings or {}
    if (form := FORMATS.get(path.suffix.lower()[1:])) is None:
        endings = ", ".join(f".{each}" for each in FORMATS)
        raise InputError(f"The file's name must end in one of: {endings}.")
    if board and (settings or month):
        raise InputError("A board has its own settings, so no others can be given with it.")
    for unknown in sorted(settings.keys() - catalog.links()):
        raise InputError(f"There is no setting {unknown}.")
    deck = form.deck(dataset, board, settings | ({"month": month} if month else {}), bool(month))
    for line in [*deck.withheld, *(f"Not included. {why}" for why in deck.missing)]:
        tell(line)
    content = form.write(deck)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error
