import streamlit as st

from ridelens.analytics.profiles.analysis import Profiles
from ridelens.ui import blocks, count_views, frame, profile_views
from ridelens.ui.controls import control, main_control

with frame.page("Station profiles") as page:
    result = page.run(Profiles)

    @page.controls
    def _() -> None:
        main_control(result)
        control(result.settings, "scale")
        with st.expander("Method", icon=":material/tune:"):
            count_views.method(result.settings)

    with page.working("Comparing stations"):
        count_views.forget_absent_station(result.settings, result.found.days.stations)
        result = page.run(Profiles)
        blocks.finding(result)

    for warning in result.found.notes:
        blocks.notice(warning, "warning")
    profile_views.overview(result)
    page.fold()
    profile_views.by_cluster(result)
    page.fold()
    profile_views.look_up(result)
    profile_views.separation(result)
    page.fold()
    numbers = st.container()
    profile_views.variation(result)
    blocks.note(*result.notes)

    # The slowest part comes last, when everything else is on screen.
    with numbers:
        profile_views.how_many(result)
