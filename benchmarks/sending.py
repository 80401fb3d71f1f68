"""What it costs to find out what a file must withhold, once the page's own result is there."""

from contextlib import suppress
from functools import partial

from benchmarks.bench import Bench, seconds
from ridelens.analytics import catalog
from ridelens.analytics.engine.analysis import Analysis
from ridelens.analytics.engine.sending import Never
from ridelens.data.errors import CannotAnswer
from ridelens.report import tables


def read_tables(result: Analysis) -> None:
    """Those that may be sent."""
    for name in result.tables():
        if not isinstance(result.declared()[name].rules[0], Never):
            with suppress(CannotAnswer):
                result[name]


def run(bench: Bench) -> None:
    for label, dataset in (("Demo city", bench.demo), ("Bus grid", bench.large_city)):
        bench.forget(dataset)
        for analysis in catalog.in_order():
            if analysis.can_answer(dataset) and analysis.name != "quality":
                result = analysis.of(dataset)
                own = seconds(partial(read_tables, result))
                hiding = seconds(partial(tables.gather, [result]))
                bench.report(
                    f"{label}, {analysis.name}: its tables, then what they withhold",
                    f"{own:.1f} s, then {hiding:.1f} s: {hiding / own:.1f} ×",
                )
