"""From files to patterns, in a real browser."""

import re

from playwright.sync_api import expect

from tests.browser.driving import Tab
from tests.support import ROOT, load, real, write

HOSTILE = [
    "<img src=//evil.test/a onerror=alert(1)>",
    "![x](//evil.test/b) *c* :red[d]",
    "@@=1+1",
    "<a href='//evil.test'>e</a> %{x}",
]


def name_and_load(tab, name):
    tab.page.get_by_role("textbox", name="Its name").fill(name)
    tab.page.keyboard.press("Enter")
    tab.settle().page.get_by_role("button", name="Load", exact=True).click()


def test_mibici_from_dropped_files_to_a_moved_slider(site, tab):
    tab.open(f"{site}/data?dataset=demo").upload(*sorted(real("taps/mibici").iterdir()))
    tab.sees("155,557 rows")
    name_and_load(tab, "Guadalajara")
    tab.sees("Of 155,557 rows read, 150,959 were kept")
    tab.go_to("Travel patterns").sees("firm travel patterns cover 37%")
    tab.slide("How alike groups must be", 2)
    expect(tab.finding).not_to_contain_text("firm travel patterns cover 37%")
    assert "threshold=0.14" in tab.page.url

    finding = tab.finding.inner_text()
    tab.go_to("Overview").open(tab.page.url).go_to("Travel patterns")
    expect(tab.finding).to_have_text(finding)
    tab.press("Back to the suggested value").sees("firm travel patterns cover 37%")


def test_citibike_from_a_named_folder_with_maps_on_plain_ground(site, tab):
    tab.open(f"{site}/data?dataset=demo")
    tab.page.get_by_role("textbox", name="name a folder").fill(str(real("taps/citibike-jc")))
    tab.page.keyboard.press("Enter")
    tab.sees("45,778 rows")
    name_and_load(tab, "Jersey City")
    tab.sees("45,131 were kept").go_to("Overview").sees("45,131 rides")
    expect(tab.page.locator(".map[data-view]")).to_have_count(2)
    assert tab.outside <= {"tiles.openfreemap.org"}
    tab.go_to("Travel patterns").choose("List the patterns of", "casual")
    expect(tab.finding).to_contain_text("casual")


def test_a_question_a_merge_an_undo_and_a_deletion(site, tab, shelf, workspace):
    rides = write(
        workspace, "card,start,origin\nsecret-7,01/02/2025 08:15,Harbour Station\nsecret-8,?,Zoo"
    )
    tab.open(f"{site}/data?dataset=demo").upload(
        rides, write(workspace, "station\nHarbour", "stops.csv")
    )
    assert "secret" not in tab.page.content()
    tab.sees("which date is 01/02/2025?").page.get_by_text("1 Feb 2025").click()
    name_and_load(tab.settle(), "Asked")
    tab.sees("Your files are loaded")
    assert str(shelf.open("Asked").facts.first_day) == "2025-02-01"

    with tab.page.expect_download() as download:
        tab.press("Download the rows set aside")
    text = download.value.path().read_text()
    assert "rides.csv,3,no readable start,?" in text
    assert "secret" not in text

    tab.page.get_by_role("tab", name="Station spellings").click()
    tab.press("Merge 1 spelling").sees("No station with riders is missing")
    tab.page.get_by_role("tab", name="Rules").click()
    tab.type_and_choose("Country", "Germany").press("Apply the rules")
    assert shelf.open("Asked").rules.to_text() == {
        "country": "DE",
        "timezone": "Europe/Berlin",
        "merges": "Harbour Station=>Harbour",
    }
    tab.page.get_by_role("tab", name="Files loaded").click()
    tab.press("Undo").press("Undo this load").sees("Load your files")
    tab.press("Delete this dataset").press("Delete for good")
    assert not shelf.has("Asked")


def test_a_bad_file_is_named_with_its_row_and_cannot_be_loaded(site, tab, workspace):
    tab.open(f"{site}/data?dataset=demo").upload(
        write(workspace, "start,origin\nsoon,A", "march.csv")
    )
    tab.sees("march.csv, row 2: “soon” in start is not a date and time")
    expect(tab.page.get_by_role("button", name="Load", exact=True)).to_be_disabled()


def test_a_new_dataset_says_what_each_page_needs(site, tab):
    tab.open(f"{site}/data?dataset=demo").press("New dataset")
    tab.page.get_by_role("textbox", name="Name", exact=True).fill("Empty")
    tab.press("Create").go_to("Travel patterns").sees("This dataset has no rides yet")


def test_filters_come_from_the_link_and_hold_on_every_page(site, tab):
    tab.open(
        f"{site}/overview?dataset=demo&rider_types=Pupils&hours=7-8&lines=Purple&colour=red&top_flows=x"
    )
    for fault in ("Purple is not among", "no setting colour", "top_flows cannot be x"):
        tab.sees(fault)
    rides = re.match(r"[\d,]+", tab.finding.inner_text())[0]
    tab.go_to("Travel patterns").sees(f" {rides} rides").sees("Hours 07–09")
    tab.press("Clear the filters").sees("of 400,000 rides")
    assert not tab.outside


def test_rounds_can_be_stepped_through_and_a_pattern_picked(site, tab):
    tab.open(f"{site}/patterns?dataset=demo&threshold=0.2").sees("Pattern 1 holds")
    tab.slide("Round of polishing", -1).sees("After round")
    tab.page.locator("[data-testid=stDataFrame] .dvn-scroller").click(position={"x": 150, "y": 120})
    tab.sees("Pattern 3 holds")


def test_names_from_files_stay_text_on_every_page(site, tab, shelf):
    rows = [
        f'{n % 7},2025-03-{3 + n % 14:02d} {6 + n % 4}:1{n % 9},"{HOSTILE[n % 4]}","{HOSTILE[(n + 1) % 4]}",'
        f'"{HOSTILE[n % 4]}","{HOSTILE[n % 2]}"'
        for n in range(1500)
    ]
    stops = [f'"{name}",48.1{n},11.5{n % 2}' for n, name in enumerate(HOSTILE)]
    rides = "\n".join(["card,start,origin,destination,rider_type,line", *rows])
    load(shelf, rides, "\n".join(["station,lat,lon", *stops]), name="Odd names")
    tab.open(f"{site}/overview?dataset=Odd+names")
    expect(tab.page.locator(".ytick").filter(has_text=HOSTILE[1]).first).to_be_attached()
    for title in re.findall(r'title="(.*?)"', (ROOT / "app.py").read_text()):
        tab.go_to(title)
        assert not tab.page.locator("img[src*=evil], a[href*=evil], a[*|href*=evil]").count()
    assert "evil.test" not in tab.outside


def test_ten_tabs_at_once_each_get_their_own_answer(site, tab, shelf):
    rows = [f"2025-03-03 {5 + hour}:10,A" for hour in range(10) for _ in range(10 + hour)]
    load(shelf, "\n".join(["start,origin", *rows]), name="Ten")
    tabs = [tab, *(Tab(tab.page.context) for _ in range(9))]
    for hour, tab in enumerate(tabs):
        tab.page.goto(f"{site}/overview?dataset=Ten&hours={5 + hour}", wait_until="commit")
    for hour, tab in enumerate(tabs):
        expect(tab.finding).to_contain_text(re.compile(f"^{10 + hour} rides on"))
