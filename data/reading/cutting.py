"""A column of times as text, cut into the pieces that `written_times` looks up."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

PIECES = {"head": pa.string(), "tail": pa.string(), "micros": pa.int32()}


def bounds(column: pa.Array) -> np.ndarray:
    """Where each cell begins among the column's bytes, and where the last ends."""
    return np.frombuffer(column.buffers()[1], np.int32)[column.offset :][: len(column) + 1]


def cut(column: pa.Array) -> tuple[pa.Array, pa.Array, pa.Array]:
    """The PIECES: each cell up to its first colon; the rest of it, or else 00; and any fraction of a
    second. That would make every tail different, so in the tail its digits are zeros."""
    colon, edges = pc.find_substring(column, ":").fill_null(-1).to_numpy(), bounds(column)
    is_whole, both = colon < 0, np.repeat(edges, 2)[:-1]
    both[1::2] = np.where(is_whole, edges[1:], edges[:-1] + colon + 1)
    codes = np.frombuffer(column.buffers()[2] or b"0", np.uint8)
    codes, micros = _without_fractions(codes, both[1::2], edges[1:])
    halves = pa.StringArray.from_buffers(2 * len(column), pa.py_buffer(both), pa.py_buffer(codes))
    heads, is_empty = np.arange(0, len(halves), 2), column.is_null().to_numpy(False)
    head, tail = (halves.take(pa.array(at, mask=is_empty)) for at in (heads, heads + 1))
    if (lacking := is_whole & ~is_empty).any():
        tail = pc.if_else(lacking, "00", tail)
    return head, tail, pa.array(micros)


def _without_fractions(
    codes: np.ndarray, tails: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The bytes with zeros for the fraction in tails like `05:00.25 PM`, and each one's microseconds."""
    micros, mark = np.zeros(len(tails), np.int32), len("05:00")
    after = codes.take(tails + mark, mode="clip")
    rows = np.flatnonzero((after == ord(".")) | (after == ord(",")))
    rows = rows[tails[rows] + mark < ends[rows]]
    rows = rows[codes[tails[rows] + len("05")] == ord(":")]
    if not len(rows):
        return codes, micros
    codes = codes.copy()
    for place in range(1, 7):
        at = tails[rows] + mark + place
        digit = codes.take(at, mode="clip") - np.uint8(ord("0"))
        goes_on = (at < ends[rows]) & (digit < 10)
        rows = rows[goes_on]
        micros[rows] += digit[goes_on].astype(np.int32) * 10 ** (6 - place)
        codes[at[goes_on]] = ord("0")
    return codes, micros
