"""A table of the places in each line's vehicles."""

from pathlib import Path

from ridelens.data import sql, words
from ridelens.data.errors import InputError
from ridelens.data.reading import roles, values
from ridelens.data.reading.declarations import Kind, Plan, Proposal, Reading
from ridelens.data.reading.lists import refuse_misshapen
from ridelens.data.reading.survey import survey
from ridelens.data.reading.table import Table
from ridelens.data.vehicles.typed import MOST_PLACES

CAPACITY = """capacity, vehicle capacity, total capacity, places, places per vehicle, capacidad, plazas,
    capacité, capacidade, lotação, kapazität, plätze, capacità, posti, capaciteit, 定員, 定员, 정원"""
ROLES = {"line": roles.LINE, "capacity": roles.Role("Places in a vehicle", holds=roles.NUMBER)}
NOT_OF_VEHICLES = {"station", "lat", "time", "date", "riders", "trip", "card", "load"}


def _capacity_columns(table: Table) -> list[str]:
    return list(
        dict.fromkeys(filter(None, (table.find(name.strip()) for name in CAPACITY.split(","))))
    )


def _is_of_vehicles(table: Table) -> bool:
    """A list of stations may have a capacity too, and so may counts on vehicles."""
    if not (own := _capacity_columns(table)):
        return False
    said = {
        word for name, column in survey(table).items() if name not in own for word in column.words
    }
    return "line" in said and not said & NOT_OF_VEHICLES


def _refine(table: Table, proposal: Proposal) -> None:
    proposal.choose("capacity", [survey(table)[name] for name in _capacity_columns(table)])


def read_vehicles(plan: Plan, folder: Path) -> Reading:
    """Write vehicles.parquet: line, capacity."""
    table, columns = plan.table, plan.columns
    with sql.connect(folder.parent) as con:
        refuse_misshapen(con, plan)
        con.execute(f"""
            CREATE TABLE listed AS
            SELECT row, {values.identifier(table, columns["line"])} AS line,
                   {table.cell(columns["capacity"])} AS written,
                   {values.whole_number(table, columns["capacity"])} AS capacity
            FROM {table.source}
            WHERE line NOT NULL AND written NOT NULL AND NOT {values.is_caption(table)}""")
        unread = f"coalesce(capacity, 0) NOT BETWEEN 1 AND {MOST_PLACES}"
        if bad := sql.row(con, f"SELECT row, written FROM listed WHERE {unread} ORDER BY row"):
            raise InputError(
                f"{table.name}, row {bad[0]:,}: “{bad[1]}” is not a number of places from 1 to "
                f"{MOST_PLACES:,}."
            )
        if twice := sql.row(
            con, "SELECT line FROM listed GROUP BY 1 HAVING count(DISTINCT capacity) > 1 ORDER BY 1"
        ):
            raise InputError(
                f"{table.name} gives line {twice[0]} several numbers of places. Give each line one, "
                "such as the mean of its vehicles."
            )
        query = "SELECT DISTINCT line, capacity FROM listed ORDER BY line"
        if not (lines := sql.write_parquet(con, query, folder / "vehicles.parquet")):
            raise InputError(f"{table.name}: no row has both a line and a number of places.")
    return Reading(
        table.rows, account=f"The places in a vehicle, for {words.count(lines, 'line')}."
    )


KINDS = [
    Kind(
        "vehicles",
        "Vehicles: their places, by line",
        ROLES,
        (("line",), ("capacity",)),
        read_vehicles,
        writes=("vehicles",),
        recognises=_is_of_vehicles,
        refine=_refine,
    )
]
