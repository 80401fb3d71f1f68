"""Sizes past which a file is refused. Each lies far above what agencies export."""

from ridelens.data.errors import InputError

GB = 10**9
FILE_BYTES = 100 * GB
UNPACKED_BYTES = 200 * GB
IN_MEMORY_BYTES = 2 * GB
"""For workbooks and JSON, unpacked, which are read whole."""
PACKING_RATIO = 200
"""Fare data packs about 10 to 1. Checked once the unpacked size passes `RATIO_FROM_BYTES`."""
RATIO_FROM_BYTES = GB // 10
FILES_IN_ZIP = 5_000
COLUMNS = 2_000
LINE_CHARACTERS = 1_000_000


def check_size(name: str, size: int, limit: int, what: str = "") -> None:
    if size > limit:
        raise InputError(
            f"{name} is {size / GB:,.1f} GB{what}; the limit is {limit / GB:,.0f} GB. "
            "Split it into several files."
        )


def check_unpacked(name: str, packed: int, unpacked: int, limit: int = UNPACKED_BYTES) -> None:
    check_size(name, unpacked, limit, " unpacked")
    if unpacked > RATIO_FROM_BYTES and unpacked > PACKING_RATIO * packed:
        raise InputError(
            f"{name} unpacks to over {PACKING_RATIO} times its size, which is the limit. "
            "If it really is a table, unpack it and load the result."
        )


def check_columns(name: str, columns: int) -> None:
    if columns > COLUMNS:
        raise InputError(f"{name} has {columns:,} columns; the limit is {COLUMNS:,}.")
