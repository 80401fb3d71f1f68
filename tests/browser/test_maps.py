"""Maps in the browser: their place on the page, their view, and the streets under them."""

import io
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from PIL import Image
from playwright.sync_api import expect

from benchmarks.serving import serving
from ridelens import Areas
from ridelens.figures import areas as figures


def tile():
    """A vector tile with a layer "land", whose one polygon covers all of it."""

    def part(number, content):
        return bytes([number << 3 | 2, len(content)]) + content

    square = bytes.fromhex("09 0000 1a 8040 00 00 8040 ff3f 00 0f")
    feature = b"\x18\x03" + part(4, square)
    return part(3, b"\x78\x02" + part(1, b"land") + part(2, feature) + b"\x28\x80\x20")


@pytest.fixture
def own_streets():
    """The address of a style that paints the whole world green."""

    class Tiles(BaseHTTPRequestHandler):
        def do_GET(self):
            source = {
                "type": "vector",
                "tiles": [f"{address}/{{z}}/{{x}}/{{y}}"],
                "attribution": "Town survey",
            }
            layer = {"id": "land", "type": "fill", "source": "own", "source-layer": "land"}
            layers = [{**layer, "paint": {"fill-color": "#00ff00"}}]
            style = {"version": 8, "sources": {"own": source}, "layers": layers}
            self.send_response(200)
            self.send_header("Access-Control-Allow-Origin", "*")
            self.end_headers()
            self.wfile.write(json.dumps(style).encode() if self.path == "/style" else tile())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Tiles) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"{address}/style"
        server.shutdown()


def test_an_agencys_own_streets_are_drawn_with_their_credit(shelf, citibike, tab, own_streets):
    with serving(shelf.root, env={"RIDELENS_MAP_STYLE": own_streets}) as site:
        tab.open(f"{site}/areas?dataset=citibike").sees("Town survey")
        tab.page.wait_for_timeout(1000)
        picture = Image.open(io.BytesIO(tab.page.locator(".map").screenshot())).convert("RGB")
        green = sum(n for n, colour in picture.getcolors(10**6) if colour == (0, 255, 0))
        assert green > picture.width * picture.height / 5
        assert not tab.outside
        tab.page.get_by_text("Streets under the maps").click()
        expect(tab.page.locator(".streets")).to_have_count(0)


@pytest.mark.parametrize("path", ["areas", "trips", "loads", "change", "profiles"])
def test_the_map_is_whole_on_the_first_screen(site, tab, path):
    box = tab.open(f"{site}/{path}?dataset=demo").page.locator(".map").first.bounding_box()
    assert box["width"] > 550 and 690 < box["y"] + box["height"] <= 720


def test_a_place_lights_up_and_the_view_survives_a_slider(site, tab, demo):
    core = Areas.of(demo, area="S08").area
    tab.open(f"{site}/areas?dataset=demo").point_at(demo, core)
    shown = tab.page.locator(".map")
    expect(shown).to_have_attribute("data-lit", core)
    expect(shown.locator(".tip")).to_contain_text("start here")

    tab.press("Zoom out").press("Zoom out").sees("joined within")
    assert "map_zoom=-2" in tab.page.url
    view = shown.get_attribute("data-view")
    assert tab.slide("Size of an area", 2).page.locator(".map").get_attribute("data-view") == view
    result = Areas.of(demo, radius_m=1100, map_zoom=-2)
    tab.open(tab.page.url).sees(figures.flow_map.caption(result)[1])
    assert "joined within" not in tab.press("Reset the view").settle().text
    assert "map_" not in tab.page.url


def test_any_figure_fills_the_window(site, tab):
    tab.open(f"{site}/areas?dataset=demo")
    for figure, drawing in zip(tab.page.locator(".figure").all(), ("canvas", "svg"), strict=False):
        figure.get_by_role("button", name="Fill the window").click()
        expect(figure).to_contain_text(tab.finding.first.inner_text())
        assert tab.settle() and figure.locator(drawing).first.bounding_box()["width"] > 1200
        tab.page.keyboard.press("Escape")
        assert tab.settle() and figure.locator(drawing).first.bounding_box()["width"] < 700
