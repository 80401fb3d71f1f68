import pickle
from dataclasses import replace

import pytest

from ridelens.data.reading.kinds import kinds
from ridelens.data.reading.options import ReadOptions
from ridelens.data.settings import setting


def test_an_option_cannot_take_the_name_of_a_rule():
    class Clashing(ReadOptions):
        day_start: int = setting(0, "First hour", "The hour of the first column.")

    with pytest.raises(ValueError, match="name of a rule: day_start"):
        replace(kinds()["rides"], options=Clashing)


@pytest.mark.parametrize("kind", kinds().values(), ids=kinds())
def test_a_kind_can_be_sent_to_a_spark_executor(kind):
    assert pickle.loads(pickle.dumps(kind)) == kind
