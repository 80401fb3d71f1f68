"""Take the manual's pictures: the first screen of each page, on the demo city."""

import io
import re

from PIL import Image

from benchmarks import driving
from benchmarks.bench import Bench
from benchmarks.serving import serving
from ridelens import APP
from ridelens.data.demo.generate import make_demo

BY_NAME_ONLY = True
FOLDER = APP.parent / "docs" / "images"
OTHER_ADDRESSES = {"start": "?dataset=demo", "concourse": "walking?dataset=demo&tab=crowding"}


def run(bench: Bench) -> None:
    make_demo(bench.workspace)
    names = re.findall(r"pages/(\w+)\.py", APP.read_text())
    addresses = {name: f"{name}?dataset=demo" for name in names} | OTHER_ADDRESSES
    with serving(bench.workspace.root) as site, driving.chromium() as browser:
        for name, address in addresses.items():
            (page := driving.new_page(browser)).goto(f"{site}/{address}")
            page.wait_for_selector(".finding")
            if name != "live":
                driving.settle(page)
            page.wait_for_timeout(2000)
            Image.open(io.BytesIO(page.screenshot())).save(FOLDER / f"{name}.webp", quality=80)
            page.context.close()
    bench.report("Pictures", f"{len(addresses)} in {FOLDER}")
