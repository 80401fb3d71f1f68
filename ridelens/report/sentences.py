"""A result's sentences, as the page has them and as they may be sent."""

from collections.abc import Callable
from dataclasses import dataclass

from ridelens.analytics.engine.analysis import Analysis
from ridelens.analytics.engine.cache import cached
from ridelens.analytics.engine.redaction import MARK, Redacted, Withheld
from ridelens.analytics.engine.sending import LEAST_PEOPLE, Sentence
from ridelens.data import words
from ridelens.data.store.dataset import Dataset

RULE = (
    f"Every number and sentence is the dashboard's own. What rests on fewer than {LEAST_PEOPLE} "
    "cards (riders or walks, where there are no card ids) is withheld, and so is the next smallest "
    "cell where a total would give it away."
)


@dataclass(frozen=True)
class SentWords:
    finding: str | None
    """None if it is withheld."""
    scope: list[str]
    notes: list[str]
    settings: str
    withheld: list[str]
    """A sentence for each sentence that is not sent, with the reason."""
    is_all_withheld: bool


@cached
def sent_words(result: Analysis) -> SentWords:
    redacted, withheld = Redacted(result), []

    def sent(sentence: Sentence, what: str) -> str | None:
        try:
            return redacted.sentence(sentence)
        except Withheld as reason:
            withheld.append(f"{what} is withheld: {reason}.")
            return None

    def name(phrase: Sentence) -> str:
        return str(phrase) if redacted.may_name(phrase) else MARK

    finding, notes, picks = None, [], {}
    is_all_withheld = sent(Sentence(""), "All of it") is None
    if not is_all_withheld:
        finding, picks = sent(result.finding, "The finding"), result.picks
        notes = [text for note in result.notes if (text := sent(note, "A note"))]
    scope = list(map(name, result.scope.values()))
    settings = _settings_line(result, picks, name)
    return SentWords(
        finding, scope, notes, settings, list(dict.fromkeys(withheld)), is_all_withheld
    )


def settings_line(result: Analysis) -> str:
    """Its filters and settings, for a page."""
    return _settings_line(result, result.picks, str)


def _settings_line(
    result: Analysis, picks: dict[str, Sentence], say: Callable[[Sentence], str]
) -> str:
    scope = result.scope
    phrases = result.settings.in_words({name: say(pick) for name, pick in picks.items()})
    changed = "; ".join(phrase for name, phrase in phrases.items() if name not in scope)
    filters = ", ".join(map(say, scope.values())) or "none"
    rest = f"{changed}; the rest at" if changed else "all at"
    return f"Filters: {filters}. Settings: {rest} their defaults."


def source(dataset: Dataset) -> str:
    facts, summary = dataset.facts, dataset.summary
    totals = [facts.rides, *(n for each in facts.holdings for n in (each.entries, each.exits))]
    if any(0 < riders < LEAST_PEOPLE for riders in totals):
        is_all_few = max(totals) < LEAST_PEOPLE
        summary = f"fewer than {LEAST_PEOPLE} rides" if is_all_few else "its totals withheld"
    return f"Data: {dataset.name}, {summary}."


def about(dataset: Dataset) -> list[str]:
    """A file's data, period and rules."""
    files = words.listing((each.name for each in dataset.manifest.sources), 8)
    rules = "; ".join(dataset.rules.changed(merges=()).in_words().values())
    return [f"{source(dataset)} Files: {files}.", f"Rules: {rules or 'the defaults'}.", RULE]
