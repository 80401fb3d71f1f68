"""Writes docs/reference.md from the declarations: python -m ridelens.cli.reference"""

from collections.abc import Iterable, Iterator

from ridelens.analytics import catalog
from ridelens.analytics.model.filters import Filters
from ridelens.data.reading.kinds import kinds
from ridelens.data.rules import Rules
from ridelens.data.settings import Spec, as_text


def reference() -> str:
    return "\n".join(_lines()) + "\n"


def _lines() -> Iterator[str]:
    yield "# Reference\n\nMade from the declarations by `python -m ridelens.cli.reference`."
    yield "\n## Column roles\n\nRequired roles are bold. Coordinates can stand in for a station.\n"
    yield "| Kind | Roles |\n|---|---|"
    options: dict[str, Spec] = {}
    for name, kind in kinds().items():
        required = {first for first, *_ in kind.required}
        roles = (f"**{role}**" if role in required else role for role in kind.roles)
        yield f"| `{name}` | {', '.join(roles)} |"
        options |= kind.options.specs()
    yield from _settings("Answers about a file", options.values())
    yield from _settings("Rules of a dataset", Rules.specs().values())
    yield from _settings("Filters", Filters.specs().values())

    described = {spec.link for spec in Filters.specs().values()}
    for analysis in catalog.in_order():
        specs = analysis.settings_class.specs().values()
        yield from _settings(
            f"`{analysis.name}`: {analysis.title}", [s for s in specs if s.link not in described]
        )
        shared = [
            f"`{s.name}`"
            for s in specs
            if s.link in described and s.name not in Filters.model_fields
        ]
        if issubclass(analysis.settings_class, Filters):
            shared.insert(0, "the filters")
        if shared:
            yield f"\nIt also takes {', '.join(shared)}."
        described |= {spec.link for spec in specs}
        yield "\n| Table | Columns |\n|---|---|"
        yield from (f"| `{name}` | {text} |" for name, text in analysis.tables().items())


def _settings(title: str, specs: Iterable[Spec]) -> Iterator[str]:
    yield f"\n## {title}"
    for number, spec in enumerate(specs):
        if not number:
            yield "\n| Setting | Default | Values | Meaning |\n|---|---|---|---|"
        link = f" In links it is `{spec.link}`." if spec.link != spec.name else ""
        meaning = f"{spec.label}. {spec.help}{link}".replace("|", "\\|")
        yield f"| `{spec.name}` | {as_text(spec.default)} | {spec.values} | {meaning} |"


if __name__ == "__main__":
    print(reference(), end="")
