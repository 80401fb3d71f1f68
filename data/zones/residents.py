"""Which property of a district is its number of residents."""

import re

RESIDENTS = re.compile(
    r"(tot(al)?[ _]?)?(residents?|population|pop|inhabitants|einwohner(zahl)?|bevölkerung|habitant(e?s|i)"
    r"|poblaci[oó]n|pobtot|popula[cç][aã]o|popolazione|inwoners|人口|总人口|総人口|인구수?)"
    r"([ _]?(tot(al)?|count|\d{2,4}))?",
    re.IGNORECASE,
)


def counts_residents(name: str) -> bool:
    """A density, or the residents of one age, is not meant."""
    return bool(RESIDENTS.fullmatch(name.strip()))
