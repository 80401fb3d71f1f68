"""A scenario's finding and assumptions. `totals` is the one row of that table."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ridelens.analytics.scenario.settings import Kind, ScenarioSettings
from ridelens.data import words


def _hours_and_cost(totals: pd.Series, per: str) -> str:
    change = totals.vehicle_hours_change
    if pd.isna(change):
        return ""
    cost = (
        "" if pd.isna(totals.cost_change) else f" ({words.figure(abs(totals.cost_change))} in cost)"
    )
    hours = f"{'saves' if change < 0 else 'adds'} {words.count(abs(change), 'vehicle-hour')}"
    return f"{hours}{cost} {per}"


def _wait(totals: pd.Series) -> str:
    before, after = totals.wait_minutes_before, totals.wait_minutes_after
    if pd.isna(before) or pd.isna(after) or words.figure(before) == words.figure(after):
        return ""
    verb = "lengthens" if after > before else "shortens"
    return f"{verb} the mean wait from {words.figure(before)} to {words.count(after, 'minute')}"


def of_needs(
    asked: ScenarioSettings,
    lacking: Sequence[tuple[str, Any]],
    totals: pd.Series,
    per: str,
    is_estimate: bool,
) -> str:
    """`lacking` has the line and the row of `needed` that is short for the most riders, if any is."""
    lead = f"No line needs more vehicles to stay under {asked.load_limit}% full"
    for line, row in lacking:
        needs = f"{'an estimated ' if is_estimate else ''}{words.count(row.needed, 'vehicle')}"
        lead = (
            f"To stay under {asked.load_limit}% full, {line} needs {needs} in the hour from "
            f"{words.clock(row.hour)}, and has {words.figure(row.runs)}"
        )
    effects = words.listing(
        filter(None, [_hours_and_cost(totals, per), asked.also_cut and _wait(totals)])
    )
    if not (effects and totals.riders_affected):
        return f"{lead}."
    doing = "fitting all service to demand" if asked.also_cut else "meeting every such need"
    return f"{lead}; {doing} {effects}."


def of_vehicles(more: int, line: str, hours: str, totals: pd.Series, per: str) -> str:
    where = f"on {line} in the hours {hours}" if hours else f"on {line} all day"
    if not more:
        return f"Choose more or fewer vehicles {where}."
    vehicles = words.count(abs(more), "more vehicle" if more > 0 else "fewer vehicle")
    lead = f"Running {vehicles} an hour {where}"
    effects = [_wait(totals), _hours_and_cost(totals, per)]
    if not totals.boardings_before and not totals.vehicle_hours_before > 0:
        return f"{lead} changes nothing, since it does not run then."
    if pd.notna(totals.load_factor_change):
        full = f"from {totals.load_factor_before:.0%} to {totals.load_factor_after:.0%} full"
        effects.insert(0, f"takes its fullest stretch {full}")
    if totals.boardings_change < 0:
        effects.append(
            f"leaves {words.count(-totals.boardings_change, 'boarding')} with no vehicle"
        )
    said = words.listing(filter(None, effects))
    return f"{lead} {said or 'changes no figure that is known'}."


def of_closure(station: str, doors: Sequence[str], totals: pd.Series, per: str) -> str:
    if not totals.riders_affected:
        return f"Nobody boards or alights at {station} {per}."
    lost = max(-totals.rides_change, 0)
    rest = totals.riders_affected - lost
    rides = words.count(totals.riders_affected, "ride")
    text = f"Closing {station} touches {rides} {per}: {words.figure(lost)} would be lost"
    return (
        f"{text}, and {words.figure(rest)} would use {words.listing(doors, 3, 'or')}."
        if rest > 1e-6
        else f"{text}."
    )


def assumptions(kind: Kind, asked: ScenarioSettings, growth: tuple[float, str]) -> list[str]:
    said = ["A scenario moves today's riders, and predicts no new ones."]
    if growth[1]:
        said.append(
            f"Every load is changed by {words.signed_percent(growth[0] - 1)}, as is the "
            f"network's forecast for {growth[1]}."
        )
    if kind == "closure":
        return [
            *said,
            f"{asked.next_door}% of the rides from or to the station use the nearest stop of "
            "their line, unless "
            "that is their other end. The rest are lost. Vehicles run as today, and riders can still change "
            "there inside the gates.",
        ]
    if kind == "needed":
        said.append(
            f"A line needs its busiest stretch's riders over {asked.load_limit}% of a "
            "vehicle's places, rounded up, "
            f"and at least {asked.least_vehicles} an hour. Both directions get the same."
        )
    return [
        *said,
        "Riders keep their line and their hour, and turn up without regard to the timetable. "
        "Short workings and "
        "branches keep their shares. Vehicle-hours have no layovers, and no vehicles are bought or sold.",
    ]
