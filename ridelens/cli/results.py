"""`ridelens run`."""

import sys
from pathlib import Path

from ridelens.analytics import catalog
from ridelens.cli.terminal import printable, say, show_progress
from ridelens.data import loading, official, spreadsheets
from ridelens.data.errors import CannotAnswer, InputError
from ridelens.data.progress import listening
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
    with loading.trying_rules(workspace, stored, rules) as dataset, listening(show_progress):
        official.check(dataset, stored)
        result = analysis.of(dataset, settings)
        if table:
            result[table].to_csv(sys.stdout, index=False, lineterminator="\n")
            return
        if not out:
            print(printable("\n".join([result.finding, *result.notes])))
            say(f"Tables, for --table: {', '.join(result.tables())}")
            return
        written = []
        for each in result.tables():
            try:
                content = spreadsheets.to_csv(result[each])
                out.mkdir(parents=True, exist_ok=True)
                (out / f"{each}.csv").write_bytes(content)
                written.append(each)
            except CannotAnswer as error:
                say(f"No table {each}. {error}")
            except OSError as error:
                raise InputError(f"{out} cannot be written: {error.strerror}.") from error
        if not written:
            raise CannotAnswer("No table could be made.")
        say(f"Wrote to {out}: {', '.join(written)}.")
