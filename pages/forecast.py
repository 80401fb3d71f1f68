import streamlit as st

from ridelens.analytics.forecast.analysis import Forecast
from ridelens.analytics.model.counts.station_counts import NETWORK
from ridelens.figures import forecast as figures
from ridelens.ui import blocks, count_views, exhibits, forecast_views, frame
from ridelens.ui.controls import control

with frame.page("Forecasts") as page:
    result = page.run(Forecast)
    with page.sidebar:
        station, cluster, rest = st.container(), st.container(), st.container()

    def method() -> None:
        when = st.container()
        with st.expander("Method", icon=":material/tune:"):
            forecast_views.method(result)
        with when:
            forecast_views.horizon(result)

    def subject() -> None:
        if result.noun != "network":
            count_views.pick_station(result.settings, result.places, NETWORK, result.noun)
        if len(counts.directions) > 1:
            control(result.settings, "direction_shown")

    def clusters() -> None:
        with page.working("Clustering stations"), cluster:
            forecast_views.pick_cluster(result)

    with page.working("Forecasting"):
        page.controls(method, rest)
        counts = result.made.counts
        count_views.forget_absent_station(result.settings, result.places)
        result = page.run(Forecast)
    page.controls(subject, station)
    with st.container(), blocks.progress() as progress:
        result.play(progress)

    blocks.finding(result)
    forecast_views.first_screen(result)
    blocks.note_on(result, "notes", lambda shown: shown.notes)
    forecast_views.own_files(result)
    page.at_end(clusters)
    page.fold()
    if result.has_hours:
        exhibits.show(
            figures.hourly if figures.months.applies_to(result) else figures.daily, result
        )
    forecast_views.record(result)
    if result.rounds:
        forecast_views.unusual(result)
    page.fold()
    with page.working("Clustering stations"):
        forecast_views.comparison(result)
