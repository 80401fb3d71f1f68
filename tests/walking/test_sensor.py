"""A sensor that the server follows: what is stored, logged and posted, and what a restart keeps."""

import json
import os
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest

from benchmarks.serving import free_port
from ridelens.analytics.walking.analysis import Walking
from ridelens.analytics.walking.live import log, watching, webhook
from ridelens.analytics.walking.live.watch import Watch
from ridelens.data.demo import concourse
from ridelens.data.errors import InputError
from ridelens.data.tracks import kept
from ridelens.data.tracks.sensor import SensorSetup
from tests.support import cli, load, records, write
from tests.walking.making import DOORS, STRAIGHT, along, as_file

STAY = [(0, 0), (10, 0, 15), (20, 0)]


class Hall:
    """A dataset with zones alone, the file of its sensor, and a watch on that."""

    def __init__(self, workspace, **setup):
        zones = write(workspace, concourse.geojson(DOORS), "zones.geojson")
        self.file = zones.with_name("sensor.csv")
        self.dataset = SensorSetup.change(load(workspace, zones), path=str(self.file), **setup)
        self.restart()

    def restart(self):
        self.watch = Watch(self.dataset, SensorSetup.of(self.dataset), time.time())

    def write(self, *walks):
        rows = as_file(pd.concat(walks).sort_values("t", kind="stable"))
        rows.to_csv(self.file, mode="a", header=not self.file.exists(), index=False)

    def see(self, *walks, later=6):
        """The view once the rows have been read, and the hall has been empty for some seconds."""
        if walks:
            self.write(*walks)
        self.watch.tick(time.time())
        return self.watch.tick(time.time() + later)

    def until(self, holds, later=0):
        for _ in range(400):
            if holds(view := self.watch.tick(time.time() + later)):
                return view
            time.sleep(0.02)
        raise AssertionError(view.alerts)


def walks(way, first, last, every=12):
    """Between these minutes. Each has left before the last is over."""
    return [along(way, f"{at}", at, hz=1) for at in range(60 * first, 60 * last - 31, every)]


def incident(first=10, last=14):
    return [*walks(STRAIGHT, 0, first), *walks(STAY, first, last)]


def crowd(start, people=20):
    return [along([(0, n / 5), (0, n / 5, 100)], f"c{n}", start, hz=1) for n in range(people)]


def test_a_long_incident_stays_an_alert_and_ends_when_it_is_over(workspace):
    hall = Hall(workspace, settings="usual_minutes=10")
    view = hall.see(*incident(10, 70))
    assert view.board.finding.startswith("Alert on West → East: PMI 100")
    assert view.board.routes.usual[0] == 0
    hall.watch.save()
    hall.restart()
    assert hall.see().board.finding == view.board.finding
    view = hall.see(*walks(STRAIGHT, 70, 80))
    assert view.board.finding.startswith("No alert")
    assert [(alert.kind, alert.is_over) for alert in view.alerts] == [("pmi", True)]


def test_usual_levels_can_be_learnt_anew_after_a_lasting_change(workspace):
    hall = Hall(workspace)
    hall.see(*incident())
    hall.watch.save()
    hall.dataset = SensorSetup.change(hall.dataset, learn_from_row=hall.watch.rows)
    hall.restart()
    view = hall.see(*walks(STAY, 14, 30))
    assert (view.board.routes.usual[0], view.board.alerts) == (100, {})
    assert [alert.is_over for alert in view.alerts] == [True]


def test_an_alert_does_not_come_back_when_the_clock_starts_again(workspace):
    hall = Hall(workspace)
    assert hall.see(*incident()).board.alerts
    for minute in range(0, 16, 2):
        view = hall.see(*walks(STRAIGHT, minute, minute + 2))
        assert view.board.finding.startswith("No alert")
    assert [alert.is_over for alert in view.alerts] == [True]
    assert "1 restart" in view.faults


def test_crowding_and_silence_are_logged(workspace):
    hall = Hall(workspace)
    assert hall.see(*crowd(0)).board.finding == "Crowding in West: level D, 1.00 people per m²."
    hall.see(later=700)
    hall.see(*walks(STRAIGHT, 3, 6))
    logged = cli("alerts", hall.dataset.name).table
    assert logged.kind.tolist() == ["silence", "crowding"]
    assert logged.ended.all()


@pytest.mark.parametrize("was_saved", [True, False], ids=["stopped", "crashed"])
def test_after_a_restart_no_row_or_alert_is_lost_or_doubled(workspace, was_saved):
    hall, every = Hall(workspace), incident()
    rows = pd.concat(every).sort_values("t", kind="stable")
    hall.see(rows[:300], later=0)
    hall.watch.save()
    hall.see(rows[300:-90], later=0)
    if was_saved:
        hall.watch.save()
    hall.restart()
    view = hall.see(rows[-90:])
    hall.watch.save()
    assert (view.board.tally["walks"], len(view.alerts)) == (len(every), 1)
    result = Walking.of(hall.dataset)
    assert (result.stored.rows_read, len(result.tracks)) == (len(rows), len(every))


