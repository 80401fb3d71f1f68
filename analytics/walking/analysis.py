from ridelens.analytics.engine.analysis import Need
from ridelens.analytics.engine.sending import Basis, Sentence
from ridelens.analytics.walking import stages
from ridelens.analytics.walking.settings import WalkingSettings
from ridelens.analytics.walking.topics.change import ChangePart
from ridelens.analytics.walking.topics.gates import GatesPart
from ridelens.analytics.walking.topics.queues import QueuesPart
from ridelens.analytics.walking.topics.routes import RoutesPart
from ridelens.analytics.walking.topics.stations import StationsPart
from ridelens.data import words
from ridelens.data.tracks import stored

OF_ALL_TRACKS = ("crowding", "gates", "queues")
"""The topics that need no verdicts, and count fragments too."""
LARGE_FROM_POINTS = 2_000_000


class Walking(RoutesPart, ChangePart, StationsPart, GatesPart, QueuesPart):
    """How people walk through a hall: abnormal routes, crowding, gates, queues, and changes."""

    name = "walking"
    title = "Walking"
    settings_class = WalkingSettings
    main_setting = "stay_seconds"
    needs = (Need(stages.has_tracks, stored.NO_TRACKS),)
    documents = stages.DOCUMENTS

    def also_reads(self) -> tuple[object, ...]:
        return self.from_sensor, self.other_halls

    @property
    def is_large(self) -> bool:
        return self.stored.rows_read >= LARGE_FROM_POINTS

    @property
    def main_slider(self) -> str:
        return "window_seconds" if self.settings.walk_topic in OF_ALL_TRACKS else self.main_setting

    @property
    def finding(self) -> Sentence:
        return self._sentences[0]

    @property
    def notes(self) -> list[Sentence]:
        days = self.sensor_days
        seen = (
            [Sentence(f"It includes what the sensor saw on {words.dates(days)}.")] if days else []
        )
        return [*self._sentences[1:], *seen]

    @property
    def _sentences(self) -> list[Sentence]:
        return getattr(self, f"of_{self.settings.walk_topic}")

    @property
    def rests_on(self) -> Basis:
        tracks = len(self.stored.walks)
        return tracks if self.settings.walk_topic in OF_ALL_TRACKS else len(self.routed) or tracks

    @property
    def people(self) -> str:
        return "walks"

    @property
    def scope(self) -> dict[str, Sentence]:
        route = self.settings.walk_route if self.settings.walk_topic == "routes" else None
        return {"walk_route": Sentence(f"Route: {route}")} if route else {}
