"""What an analysis must declare, and what the package offers to Python."""

import inspect

import pandas as pd
import pytest

import ridelens
from ridelens.analytics import catalog
from ridelens.analytics.engine.analysis import Analysis, table
from ridelens.analytics.engine.redaction import Redacted
from ridelens.analytics.overview.analysis import Overview
from ridelens.data.settings import Settings, setting
from ridelens.figures import exhibit
from tests.store.test_pins import RELEASED


def test_a_table_that_does_not_say_what_may_be_sent_cannot_be_defined():
    with pytest.raises(TypeError, match="declares what may be sent"):

        @table
        def flows(self):
            return pd.DataFrame()


def test_a_figure_that_is_sent_can_read_nothing_that_is_not_declared(demo):
    with pytest.raises(AttributeError, match="does not declare what may be sent of _times"):
        _ = Redacted(Overview.of(demo))._times


@pytest.mark.parametrize("field", [{"country": ""}, {"nation": "country"}])
def test_a_setting_cannot_take_a_rules_name(field):
    ((name, link),) = field.items()
    body = {"__annotations__": {name: str}, name: setting("", "Country", "", link=link)}
    with pytest.raises(TypeError, match=f"{name} of Wrong has a rule's name"):
        type("Wrong", (Analysis,), {"settings_class": type("Own", (Settings,), body)})


def test_figures_have_distinct_names_under_their_analysis():
    names = []
    for analysis in catalog.names():
        figures = exhibit.exhibits(analysis)
        assert all(name.startswith(f"{analysis}.") for name in figures)
        names += figures
    assert set(names) >= set(RELEASED["titles"])


def test_a_module_of_figures_that_cannot_be_imported_says_so(tmp_path, monkeypatch):
    (tmp_path / "broken.py").write_text("import not_installed")
    monkeypatch.setattr(ridelens.figures, "__path__", [*ridelens.figures.__path__, str(tmp_path)])
    assert exhibit.exhibits("quality") == {}
    with pytest.raises(ModuleNotFoundError, match="not_installed"):
        exhibit.exhibits("broken")


def test_the_package_offers_every_analysis_with_its_settings_units_and_columns():
    offered = [getattr(ridelens, name) for name in ridelens.__all__]
    assert all(inspect.getdoc(each) for each in offered)
    assert set(catalog.in_order()) <= set(offered)
    assert "radius_m=1000 (0 to 5000 m): Size of an area." in ridelens.Areas.__doc__
    assert "flows: origin, destination, trips" in ridelens.Areas.__doc__