def test_each_day_is_on_the_walking_page_until_its_time_is_up(workspace):
    hall = Hall(workspace, keep_days=2)
    for day, way in (("2025-03-17 08:00", STAY), ("2025-03-18 08:00", STRAIGHT)):
        rows = pd.concat(walks(way, 0, 2)).sort_values("t")
        rows = as_file(rows.assign(time=pd.Timestamp(day) + pd.to_timedelta(rows.pop("t"), "s")))
        rows.to_csv(hall.file, mode="a", header=not hall.file.exists(), index=False)
        hall.see()
    hall.watch.save()
    first, second = kept.parts(hall.dataset)
    result = Walking.of(hall.dataset, sensor_days=[first.day])
    assert records(result.routes[["tracks", "pmi"]]) == [(8, 100)]
    assert "what the sensor saw on 17 Mar 2025" in result.notes[-1]
    assert len(Walking.of(hall.dataset).tracks) == 16

    os.utime(kept.folder(hall.dataset) / first.name, (0, time.time() - 2.1 * 86_400))
    kept.expire(hall.dataset, 2)
    assert kept.parts(hall.dataset) == [second]
    assert not list(hall.dataset.folder.glob("builds/*/results/joined_walks-*/*.parquet"))
    assert records(Walking.of(hall.dataset).routes[["tracks", "pmi"]]) == [(8, 0)]
    with pytest.raises(InputError, match="Nothing of 17 Mar 2025 is kept"):
        Walking.of(hall.dataset, sensor_days=[first.day])["routes"]


def test_a_load_into_the_dataset_leaves_what_the_sensor_saw(workspace):
    hall = Hall(workspace)
    hall.see(*walks(STRAIGHT, 0, 2))
    hall.watch.save()
    dataset = load(workspace, as_file(along(STAY, "loaded")), name=hall.dataset.name)
    assert records(Walking.of(dataset).routes[["tracks", "abnormal"]]) == [(9, 1)]


def test_the_server_follows_without_a_browser_and_only_once(workspace):
    hall = Hall(workspace)
    hall.write(*crowd(0))
    one, other = watching.Watcher(workspace), watching.Watcher(workspace)
    one.start()
    try:
        for _ in range(400):
            if log.stored_alerts(hall.dataset).alerts and other.view(hall.dataset).problem:
                break
            time.sleep(0.05)
        assert "Another ridelens" in str(other.view(hall.dataset).problem)
    finally:
        other.stop()
        one.stop()
    assert len(log.stored_alerts(hall.dataset).alerts) == 1
    assert sum(part.rows for part in kept.parts(hall.dataset)) == 20 * 101


def test_the_command_line_sets_the_sensor_and_never_prints_the_webhook(workspace):
    name = Hall(workspace).dataset.name
    ran = cli("follow", name, "--keep-days", 7, "--webhook", "http://127.0.0.1/secret")
    assert "kept for 7 days" in ran.err + ran.out and "secret" not in ran.err + ran.out
    assert cli("follow", name, "--webhook", "file:///x").code == 2
    cli("follow", name, "--stop")
    assert SensorSetup.of(workspace.open(name)).path == ""


@contextmanager
def receiver(*answers):
    """Gives these statuses in turn, then 200. None is no answer at all."""
    answers, got, over = list(answers), [], threading.Event()

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            got.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            if status := answers.pop(0) if answers else 200:
                self.send_response(status)
                self.send_header("Location", "/elsewhere")
                self.end_headers()
            else:
                over.wait()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/secret", got
        finally:
            over.set()
            server.shutdown()


def says(text):
    return lambda view: view.alerts[0].webhook.startswith(text)


def test_an_alert_is_posted_when_it_begins_and_when_it_is_over(workspace):
    with receiver() as (address, got):
        hall = Hall(workspace, webhook=address)
        hall.see(*crowd(0))
        hall.until(says("Sent"))
        hall.restart()
        hall.see(*walks(STRAIGHT, 2, 6))
        hall.until(lambda view: view.alerts[0].told == 2)
    assert [(each["kind"], each["where"], each["state"]) for each in got] == [
        ("crowding", "West", "began"),
        ("crowding", "West", "over"),
    ]


@pytest.mark.parametrize(
    ("answer", "cause"), [(500, "answered 500"), (307, "answered 307"), (None, "no answer within")]
)
def test_a_receiver_that_fails_or_hangs_is_tried_again_and_the_board_goes_on(
    workspace, monkeypatch, answer, cause
):
    monkeypatch.setattr(webhook, "WAIT_SECONDS", 1.5)
    with receiver(answer) as (address, got):
        hall = Hall(workspace, webhook=address)
        hall.see(*crowd(0), later=0)
        assert hall.see(along(STRAIGHT, "next", 90), later=0).board.now == 106
        assert cause in hall.until(says("Trying again")).alerts[0].webhook
        hall.until(says("Sent"), later=log.RETRY_SECONDS[0])
    assert [each["state"] for each in got] == ["began", "began"]


def test_a_receiver_that_refuses_is_given_up_and_its_address_stays_secret(workspace, monkeypatch):
    monkeypatch.setattr(log, "RETRY_SECONDS", (0, 0))
    hall = Hall(workspace, webhook=f"http://127.0.0.1:{free_port()}/secret")
    hall.see(*crowd(0))
    assert (
        hall.until(says("Failed")).alerts[0].webhook == "Failed: the receiver could not be reached"
    )
    assert "secret" not in cli("alerts", hall.dataset.name).out
