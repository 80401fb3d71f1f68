import pandas as pd
import pytest

from ridelens.data.errors import InputError, Question
from ridelens.data.reading import periods
from tests.counts.made_up import network
from tests.support import cli, load, real, write

ROWS = network(each=2, days=2)
ROWS = ROWS.assign(date=ROWS.time.dt.strftime("%Y-%m-%d"), hour=ROWS.time.dt.hour)
LONG = ROWS[["station", "time", "entries", "exits"]]
MELTED = ROWS.melt(["station", "date", "hour"], ["entries", "exits"], "type", "passengers")


def stored(dataset):
    rows = pd.concat(map(pd.read_parquet, dataset.parts("counts", "counts")))
    return rows.groupby(["station", "time", "direction"]).number.sum().to_dict()


def expected(*directions):
    rows = LONG.melt(["station", "time"], list(directions or ["entries", "exits"]), "direction")
    return rows.set_index(["station", "time", "direction"]).value.to_dict()


def wide(heading="{:02d} ~ {:02d}"):
    grid = MELTED.pivot(index=["date", "station", "type"], columns="hour", values="passengers")
    grid = grid.rename(columns=lambda hour: heading.format(hour, hour + 1))
    return grid.assign(total=grid.sum(axis=1)).reset_index()


def with_subtotals(rows, by, **labels):
    return pd.concat(
        [rows, rows.groupby(by, as_index=False).sum(numeric_only=True).assign(**labels)]
    )


def both_in_headings():
    grid = ROWS.pivot(index=["date", "station"], columns="hour", values=["entries", "exits"])
    return grid.set_axis([f"{hour:02d}:00 {what}" for what, hour in grid], axis=1).reset_index()


