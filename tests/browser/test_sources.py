"""Choosing a source of riders, and the filters that it has."""

from tests.building.written import add
from tests.model.test_sources import FILES


def test_another_source_is_chosen_in_the_sidebar_and_kept_in_the_link(site, shelf, tab):
    for name in ("daily", "typical"):
        add(shelf, "two sources", *FILES[name])
    tab.open(f"{site}/overview?dataset=two sources").sees("From the daily counts")
    tab.choose("Work from", "Flows for a typical day").sees("150 rides on an average working day")
    assert "counted_from=typical_flows" in tab.page.url
    tab.page.get_by_text("Filters", exact=True).click()
    tab.settle().choose("Days", "Saturday").sees("40 rides on an average Saturday")


def test_the_period_of_monthly_totals_moves_by_whole_months(site, shelf, tab):
    add(shelf, "months", *FILES["monthly"])
    tab.open(f"{site}/overview?dataset=months").page.get_by_text("Filters", exact=True).click()
    tab.slide("Period", 1).sees("1,770 boardings in February 2025")
