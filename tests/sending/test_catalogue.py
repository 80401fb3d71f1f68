"""Every analysis, table and figure, under random filters: what is sent is the page's own or is
marked, and nothing of it rests on 1 to 4 cards."""

import datetime as dt
import re
from contextlib import suppress

import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ridelens.analytics import catalog
from ridelens.analytics.engine import masks
from ridelens.analytics.engine.redaction import MARK, Redacted, Withheld
from ridelens.analytics.engine.sending import Cells, Follows, Never
from ridelens.data.days import DAY_TYPES
from ridelens.data.demo.generate import make_demo
from ridelens.data.errors import CannotAnswer, InputError
from ridelens.figures.exhibit import exhibits
from ridelens.report import sentences, slides
from tests.sending import behind, comparing

EXAMPLES = settings().max_examples // 12


@pytest.fixture(scope="module")
def village(shelf):
    """The demo city with some 150 cards, so that many cells lie near the limit."""
    return make_demo(shelf, "village", rides=12_000, seed=5)[0]


def check(result):
    """Returns how many tables were sent in whole or in part."""
    words = sentences.sent_words(result)
    try:
        rows, counts = behind.BEHIND[result.name](result)
    except CannotAnswer:
        rows, counts = None, {}
    if words.is_all_withheld:
        assert rows is None or rows.card.nunique() < 10
        assert (words.finding, words.notes) == (None, [])
    else:
        assert rows is None or not 0 < rows.card.nunique() < 5
        assert words.finding == result.finding or "The finding is withheld" in words.withheld[0]
        assert set(words.notes) <= set(result.notes)
        assert len(words.notes) == len(result.notes) or "A note is withheld" in words.withheld[-1]
    sent = 0
    for name in dict.fromkeys([*result.tables(), *(key.partition(".")[0] for key in counts)]):
        if name.startswith("chosen_") and not result.chosen:
            continue
        with suppress(CannotAnswer):
            table = Redacted(result).table(name)
            assert not words.is_all_withheld and "card" not in table
            comparing.sent_rows(getattr(result, name), table)
            for key, cards in counts.items():
                if key.partition(".")[0] == name:
                    check_cards(result, key, table, cards)
            sent += 1
    for exhibit in exhibits(result.name).values():
        check_figure(exhibit, result)
    return sent


def check_cards(result, key, sent, cards):
    """No row with 1 to 4 cards is sent, and no other row is taken for one."""
    name, _, column = key.partition(".")
    page = getattr(result, name)

    def keys(rows):
        return pd.MultiIndex.from_frame(comparing.as_text(rows[list(cards.index.names)]))

    few = keys(cards[cards.between(1, 4)].rename("n").reset_index())
    numbers = page.drop(columns=cards.index.names, errors="ignore").select_dtypes("number")
    amounts = [column] if column else list(numbers)
    is_marked = (sent[amounts] == MARK).any(axis=1)
    assert not keys(sent[~is_marked]).isin(few).any(), (column, sent[~is_marked])
    if key not in behind.AT_MOST and result.name not in behind.STRICTER:
        mask = masks.mask(result, *masks.rule_of(result, key))
        assert mask.few.tolist() == keys(page).isin(few).tolist(), key


def marks(picture):
    return getattr(picture, "data", picture)


def check_figure(exhibit, result):
    try:
        page, caption = exhibit.draw(result), exhibit.caption(result)
    except CannotAnswer:
        with suppress(CannotAnswer):
            assert slides.slide(exhibit, result).figure is None
        return
    redacted = Redacted(result)
    try:
        redacted.check()
        assert exhibit.caption(redacted) == caption
        sent = exhibit.draw(redacted)
    except Withheld:
        slide = slides.slide(exhibit, result)
        assert slide.figure is None and "is withheld" in slide.withheld[0]
        return
    comparing.sent_picture(page, sent)
    with suppress(CannotAnswer):
        slide = slides.slide(exhibit, result)
        assert slide.withheld or not redacted.withheld or marks(sent) == marks(page)
        assert not re.search(r'[" (>]nan\b', slide.figure.to_json()), exhibit.name


@st.composite
def filters(draw, dataset):
    facts, chosen = dataset.facts, {}
    first = (facts.first_ride_day or facts.first_day) + dt.timedelta(draw(st.integers(0, 30)))
    choices = {
        "hours": st.lists(st.integers(0, 23), min_size=1, max_size=12),
        "day_types": st.lists(st.sampled_from(DAY_TYPES[:7]), min_size=1, max_size=5),
        "from_date": st.just(first),
        "to_date": st.integers(0, 40).map(lambda days: first + dt.timedelta(days)),
    }
    for name in ("rider_types", "lines"):
        if getattr(facts, name):
            choices[name] = st.lists(st.sampled_from(getattr(facts, name)), min_size=1, max_size=2)
    used = dataset.query("SELECT station FROM stations WHERE used ORDER BY 1").station.tolist()
    choices["stations"] = st.lists(st.sampled_from(used), min_size=1, max_size=20)
    for name in draw(st.sets(st.sampled_from(list(choices)), min_size=1, max_size=3)):
        chosen[name] = draw(choices[name])
    return chosen


