"""Controls that Station profiles and Forecasts share."""

from collections import Counter

import pandas as pd
import streamlit as st

from ridelens.analytics.model.clusters.stages import METHODS, ClusterSettings
from ridelens.analytics.model.counts.station_counts import find_station, has_counts
from ridelens.data.errors import InputError
from ridelens.data.store.dataset import Dataset
from ridelens.ui import state
from ridelens.ui.controls import bound, control, controls, widget_for

FAMILIES = {"fourier": "Fourier waves", "splines": "B-splines"}


def source(settings: ClusterSettings, dataset: Dataset) -> None:
    if dataset.facts.rides and has_counts(dataset):
        control(settings, "counted_from", index=None, placeholder="Automatic")
    elif not dataset.facts.rides:
        # The shared filters are drawn only for rides.
        with st.expander(
            "Period", bool(settings.from_date or settings.to_date), icon=":material/filter_alt:"
        ):
            controls(settings, "from_date", "to_date", "day_types")


def method(settings: ClusterSettings) -> None:
    control(settings, "cluster_method", format_func=METHODS.get)
    if settings.cluster_method == "funfem":
        control(settings, "funfem_model", format_func=str)
    control(settings, "basis_family", format_func=FAMILIES.get)
    controls(settings, "basis", "starts")


def forget_absent_station(settings: ClusterSettings, places: pd.DataFrame) -> None:
    """A station chosen on another page, or under other filters, may not be among these."""
    if settings.station is not None:
        try:
            find_station(places, settings.station)
        except InputError as error:
            state.drop("station", str(error))


def pick_station(settings: ClusterSettings, places: pd.DataFrame, placeholder: str) -> None:
    names = places["name"].sort_values()
    uses = Counter(names)
    labels = {key: name if uses[name] == 1 else f"{name} ({key})" for key, name in names.items()}
    at = None if settings.station is None else places.index[find_station(places, settings.station)]
    widget = widget_for(settings.specs()["station"], list(labels))
    bound(
        lambda **bind: widget(index=None, placeholder=placeholder, format_func=labels.get, **bind),
        "station",
        at,
        lambda picked: state.put("station", picked),
    )
