import duckdb
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ridelens.data import sql
from ridelens.data.writing import write_many, write_parts

LINES = ["Red", "it's", "罗湖", "never used"]


@settings(max_examples=30)
@given(
    st.lists(st.tuples(st.integers(0, 2), st.sampled_from([*LINES[:3], None])), max_size=20),
    st.integers(1, 3),
    st.booleans(),
)
def test_each_row_lands_in_its_file_as_text(tmp_path_factory, rows, files, at_once):
    paths = [tmp_path_factory.mktemp("out") / f"{number}.parquet" for number in range(files)]
    with sql.connect() as con:
        con.register("given", pd.DataFrame(rows, columns=["part", "line"]))
        query = f"SELECT part::INTEGER % {files} AS part, line::TEXT AS line FROM given"
        if at_once:
            write_parts(con, query, paths, coded={"line": LINES})
        else:
            write_many(con, query, *paths, to="part", without=["part"], coded={"line": LINES})
        for number, path in enumerate(paths):
            stored = con.sql(f"FROM {sql.parquet(path)}")
            assert stored.types == ["VARCHAR"]
            assert stored.fetchall() == [(line,) for part, line in rows if part % files == number]


def test_a_value_that_has_no_code_fails_and_is_not_lost(tmp_path):
    with sql.connect() as con, pytest.raises(duckdb.ConversionException):
        write_many(con, "SELECT 'Blue' AS line", tmp_path / "out.parquet", coded={"line": LINES})
