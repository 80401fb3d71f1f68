"""A segment as a filter on other analyses."""

from collections.abc import Mapping

from ridelens.analytics.engine.sending import Sentence
from ridelens.analytics.model.filters import Filters
from ridelens.analytics.model.needs import CARDS
from ridelens.analytics.model.ridership import Rows
from ridelens.analytics.model.segments import fitting, summary
from ridelens.analytics.model.segments.settings import Segmentation
from ridelens.data.errors import InputError
from ridelens.data.settings import setting
from ridelens.data.store.dataset import Dataset


class SegmentFilter(Filters):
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
    def segmentation(self) -> Segmentation:
        return Segmentation.from_query(self.segment_of)

    def segment_names(self, dataset: Dataset) -> dict[int, str]:
        CARDS.check(dataset)
        self.segmentation.check(dataset)
        return dict(summary.subjects(dataset.with_documents(), self.segmentation).shown)

    def of_segment(self, rows: Rows) -> Rows:
        return rows if self.segment is None else rows.of_cards(self._members(rows.dataset))

    def scope(self, dataset: Dataset) -> dict[str, Sentence]:
        phrases = super().scope(dataset)
        if self.segment is not None:
            members, name = self._members(dataset), self.segment_names(dataset)[self.segment]
            phrases["segment"] = Sentence(f"Segment: {name}", members)
        return phrases

    def in_words(self, spelled: Mapping[str, str] | None = None) -> dict[str, str]:
        found_with = ", ".join(self.segmentation.in_words().values())
        return super().in_words({"segment_of": f"({found_with})", **(spelled or {})})

    def _members(self, dataset: Dataset) -> Rows:
        assert self.segment
        CARDS.check(dataset)
        self.segmentation.check(dataset)
        if self.segment > (size := fitting.fitted(dataset, self.segmentation).size):
            raise InputError(f"There is no segment {self.segment}: there are {size}.")
        return summary.placed(dataset, self.segmentation, "cards").only(f"segment = {self.segment}")
