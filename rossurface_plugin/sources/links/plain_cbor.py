"""CBOR as rosbridge writes it, and no richer.

With the tags for shared values, a few hundred bytes can stand for a tree that fills any memory.
"""

from typing import Any

import cbor2
import numpy as np

from ...kernel import Bytes, kernel
from ...text.json_text import check_counts

_BYTES, _TEXT, _LIST, _MAP, _TAG = 2, 3, 4, 5, 6
_FIRST_ARRAY_TAG, _LAST_ARRAY_TAG = 64, 87  # RFC 8746


def read_cbor(payload: bytes) -> Any:
    values, lists, tag = _count(np.frombuffer(bytes(payload), np.uint8))
    if tag >= 0:
        raise ValueError(f"it has the tag {tag:.0f}, which rosbridge never sends")
    check_counts(values, lists)
    return cbor2.loads(payload)


@kernel
def _count(data: Bytes) -> tuple[int, int, float]:
    """Its values, its lists and maps, and its first foreign tag or else −1."""
    at = values = lists = 0
    while at < len(data):
        kind, short = data[at] >> 5, data[at] & 31
        size = 1 << (short - 24) if 24 <= short < 28 else 0
        number = float(short) if short < 24 else 0.0  # a float, so that no length wraps
        for byte in data[at + 1 : at + 1 + size]:
            number = 256 * number + byte
        at, values = at + 1 + size, values + 1
        if kind in (_BYTES, _TEXT):
            at += int(min(number, len(data)))
        elif kind in (_LIST, _MAP):
            lists += 1
        elif kind == _TAG and not _FIRST_ARRAY_TAG <= number <= _LAST_ARRAY_TAG:
            return values, lists, number
    return values, lists, -1.0
