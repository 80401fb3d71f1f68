from ridelens.analytics.trends.analysis import Trends
from ridelens.figures import trends as figures
from ridelens.ui import blocks, frame, trend_views
from ridelens.ui.trend_views import shown

with frame.page("Trends") as page:
    with page.working("Adding the days up"):
        trend_views.forget_absent(page.run(Trends))
        result = page.run(Trends)

    @page.controls
    def _() -> None:
        trend_views.controls(result)
        trend_views.monthly_report(result)

    blocks.finding(result)
    trend_views.first_screen(result)
    page.fold()
    shown(result, figures.ranking)
    trend_views.every_row(result)
    shown(result, figures.change_map, figures.day_types)
    shown(result, figures.years, figures.recovery)
    if result.has_dates:
        trend_views.days_that_stand_out(result)
    shown(result, figures.revenue, figures.revenue_by_fare_type, figures.revenue_by_line)
    blocks.note(*result.revenue_notes)
    page.fold()
    shown(result, figures.trend, figures.season)
    shown(result, figures.riders, figures.retention)
    blocks.note(*result.rider_notes)
    shown(result, figures.per_resident)
    blocks.note(*result.source_notes)