def own_settings(name, dataset, pick):
    """What narrows this analysis beyond the filters. `pick` is a number that chooses among them."""
    stations = dataset.query("SELECT station FROM stations WHERE boardings > 0 ORDER BY 1").station
    station, facts = stations[pick % len(stations)], dataset.facts
    quick, of_rides = {"starts": 5, "clusters": 3}, {"counted_from": "rides"} if facts.rides else {}
    choices = {
        "overview": [{}, {"segment": 1 + pick % 2}],
        "areas": [
            {},
            {"area": station, "map_zoom": -(pick % 2)},
            {"area": station, "heading": "leaving", "radius_m": 2000},
            {"map_zoom": -1},
        ],
        "loads": [{}, *({"load_line": line} for line in facts.lines)],
        "crowding": [{}, {"load_limit": 30, "empty_below": 30}],
        "scenario": [
            {},
            {"more_vehicles": -1, "changed_hours": [pick % 24]},
            {"closed_station": station},
        ],
        "patterns": [
            {"resamples": 5, "threshold": 0.2, "pattern": 1 + pick % 20} | more
            for more in ({}, *({"patterns_of": kind} for kind in facts.rider_types))
        ],
        "segments": [{"clusters": 4 + pick % 8, "shown_segment": 1 + pick % 9}],
        "profiles": [quick, quick | {"station": station, "scale": "shape"}],
        "change": [{}, {"done_to_stations": [station]}],
        "trends": [of_rides | {"ranked_by": key} for key in ("line", "station", "district")],
        "station": [of_rides | {"station": station}],
        "line": [of_rides],
        "forecast": [
            quick | {"backtest_weeks": 1} | more
            for more in ({}, {"station": station}, {"cluster_shown": 1 + pick % 3})
        ],
    }.get(name, [{}])
    return choices[pick % len(choices)]


def attempt(name, dataset, chosen, pick):
    analysis = catalog.find(name)
    values = chosen | own_settings(name, dataset, pick)
    try:
        result = analysis.of(dataset, **values)
        _ = result.finding, result.notes, result.picks
    except (CannotAnswer, InputError):
        return 0
    return check(result)


OF_RIDERS = sorted(set(catalog.names()) - {"quality", "walking", "service"})


@pytest.mark.parametrize("name", catalog.names())
def test_every_table_is_counted_here_or_is_known_to_need_no_count(village, name):
    result = catalog.find(name).of(village, **own_settings(name, village, 0))
    counted = {key.partition(".")[0] for key in behind.BEHIND[name](result)[1]}
    declared = result.declared()
    never = {name for name, member in declared.items() if isinstance(member.rules[0], Never)}
    by_row = {
        name for name, member in declared.items() if isinstance(member.rules[-1], Cells | Follows)
    }
    known = counted | never | behind.RESTS_ON_THE_WHOLE.get(name, set())
    assert {*result.tables(), *by_row} - known == set()
    assert check(result) >= len(counted) // 2


@pytest.mark.parametrize("name", OF_RIDERS)
def test_in_the_village_under_any_filter(village, name):
    @settings(max_examples=EXAMPLES)
    @given(filters(village), st.integers(0, 500))
    @example({"hours": [23]}, 0)
    @example(
        {"day_types": ["Sunday"], "to_date": village.facts.first_ride_day + dt.timedelta(6)}, 0
    )
    @example({"hours": [7], "lines": ["Red"]}, 1)
    @example({"rider_types": ["Seniors"], "day_types": ["Monday"]}, 2)
    def holds(chosen, pick):
        attempt(name, village, chosen, pick)

    holds()


@pytest.mark.parametrize(
    "name", sorted(set(OF_RIDERS) - {"loads", "line", "crowding", "vehicles", "scenario"})
)
def test_on_mibici_by_default_and_at_night(mibici, name):
    assert attempt(name, mibici, {}, 0) > 1

    @settings(max_examples=max(EXAMPLES // 3, 1))
    @given(filters(mibici), st.integers(0, 500))
    @example({"hours": [2]}, 0)
    def holds(chosen, pick):
        attempt(name, mibici, chosen, pick)

    holds()


@settings(max_examples=EXAMPLES)
@given(st.integers(0, 8), st.sampled_from([10, 60, 300]), st.sampled_from([3, 10, 60]))
def test_in_the_hall_on_any_route(village, route, window_seconds, stay_seconds):
    whole = catalog.find("walking").of(
        village, window_seconds=window_seconds, stay_seconds=stay_seconds
    )
    assert check(whole.with_settings(walk_route=whole.routes.route.get(route))) >= 3
    for topic in ("crowding", "gates", "queues", "change", "stations"):
        result = whole.with_settings(walk_topic=topic)
        sent = sentences.sent_words(result)
        assert sent.finding == result.finding or "The finding is withheld" in sent.withheld[0]
