"""The records of a DataFlash log, which are laid out by FMT records among them.

pymavlink's own reader is not used, because it needs a GPS time and prints its errors.
"""

import struct
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

from pymavlink.DFReader import FORMAT_TO_STRUCT

from ..progress import Cancelled

_HEAD, _FMT, _FMT_LAYOUT = b"\xa3\x95", 0x80, struct.Struct("<BB4s16s64s")
_FIELDS = {
    "ATT": {"Roll", "Pitch", "Yaw"},
    "POS": {"Lat", "Lng", "Alt"},
    "GPS": {"Status", "GWk", "GMS", "Lat", "Lng", "Alt"},
    "GPA": {"VDop"},
    "ORGN": {"Type", "Lat", "Lng", "Alt"},
    "DPTH": {"Lat", "Lng", "Depth"},
    "RFND": {"Dist", "Orient"},
    "GPS2": {"Status", "GWk", "GMS", "Lat", "Lng", "Alt"},  # before ArduPilot 4.1
    "GPA2": {"VDop"},
    "XKF4": {"SS"},
    "NKF4": {"SS"},
    "MSG": {"Message"},
    "PARM": {"Name", "Value"},
}
_TEXT_FIELDS = {"Message", "Name"}
_COUNTERS = ("Status", "GWk", "GMS", "NSats")

Row = dict[str, Any]  # numbers, and bytes in the text fields
Records = dict[str, list[Row]]  # by their name


def read_records(data: bytes, cancelled: Cancelled) -> tuple[Records, Counter[str], bool]:
    """Returns the records that a survey needs, the count of each kind, and whether any is lost."""
    kinds: dict[int, tuple[str, int]] = {_FMT: ("FMT", 3 + _FMT_LAYOUT.size)}
    readers: dict[int, Callable[[bytes, int], Row]] = {}
    rows: Records = defaultdict(list)
    counts: Counter[str] = Counter()
    at, size, damaged = 0, len(data.rstrip(b"\xff")), False  # flash is erased to ones
    while 0 <= at < size and not cancelled():
        kind = data[at + 2] if data.startswith(_HEAD, at) and at + 2 < len(data) else -1
        name, length = kinds.get(kind, ("", 0))
        end = at + length
        # With no checksum, a record is believed only if another follows it.
        if (
            not length
            or end > len(data)
            or not (end >= size or _HEAD.startswith(data[end : end + 2]))
        ):
            at, damaged = data.find(_HEAD, at + 1), True
            continue
        counts[name] += 1
        if kind == _FMT:
            new, length, *texts = _FMT_LAYOUT.unpack_from(data, at + 3)
            name, layout, labels = (each.partition(b"\0")[0].decode("latin-1") for each in texts)
            if new not in kinds and length >= 3:
                kinds[new] = name, length
                if reader := _reader(name, layout, labels.split(","), length - 3):
                    readers[new] = reader
        elif kind in readers:
            if _is_valid(row := readers[kind](data, at + 3), name):
                rows[name].append(row)
            else:
                damaged = True
        at = end
    return rows, counts, damaged


def _is_valid(row: Row, name: str) -> bool:
    """A sensor may log a NaN, but no clock or counter does."""
    return abs(row["TimeUS"]) < 2**63 and (
        name not in ("GPS", "GPS2") or all(abs(row.get(label, 0)) < 2**32 for label in _COUNTERS)
    )


def _reader(
    name: str, layout: str, labels: list[str], size: int
) -> Callable[[bytes, int], Row] | None:
    codes = [FORMAT_TO_STRUCT[code] for code in layout if code in FORMAT_TO_STRUCT]
    packing = struct.Struct("<" + "".join(code[0] for code in codes))
    is_known = name in _FIELDS and _FIELDS[name] | {"TimeUS"} <= set(labels)
    if not is_known or (packing.size, len(codes)) != (size, len(labels)):
        return None
    pairs = zip(labels, codes, strict=True)
    if any((code[2] is str) != (label in _TEXT_FIELDS) for label, code in pairs):
        return None
    scales = [code[1] or 1 for code in codes]

    def read(data: bytes, at: int) -> Row:
        values = zip(labels, packing.unpack_from(data, at), scales, strict=True)
        return {label: value * scale for label, value, scale in values}

    return read
