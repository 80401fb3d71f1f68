"""Play a recording into a file, as a sensor would write it."""

import time
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from ridelens.data.errors import InputError

HEADER = b"track,time_s,x_m,y_m\n"
CLOCK_HEADER = b"track,time,x_m,y_m\n"
PAUSE_SECONDS = 0.2


def feed(
    path: Path, reels: Iterable[tuple[np.ndarray, np.ndarray]], is_clock: bool, speed: float
) -> int:
    """Append each id and row of t, x, y when its time has come, and return how many there were. Only a
    file that an earlier feed began is added to, so that a slip of the hand cannot spoil a file of
    data."""
    header = b"# Written by ridelens feed\n" + (CLOCK_HEADER if is_clock else HEADER)
    try:
        with path.open("a+b") as file:
            if size := file.tell():
                file.seek(0)
                if file.read(len(header)) != header:
                    raise InputError(f"{path} holds something else already. Name a new file.")
                file.seek(size - 1)
                header = b"" if file.read(1) == b"\n" else b"\n"
            file.write(header)
            began, first, count = time.monotonic(), None, 0
            for track, rows in reels:
                first, done = rows[0, 0] if first is None else first, 0
                while done < len(rows):
                    now = first + speed * (time.monotonic() - began)
                    due = int(np.searchsorted(rows[:, 0], now, "right"))
                    file.write(lines(track[done:due], rows[done:due], is_clock))
                    file.flush()
                    done = due
                    time.sleep(PAUSE_SECONDS * (done < len(rows)))
                count += done
            return count
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error


def lines(track: np.ndarray, rows: np.ndarray, is_clock: bool) -> bytes:
    t, x, y = rows.T
    moments = np.datetime_as_string((t * 1e6).round().astype("datetime64[us]")) if is_clock else t
    table = pd.DataFrame({"track": track, "time": moments, "x": x, "y": y})
    return table.to_csv(header=False, index=False, lineterminator="\n").encode()
