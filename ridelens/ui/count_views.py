"""Controls that Station profiles and Forecasts share."""

from collections import Counter
from dataclasses import replace
from functools import partial

import pandas as pd

from ridelens.analytics.model.clusters.stages import METHODS, ClusterSettings
from ridelens.analytics.model.counts.station_counts import find_station
from ridelens.analytics.station.analysis import StationSettings
from ridelens.data.errors import InputError
from ridelens.ui import state
from ridelens.ui.controls import choice, control, controls, widget_for

FAMILIES = {"fourier": "Fourier waves", "splines": "B-splines"}


def method(settings: ClusterSettings) -> None:
    control(settings, "cluster_method", format_func=METHODS.get)
    if settings.cluster_method == "funfem":
        control(settings, "funfem_model", format_func=str)
    control(settings, "basis_family", format_func=FAMILIES.get)
    controls(settings, "basis", "starts")


def forget_absent_station(
    settings: ClusterSettings | StationSettings, places: pd.DataFrame
) -> None:
    """A station chosen on another page, or under other filters, may not be among these."""
    if settings.station is not None:
        try:
            find_station(places, settings.station)
        except InputError as error:
            state.drop("station", str(error))


def pick_station(
    settings: ClusterSettings, places: pd.DataFrame, placeholder: str, noun: str = "station"
) -> None:
    names = places["name"].sort_values()
    uses = Counter(names)
    labels = {key: name if uses[name] == 1 else f"{name} ({key})" for key, name in names.items()}
    at = None if settings.station is None else places.index[find_station(places, settings.station)]
    widget = widget_for(replace(settings.specs()["station"], label=noun.capitalize()), list(labels))
    picker = partial(widget, index=None, placeholder=placeholder, format_func=labels.get)
    choice(picker, "station", at, partial(state.put, "station"))
