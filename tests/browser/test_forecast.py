import zipfile

import pandas as pd


def test_a_stations_forecast_its_record_and_the_download(tab, site):
    tab.open(f"{site}/forecast?dataset=demo&starts=10").sees("Does clustering help?")
    assert tab.finding.inner_text().startswith("Whole network: expect about")
    tab.choose("Station", "Bank Street").sees("Bank Street: expect about")
    assert "Hours within the 80% band" in tab.text
    tab.unfold("Download this page's tables")
    with tab.page.expect_download() as download:
        tab.press("As CSV")
    with zipfile.ZipFile(download.value.path()) as files:
        assert len(pd.read_csv(files.open("forecast daily.csv"))) == 43 * 2 * 7
