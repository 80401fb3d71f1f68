"""The files that a deck can become."""

import io
import zipfile
from collections.abc import Callable, Iterable

from ridelens.analytics.areas.analysis import Areas
from ridelens.data import spreadsheets
from ridelens.report import images, tables
from ridelens.report.slides import Deck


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
    return tables.to_xlsx(tables.gather(deck.results, deck.about))


def _zip(deck: Deck) -> bytes:
    """CSV tables, GeoJSON, and, if there is a browser to draw them, PNG and SVG figures. No file
    is named after anything in the data."""
    gathered = tables.gather(deck.results, deck.about)
    files = [(f"tables/{name}.csv", spreadsheets.to_csv(rows)) for name, rows in gathered.items()]
    for number, result in enumerate(result for result in deck.results if isinstance(result, Areas)):
        files += [(f"gis{number or ''}/{name}", data) for name, data in tables.geojson(result)]
    if images.can_draw():
        jobs = {
            f"figures/{number:02d} {slide.topic}.{form}": (
                images.captioned(slide, deck.source),
                form,
            )
            for number, slide in enumerate(deck.slides, 1)
            for form in ("png", "svg")
        }
        files += zip(jobs, images.draw(list(jobs.values())), strict=True)
    else:
        files.append(("figures/missing.txt", images.NO_BROWSER.encode()))
    return zipped(files)


FORMATS: dict[str, tuple[str, Callable[[Deck], bytes]]] = {
    "html": ("Report: one web page, which also prints to PDF", _html),
    "pptx": ("PowerPoint slides", _pptx),
    "xlsx": ("Excel tables", _xlsx),
    "zip": ("CSV, PNG, SVG and GeoJSON files", _zip),
}
