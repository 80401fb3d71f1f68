"""ridelens: a dashboard of travel patterns for transit planners.

From Python, load files into a dataset, and ask an analysis for its finding and its tables:

    import ridelens

    city = ridelens.load_files(ridelens.Workspace.default(), "city", "auto", ["exports"])
    result = ridelens.Overview.of(city, day_types=["working"])
    print(result.finding, result["hours"])

`help(ridelens.Overview)` lists an analysis's settings, with their units, and its tables' columns.
"""

import importlib
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ridelens.checkout import CheckoutFinder

APP = Path(__file__).with_name("app.py")

# In a checkout app.py, analytics/, data/ and pages/ lie beside this package; installed, inside it.
if not APP.exists():
    APP = APP.parent.with_name("app.py")
    sys.meta_path.insert(0, CheckoutFinder(APP.parent))

if TYPE_CHECKING:
    from ridelens.analytics.areas.analysis import Areas as Areas
    from ridelens.analytics.change.analysis import Change as Change
    from ridelens.analytics.crowding.analysis import Crowding as Crowding
    from ridelens.analytics.forecast.analysis import Forecast as Forecast
    from ridelens.analytics.journeys.analysis import Journeys as Journeys
    from ridelens.analytics.line.analysis import Line as Line
    from ridelens.analytics.loads.analysis import Loads as Loads
    from ridelens.analytics.overview.analysis import Overview as Overview
    from ridelens.analytics.patterns.analysis import Patterns as Patterns
    from ridelens.analytics.profiles.analysis import Profiles as Profiles
    from ridelens.analytics.quality.analysis import Quality as Quality
    from ridelens.analytics.regularity.analysis import Regularity as Regularity
    from ridelens.analytics.scenario.analysis import Scenario as Scenario
    from ridelens.analytics.segments.analysis import Segments as Segments
    from ridelens.analytics.service.analysis import Service as Service
    from ridelens.analytics.station.analysis import Station as Station
    from ridelens.analytics.trends.analysis import Trends as Trends
    from ridelens.analytics.trips.analysis import Trips as Trips
    from ridelens.analytics.vehicles.analysis import Vehicles as Vehicles
    from ridelens.analytics.walking.analysis import Walking as Walking
    from ridelens.data.errors import CannotAnswer as CannotAnswer
    from ridelens.data.errors import InputError as InputError
    from ridelens.data.errors import Question as Question
    from ridelens.data.errors import RidelensError as RidelensError
    from ridelens.data.errors import StoreError as StoreError
    from ridelens.data.loading import load_files as load_files
    from ridelens.data.store.dataset import Dataset as Dataset
    from ridelens.data.store.workspace import Workspace as Workspace
    from ridelens.report.formats import write_report as write_report

_MODULE_OF = {
    "Areas": "analytics.areas.analysis",
    "Change": "analytics.change.analysis",
    "Crowding": "analytics.crowding.analysis",
    "Forecast": "analytics.forecast.analysis",
    "Journeys": "analytics.journeys.analysis",
    "Line": "analytics.line.analysis",
    "Loads": "analytics.loads.analysis",
    "Overview": "analytics.overview.analysis",
    "Patterns": "analytics.patterns.analysis",
    "Profiles": "analytics.profiles.analysis",
    "Quality": "analytics.quality.analysis",
    "Regularity": "analytics.regularity.analysis",
    "Scenario": "analytics.scenario.analysis",
    "Segments": "analytics.segments.analysis",
    "Service": "analytics.service.analysis",
    "Station": "analytics.station.analysis",
    "Trends": "analytics.trends.analysis",
    "Trips": "analytics.trips.analysis",
    "Vehicles": "analytics.vehicles.analysis",
    "Walking": "analytics.walking.analysis",
    "CannotAnswer": "data.errors",
    "InputError": "data.errors",
    "Question": "data.errors",
    "RidelensError": "data.errors",
    "StoreError": "data.errors",
    "load_files": "data.loading",
    "Dataset": "data.store.dataset",
    "Workspace": "data.store.workspace",
    "write_report": "report.formats",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    """Each name is imported when first used, so that the command line starts at once."""
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'ridelens' has no attribute {name!r}")
    return getattr(importlib.import_module(".".join([__name__, _MODULE_OF[name]])), name)


def __dir__() -> list[str]:
    return __all__
