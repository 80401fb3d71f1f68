"""The real counts, loaded once into the shelf."""

from benchmarks.forecast import BOGOTA, SEOUL
from tests.support import real


def seoul(shelf):
    return SEOUL.load(shelf, real("counts").parent)


def bogota(shelf):
    return BOGOTA.load(shelf, real("counts").parent)
