"""A segment as a filter on other analyses."""

from urllib.parse import parse_qsl

from ridelens.analytics.analysis import CARDS
from ridelens.analytics.rows import Rows
from ridelens.analytics.segments import model
from ridelens.analytics.segments.analysis import Segments
from ridelens.analytics.segments.settings import Recipe
from ridelens.data.errors import InputError
from ridelens.data.settings import Settings, setting
from ridelens.data.store.dataset import Dataset


class SegmentFilter(Settings):
    segment: int | None = setting(
        None, "Segment of riders", "Only the cards of this segment.", low=1
    )
    segment_of: str = setting(
        "",
        "Its segmentation",
        "The settings that the segment was found with, as in clusters=5&bands=true. They are held "
        "here so that other filters do not redraw the segments.",
    )

    @property
    def segmentation(self) -> Recipe:
        return Recipe().with_text(dict(parse_qsl(self.segment_of)))

    def segment_names(self, dataset: Dataset) -> dict[int, str]:
        found = Segments.of(dataset, **self.segmentation.model_dump()).segments
        return dict(zip(found.segment.tolist(), found["name"], strict=True))

    def of_segment(self, rows: Rows) -> Rows:
        if self.segment is None:
            return rows
        CARDS.check(rows.dataset)
        if self.segment > (size := model.fitted(rows.dataset, self.segmentation).size):
            raise InputError(f"There is no segment {self.segment}: there are {size}.")
        placed = model.placed(rows.dataset, self.segmentation)
        return rows.of_cards(Rows(rows.dataset, f"segment = {self.segment}", placed, "cards"))
