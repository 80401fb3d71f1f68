"""Like files that are read together give what each gives on its own."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ridelens.data import sql
from ridelens.data.errors import InputError, Question
from ridelens.data.reading import together, travel
from ridelens.data.store.columns import typed_columns
from ridelens.data.store.workspace import new_id
from tests.support import load, records, rides_of

FORMS = ["%Y-%m-%d %H:%M:%S", "%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M:%S %p", "%Y%m%d%H%M%S"]


def folder_of(workspace, files):
    folder = workspace.root.parent / new_id()
    folder.mkdir()
    for name, content in files.items():
        text = content if isinstance(content, str) else content.to_csv(index=False)
        (folder / f"{name}.csv").write_text(text)
    return folder


def as_stored(dataset):
    sources = [source.model_dump(exclude={"id"}) for source in dataset.manifest.sources]
    stored = []
    with sql.connect() as con:
        for table in ("rows", "places"):
            for file in map(sql.parquet, dataset.parts("rides", table)):
                rows = con.sql(f"SELECT {typed_columns(con, table, file)} FROM {file} ORDER BY ALL")
                stored.append(rows.fetchall())
    return sources, stored


def day(random, date, form, hourly):
    start = pd.Timestamp(date) + pd.to_timedelta(random.integers(5, 23, 30), "h")
    start += pd.to_timedelta(random.integers(0, 1 if hourly else 59, 30), "min")
    rides = pd.DataFrame({
        "card": random.choice(["a1", "b2", "NULL", "7.0"], 30),
        "start": start.strftime(form), "end": (start + pd.Timedelta("1h")).strftime(form),
        "origin": random.choice(["Mill", "Park", "Quay"], 30),
        "destination": random.choice(["Mill", "Park", "Unknown", None], 30),
    })  # fmt: skip
    rides.loc[random.integers(1, 30, 2), "start"] = "soon"
    rides.loc[random.integers(1, 30, random.integers(3)), "end"] = "later"
    return rides


@settings(max_examples=4)
@given(st.integers(0, 999), st.sampled_from(FORMS))
def test_together_equals_one_by_one(workspace, monkeypatch, seed, form):
    random = np.random.default_rng(seed)
    dates = ["2025-03-11", "2025-03-12", "2025-03-13"]
    folder = folder_of(workspace, {d: day(random, d, form, random.random() < 0.3) for d in dates})
    parts, read = [], travel.read_parts
    with monkeypatch.context() as patched:
        patched.setattr(travel, "read_parts", lambda p, to: parts.append(len(to)) or read(p, to))
        found = as_stored(load(workspace, folder, kind="rides"))
        assert parts == [3]
        patched.setattr(together, "form", lambda plan, table: None)
        assert found == as_stored(load(workspace, folder, kind="rides"))


def rides(*times):
    return "card,start,origin\n" + "".join(f"c{n},{time},Mill\n" for n, time in enumerate(times))


def starts(workspace, **files):
    dataset = load(workspace, folder_of(workspace, files))
    return [start for (start,) in rides_of(dataset, "start::DATE::TEXT")]


def test_files_that_differ_in_the_order_of_day_and_month_keep_their_own(workspace, monkeypatch):
    files = {"a": rides("13/03/2025 08:10"), "b": rides("04/14/2025 08:10")}
    assert starts(workspace, **files) == ["2025-03-13", "2025-04-14"]
    monkeypatch.setattr(together, "MOST_FILES", 2)
    with pytest.raises(Question, match=r"^aa\.csv.*which date is 01/02/2025"):
        starts(workspace, **files, aa=rides("01/02/2025 08:10"))


def test_a_name_that_gives_the_month_holds_over_the_other_files(workspace):
    files = {"a": rides("13/01/2025 08:10"), "March 2025": rides("03/04/2025 08:10")}
    assert starts(workspace, **files) == ["2025-01-13", "2025-03-04"]


def test_each_file_keeps_the_date_in_its_name(workspace):
    files = {"2025-03-10": rides("08:10"), "2025-03-11": rides("08:10")}
    assert starts(workspace, **files) == ["2025-03-10", "2025-03-11"]


def test_the_file_at_fault_is_named(workspace):
    bad = rides("2025-03-11 08:10:00", *["never"] * 30)
    with pytest.raises(InputError, match=r"^b\.csv, row 3: “never” in start is not a date"):
        starts(workspace, a=rides(*["2025-03-10 08:10:00"] * 99), b=bad)


def test_one_file_with_swapped_coordinates_is_swapped_back(workspace):
    header = "card,start,start_lat,start_lon\n"
    files = {
        "a": header + "c,2025-03-10 08:10:00,35.68,139.76\n" * 3,
        "b": header + "c,2025-03-11 08:10:00,139.76,35.68\n",
    }
    dataset = load(workspace, folder_of(workspace, files))
    assert rides_of(dataset, "origin") == [("35.6800N 139.7600E",)] * 2


def test_a_rare_mark_for_no_station_is_no_station(workspace):
    table = pd.DataFrame({
        "card": range(20_000), "start": "2025-03-10 08:10:00", "origin": "Mill", "destination": "Park",
    })  # fmt: skip
    table.loc[[11, 12_345], "destination"] = "Unknown", "(no exit)"
    dataset = load(workspace, table, kind="rides")
    assert list(dataset.query("SELECT station FROM stations").station) == ["Mill", "Park"]


def test_files_with_other_columns_keep_their_own_numbers(workspace):
    with_fare = "card,start,origin,fare\n{0},2025-03-1{0} 08:00:00,Mill,2\n{0},soon,Mill,2"
    without = "start,origin\n2025-03-1{0} 08:00:00,Park\nlater,Park"
    forms = [with_fare, without, with_fare, with_fare, without]
    dataset = load(workspace, *(form.format(n) for n, form in enumerate(forms)), kind="rides")
    assert rides_of(dataset, "day(start), card, fare") == [
        (10, "0", 2), (11, None, None), (12, "2", 2), (13, "3", 2), (14, None, None),
    ]  # fmt: skip
    aside = dataset.query("SELECT source, card FROM set_aside ORDER BY source")
    assert records(aside) == [(0, "0"), (1, None), (2, "2"), (3, "3"), (4, None)]
