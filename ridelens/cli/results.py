"""`ridelens run`."""

import sys
from pathlib import Path

from ridelens.analytics import catalog
from ridelens.cli.terminal import printable, say
from ridelens.data import loading, spreadsheets
from ridelens.data.errors import InputError
from ridelens.data.rules import Rules
from ridelens.data.store.workspace import Workspace


def run_analysis(
    name: str, analysis_name: str, values: dict[str, str], table: str | None, out: Path | None
) -> None:
    """A rule among the values holds for this run only."""
    analysis, workspace = catalog.find(analysis_name), Workspace.default()
    stored = workspace.open(name)
    rules = stored.rules.with_text({k: values.pop(k) for k in Rules.model_fields if k in values})
    settings = analysis.settings_class().with_text(values)
    with loading.trying_rules(workspace, stored, rules) as dataset:
        result = analysis.of(dataset, settings)
        if table:
            result[table].to_csv(sys.stdout, index=False, lineterminator="\n")
            return
        print(printable("\n".join([result.finding, *result.notes])))
        if not out:
            say(f"Tables, for --table: {', '.join(result.tables())}")
            return
        try:
            out.mkdir(parents=True, exist_ok=True)
            for each in result.tables():
                (out / f"{each}.csv").write_bytes(spreadsheets.to_csv(result[each]))
        except OSError as error:
            raise InputError(f"{out} cannot be written: {error.strerror}.") from error
        say(f"Wrote {len(result.tables())} tables to {out}.")
