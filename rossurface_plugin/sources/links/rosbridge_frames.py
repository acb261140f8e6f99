"""WebSocket payloads from rosbridge: JSON, JSON in fragments, and CBOR with typed arrays."""

from typing import Any

import cbor2
import numpy as np

from ...errors import MessageError
from ...kernel import Bytes, kernel
from ...text.json_text import check_counts, read_json

MAX_MESSAGE_BYTES = 256 * 2**20
_LEAST_FRAGMENT_CHARS = 64  # what even an empty one costs to keep

# RFC 8746, in the little-endian forms that rosbridge writes.
_TYPED_ARRAYS = {64: "u1", 69: "<u2", 70: "<u4", 71: "<u8", 72: "i1", 77: "<i2", 78: "<i4"}
_TYPED_ARRAYS |= {79: "<i8", 85: "<f4", 86: "<f8"}
_FIRST_ARRAY_TAG, _LAST_ARRAY_TAG = 64, 87
_BYTES, _TEXT, _LIST, _MAP, _TAG = 2, 3, 4, 5, 6  # CBOR's major types


class FrameReader:
    def __init__(self) -> None:
        self._fragments: list[str] = []
        self._fragment_chars = 0
        _read_cbor(b"\0")  # so that no arrival waits for the compiler

    def read(self, payload: bytes, is_binary: bool) -> dict[str, Any] | None:
        """The operation that this frame holds or completes. None while fragments are missing."""
        try:
            operation = _read_cbor(payload) if is_binary else read_json(payload)
            if operation["op"] == "fragment":
                text = self._join(operation)
                if text is None:
                    return None
                operation = read_json(text)
            if operation["op"] == "publish":
                operation["msg"] = _with_arrays(operation["msg"])
            return dict(operation)
        except Exception as error:  # cbor2 passes on whatever its tags' decoders raise
            cause = str(error)[:120] if type(error) is ValueError else type(error).__name__
            raise MessageError(f"a frame is malformed ({cause})") from None

    def _join(self, fragment: dict[str, Any]) -> str | None:
        # Every message has the id 0, so only the order tells where one starts.
        if fragment["num"] == 0:
            self._fragments, self._fragment_chars = [], 0
        self._fragment_chars += max(len(fragment["data"]), _LEAST_FRAGMENT_CHARS)
        if fragment["num"] != len(self._fragments) or self._fragment_chars > MAX_MESSAGE_BYTES:
            raise ValueError("a fragment is lost, or the message is too large")
        self._fragments.append(fragment["data"])
        if len(self._fragments) < int(fragment["total"]):  # sent as a fraction, to round down
            return None
        text, self._fragments = "".join(self._fragments), []
        return text


def _with_arrays(message: dict[str, Any]) -> dict[str, Any]:
    return {name: _array(value) for name, value in message.items()}


def _array(value: Any) -> Any:
    if isinstance(value, dict):
        return _with_arrays(value)
    if isinstance(value, cbor2.CBORTag) and value.tag in _TYPED_ARRAYS:
        return np.frombuffer(value.value, _TYPED_ARRAYS[value.tag])
    return value


def _read_cbor(payload: bytes) -> Any:
    """Refuses tags for shared values, with which a few hundred bytes could fill any memory."""
    values, lists, tag = _count(np.frombuffer(bytes(payload), np.uint8))
    if tag >= 0:
        raise ValueError(f"it has the tag {tag:.0f}, which rosbridge never sends")
    check_counts(values, lists)
    return cbor2.loads(payload)


@kernel
def _count(data: Bytes) -> tuple[int, int, float]:
    """Returns the numbers of values and of containers, and the first foreign tag or −1."""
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