def by_gate():
    first = LONG.assign(gate=1, entries=LONG.entries // 2, exits=LONG.exits // 2)
    return pd.concat(
        [
            first,
            LONG.assign(
                gate=2, entries=LONG.entries - first.entries, exits=LONG.exits - first.exits
            ),
        ]
    )


def merged_cells():
    rows = wide()
    return rows.assign(**{c: rows[c].mask(rows[c] == rows[c].shift()) for c in ("date", "station")})


FORMS = {
    "long": lambda: LONG,
    "date and hour": lambda: ROWS.drop(columns="time"),
    "hour spans": lambda: ROWS.assign(time=ROWS.hour.map("{0}:00-{0}:59".format)).drop(
        columns="hour"
    ),
    "a row per direction": lambda: MELTED,
    "wide": wide,
    "wide, bare hours": lambda: wide("{}"),
    "wide, Korean": lambda: wide("{:02d}시-{:02d}시").replace({"entries": "승차", "exits": "하차"}),
    "wide, both in the headings": both_in_headings,
    "wide, merged cells": merged_cells,
    "wide, subtotals": lambda: with_subtotals(wide(), ["date", "station"], type="Total"),
    "gates": by_gate,
    "gates and their total": lambda: pd.concat([by_gate(), LONG.assign(gate="All")]),
    "network total": lambda: with_subtotals(LONG, "time", station="Total network"),
    "unnamed total": lambda: with_subtotals(LONG, "time"),
    "rows twice": lambda: pd.concat([LONG, LONG[:50]], ignore_index=True).reset_index(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_layout_is_recognised_and_gives_the_same_counts(workspace, form):
    assert stored(load(workspace, FORMS[form]())) == expected()


def test_entries_and_exits_in_two_files(workspace):
    files = [
        write(workspace, rows.drop(columns="type"), f"march_{name}.csv")
        for name, rows in wide().groupby("type")
    ]
    assert stored(load(workspace, *files)) == expected()


def test_a_name_that_may_mean_exits_is_asked_about(workspace):
    path = write(workspace, wide().query("type == 'exits'").drop(columns="type"), "gates_out.csv")
    assert "--set counted=exits" in cli("load", "a", "counts", path).err
    assert stored(load(workspace, path, counted="exits")) == expected("exits")


def test_the_hour_after_the_last_of_the_evening_is_the_next_morning(workspace):
    across = "date,station,22 ~ 23,23 ~ 24,00 ~ 01,01 ~ 02\n2025-03-03,A,1,2,3,4"
    down = "date,station,hour,entries\n" + "".join(
        f"2025-03-03,A,{h},{h + 1}\n" for h in (9, 23, 0)
    )
    night = ("A", pd.Timestamp("2025-03-04 00:00"), "entries")
    assert (stored(load(workspace, across))[night], stored(load(workspace, down))[night]) == (3, 1)


def test_hours_from_1_to_24_are_asked_about(workspace):
    hours = ",".join(map(str, range(1, 25)))
    text = f"date,station,{hours}\n2025-03-03,A,{hours}"
    with pytest.raises(Question, match="from 1 to 24"):
        load(workspace, text)
    found = stored(load(workspace, text, hours_mark="end"))
    assert found["A", pd.Timestamp("2025-03-03 07:00"), "entries"] == 8


PIVOT = """
    Row labels,indent,Grand total,13/03/2025,14/03/2025,15/03/2025,16/03/2025,17/03/2025,18/03/2025
    Zone North,0,"1,132","1,110",22,,,,
    Suma,1,"1,132","1,110",22,,,,
    East door,2,"1,012","1,010",2,,,,
    07:00,3,"1,000","1,000",,,,,
    07:15,3,12,10,2,,,,
    West door,2,120,100,20,,,,
    07:00,3,120,100,20,,,,
    Zone South,0,11,5,6,,,,
    Quay,1,11,5,6,,,,
    East door,2,11,5,6,,,,
    08:30,3,11,5,6,,,,
    Grand total,0,"1,143","1,115",28,,,,
"""


def test_a_pivot_table_is_summed_once(workspace):
    found = {(s, f"{t:%d %H}"): n for (s, t, _), n in stored(load(workspace, PIVOT)).items()}
    assert found == {
        ("Suma", "13 07"): 1110, ("Suma", "14 07"): 22, ("Quay", "13 08"): 5, ("Quay", "14 08"): 6
    }  # fmt: skip


def test_a_pivot_table_without_levels_is_refused(workspace):
    with pytest.raises(InputError, match=r"row 3: this is a pivot table with subtotals"):
        load(workspace, PIVOT, kind="counts", columns={"level": "", "station": "Row labels"})


def test_a_pivot_table_whose_stations_are_unclear_is_asked_about(workspace):
    with pytest.raises(Question, match="Which are the stations"):
        load(workspace, PIVOT.replace("Zone ", ""))
    found = stored(load(workspace, PIVOT.replace("Zone ", ""), station_level=1))
    assert {station for station, _, _ in found} == {"Suma", "Quay"}


def test_a_total_that_is_not_called_one_is_left_out(workspace):
    assert stored(load(workspace, with_subtotals(LONG, "time", station="Metro"))) == expected()


def test_a_gate_that_is_the_sum_of_the_others_is_refused(workspace):
    with pytest.raises(InputError, match="sum of the other rows of that station"):
        load(workspace, pd.concat([by_gate(), LONG.assign(gate=9)]))


def test_rows_that_disagree_are_asked_about(workspace):
    text = "station,time,entries\nA,2025-03-03 07:00,5\nA,2025-03-03 07:00,7"
    with pytest.raises(Question, match="rows 2 and 3 give different numbers"):
        load(workspace, text)
    found = [stored(load(workspace, text, repeated_rows=how)) for how in ("add", "last")]
    assert [list(each.values()) for each in found] == [[12], [7]]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("A,2025-03-03 09:00,-4", "row 4: “-4” in entries is not a number of riders"),
        ("A,2025-03-03 09:00,many", "row 4: “many” in entries"),
        ("A,soon,4", "row 4: “soon” is not a date and time"),
    ],
)
def test_a_bad_cell_is_named(workspace, row, cause):
    text = f"station,time,entries\nA,2025-03-03 07:00,5\nA,2025-03-03 08:00,7\n{row}"
    with pytest.raises(InputError, match=f"file1.csv, {cause}"):
        load(workspace, text, kind="counts")


def test_two_columns_for_one_hour_are_refused(workspace):
    text = "station,date,6h,7h,8h,9h,6h,7h,8h,9h\nA,2025-03-03,1,2,3,4,5,6,7,8"
    with pytest.raises(InputError, match="two columns headed"):
        load(workspace, text, kind="counts")


def test_headings():
    starts = {"05 ~ 06": 300, "5 PM": 1020, "5-6 pm": 1020, "11-12 pm": 660, "06시 이전": 300,
              "h07": 420, "0715": 435, "1899-12-30 07:00:00": 420, "24시 이후": 1440}  # fmt: skip
    assert {text: periods.read(text)[0].minute for text in starts} == starts
    assert all(
        periods.read(text)[0].minute is None for text in ["total", "2025-03-03", "line 5", "150"]
    )


def test_bogotas_pivot_table_equals_its_hourly_sums(workspace):
    folder = real("counts/bogota")
    found = load(workspace, next(folder.glob("*Mar-2016*")))
    hourly = pd.read_csv(folder / "hourly.csv.gz").query("date < '2016-04'")
    counts = pd.read_parquet(found.parts("counts", "counts")[0])
    sums = counts.groupby(["station", counts.time.dt.hour]).number.sum()
    assert sums[sums > 0].to_dict() == hourly.groupby(["station", "hour"]).entries.sum().to_dict()
