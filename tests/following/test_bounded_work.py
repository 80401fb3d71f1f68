"""Work that nobody wants is dropped, and work that several want is done once."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from ridelens.analytics.engine import sharing
from ridelens.data import interest, sql, workers
from ridelens.data.interest import Interest, NeedsPass, Superseded
from ridelens.ui import frames
from ridelens.ui.screen import Screen

ENDLESS = "SELECT sum(hash(n)) FROM range(10_000_000_000_000) t(n)"
PATIENCE = 60


@pytest.fixture
def ask():
    """Starts work on a thread of its own, as a browser's run does."""
    wishes = []
    with ThreadPoolExecutor(12) as browsers:

        def start(work, wish=None):
            def run():
                with interest.serving(wish):
                    return work()

            wishes.append(wish := wish or Interest())
            return wish, browsers.submit(run)

        yield start
        for wish in wishes:
            wish.withdraw()


class Held:
    """Work that goes on until it is let go, or is no longer wanted."""

    def __init__(self, is_pass=False):
        self.began, self.let_go, self.runs = threading.Event(), threading.Event(), 0
        self.is_pass = is_pass

    def __call__(self):
        self.runs += 1
        if self.is_pass:
            interest.current().begin_pass()
        self.work = interest.current()
        self.began.set()
        while not self.let_go.wait(0.005):
            interest.check()
        return "done"

    def wait_for_clients(self, count):
        assert self.began.wait(PATIENCE)
        while len(self.work.clients) < count:
            self.let_go.wait(0.005)


@pytest.mark.parametrize("connect", [sql.connect, lambda: sql.reader({})])
def test_a_query_is_interrupted(ask, connect):
    began = threading.Event()

    def query():
        with connect() as con:
            began.set()
            return con.sql(ENDLESS).fetchall()

    wish, outcome = ask(query)
    assert began.wait(PATIENCE)
    wish.withdraw()
    assert isinstance(outcome.exception(PATIENCE), Superseded)


def test_the_pool_is_bounded_and_drops_what_is_superseded_before_it_starts(ask, monkeypatch):
    monkeypatch.setattr(workers, "ROOMY_BYTES", 10**12)
    busy, queued = [Held() for _ in range(workers.MOST_THREADS)], Held()
    for work in busy:
        ask(lambda work=work: workers.run(work))
        assert work.began.wait(PATIENCE)
    wish, outcome = ask(lambda: workers.each(lambda _: queued(), range(9), lambda done: None))
    assert not queued.began.wait(0.2)
    wish.withdraw()
    for work in busy:
        work.let_go.set()
    assert isinstance(outcome.exception(PATIENCE), Superseded)
    assert queued.runs == 0


def test_a_server_that_is_short_of_memory_takes_one_pass_at_a_time(ask, monkeypatch):
    monkeypatch.setattr(workers, "ROOMY_BYTES", 0)
    first, second = Held(), Held()
    ask(lambda: workers.run(first))
    assert first.began.wait(PATIENCE)
    ask(lambda: workers.run(second))
    assert not second.began.wait(0.2)
    first.let_go.set()
    assert second.began.wait(PATIENCE)


def test_a_pass_that_waits_for_its_turn_is_not_overtaken(ask, monkeypatch):
    monkeypatch.setattr(workers, "ROOMY_BYTES", 0)
    first, second, third = Held(), Held(), Held()
    ask(lambda: workers.run(first))
    assert first.began.wait(PATIENCE)
    for work in (second, third):
        ask(lambda work=work: workers.run(work))
        assert not work.began.wait(0.3)
    first.let_go.set()
    assert not third.began.wait(0.3)
    assert second.began.wait(PATIENCE)
    second.let_go.set()
    assert third.began.wait(PATIENCE)


def test_shared_work_outlives_the_browser_that_began_it(ask):
    work = Held()
    first, _ = ask(lambda: sharing.once("outlives", work))
    work.wait_for_clients(1)
    _, second = ask(lambda: sharing.once("outlives", work))
    work.wait_for_clients(2)
    first.withdraw()
    assert work.work.is_wanted
    work.let_go.set()
    assert (second.result(PATIENCE), work.runs) == ("done", 1)


def test_shared_work_ends_when_the_last_browser_leaves(ask):
    work = Held()
    asked = [ask(lambda: sharing.once("ends", work)) for _ in range(3)]
    work.wait_for_clients(3)
    for wish, _ in asked:
        wish.withdraw()
    assert all(isinstance(outcome.exception(PATIENCE), Superseded) for _, outcome in asked)
    assert sharing.once("ends", lambda: "anew") == "anew"


def test_a_frame_that_has_answered_keeps_no_work_going(ask):
    class Result:
        def estimate(self):
            return None

    work = Held(is_pass=True)
    run, outcome = ask(lambda: sharing.once("joined", work))
    work.wait_for_clients(1)
    screen = Screen(result_of=Result, slots={"finding": lambda _: sharing.once("joined", work)})
    assert frames._answer(screen, {"slots": "finding"}, Interest(), is_ahead=True).body == b"{}"
    assert len(work.work.clients) == 2
    run.withdraw()
    try:
        assert isinstance(outcome.exception(PATIENCE), Superseded)
    finally:
        work.let_go.set()


def test_an_answer_at_once_waits_for_no_pass(ask):
    work = Held(is_pass=True)
    ask(lambda: sharing.once("pass", work))
    work.wait_for_clients(1)
    for key in ("pass", "another"):
        _, outcome = ask(lambda key=key: sharing.once(key, work), Interest(at_once=True))
        assert isinstance(outcome.exception(PATIENCE), NeedsPass)
