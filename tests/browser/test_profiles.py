from tests.counts.made_up import network
from tests.support import load


def test_counts_with_no_list_and_a_look_up_of_a_name_that_looks_like_markup(tab, site, shelf):
    rows = network(days=7)
    load(shelf, rows.assign(station="<b>*" + rows.station + "*</b>"), name="marked")
    tab.open(f"{site}/profiles?dataset=marked&clusters=3&station=gone").sees("Suggested:")
    assert tab.finding.inner_text().startswith("Of 12 stations, 4 behave like residential areas")
    assert "For a map, load a station list" in tab.text
    assert "There is no station gone" in tab.text

    picker = tab.page.get_by_role("combobox", name="Station", exact=True)
    picker.scroll_into_view_if_needed()
    picker.click()
    tab.page.get_by_role("option", name="<b>*home1*</b>").click()
    tab.sees("<b>*home1*</b> riders an hour")
    assert "station=" in tab.page.url
