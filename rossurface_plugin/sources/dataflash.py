"""An ArduPilot DataFlash log (.bin), whose records are laid out by FMT records among them.

pymavlink's own reader prints its complaints, and needs a GPS time.
"""

import math
import struct
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pymavlink.DFReader import FORMAT_TO_STRUCT

from .. import events
from ..errors import InputError
from ..events import Event, FixType, Place
from ..kernel import Floats
from ..navigation.grid import WGS84
from ..navigation.rotations import body_rates, quaternion
from .tables import Table
from .telemetry import DOWNWARD, FIXES, LARGEST_GEOID_M, with_water_depth
from .tlog import MAX_BYTES

MAGIC = b"\xa3\x95\x80\x80YFMT"
_HEAD, _FMT, _FMT_LAYOUT = b"\xa3\x95", 0x80, struct.Struct("<BB4s16s64s")
_FIELDS = {
    "ATT": {"Roll", "Pitch", "Yaw"},
    "POS": {"Lat", "Lng", "Alt"},
    "GPS": {"Status", "GWk", "GMS", "Lat", "Lng", "Alt"},
    "GPA": {"VDop"},
    "ORGN": {"Type", "Lat", "Lng", "Alt"},
    "DPTH": {"Lat", "Lng", "Depth"},
    "RFND": {"Dist", "Orient"},
    "MSG": {"Message"},
    "PARM": {"Name", "Value"},
}
_TEXT_FIELDS = {"Message", "Name"}
_AIRCRAFT_FIRMWARE = (b"ArduCopter", b"APM:Copter", b"ArduPlane", b"Blimp")
_BOAT_FRAME_CLASS = 2
_GPS_EPOCH_S, _WEEK_S = 315_964_800 - 18, 604_800  # with the leap seconds since 2017
_GOOD_RANGE = 4
_COUNTERS = ("Status", "GWk", "GMS", "NSats")
_LONGEST_STEP_S, _FASTEST_M_S = 2.5, 100.0

Row = dict[str, Any]  # numbers, and bytes in the text fields


@dataclass(frozen=True)
class DataFlash:
    log: list[Event]
    counts: Counter[str]  # of every kind of record
    depths: Table | None  # DPTH by its own positions, in a log that has no pose to place it by


def read_dataflash(
    path: Path, draft_m: float = 0.0, cancelled: Callable[[], bool] = bool
) -> DataFlash:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 2**30} GB: split the log.")
    rows, counts, damaged = _rows(path.read_bytes(), cancelled)
    receiver = [row for row in rows["GPS"] if not row.get("I")]
    fixes = [row for row in receiver if row["Status"] >= 3]
    offsets_s = [_gps_s(row) - row["TimeUS"] / 1e6 for row in fixes if row["GWk"]]
    boot_s = float(np.median(offsets_s)) if offsets_s else 0.0
    for row in (row for each in rows.values() for row in each):
        row["at_s"], row["ms"] = boot_s + row["TimeUS"] / 1e6, row["TimeUS"] // 1000 % 2**32

    attitudes, positions = _attitudes(rows["ATT"]), _positions(rows["POS"] or fixes)
    accuracies = {row["TimeUS"]: row for row in rows["GPA"] if not row.get("I")}
    statuses = (_gps_status(row, accuracies.get(row["TimeUS"], {})) for row in receiver)
    log: list[Event] = [*attitudes, *positions, *statuses]
    for row in rows["ORGN"]:
        if place := _place(row):
            log.append((events.Home if row["Type"] else events.Origin)(row["at_s"], place))
    if positions and not any(isinstance(each, events.Home) for each in log):
        log.append(events.Home(positions[0].arrival_s, positions[0].place))
    is_posed = bool(attitudes and positions)
    table = None if is_posed else _as_table(path, rows["DPTH"], draft_m, bool(offsets_s))
    if not table:
        log += [_depth(row, "DPTH", "Inst", row["Depth"]) for row in rows["DPTH"]]
        for row in (row for row in rows["RFND"] if row["Orient"] == DOWNWARD):
            is_good = row.get("Stat", _GOOD_RANGE) == _GOOD_RANGE
            log.append(_depth(row, "RFND", "Instance", row["Dist"] if is_good else math.nan))
    log.sort(key=lambda event: event.arrival_s)
    if log:
        log.insert(0, _heartbeat(rows, log[0].arrival_s))
    if damaged:
        text = f"{path.name} is cut short or damaged: all its whole records were read."
        log.insert(0, events.Notice(log[0].arrival_s if log else 0.0, text))
    return DataFlash(log, counts, table)


def _rows(
    data: bytes, cancelled: Callable[[], bool]
) -> tuple[dict[str, list[Row]], Counter[str], bool]:
    """The records that a survey needs, how many there are of each kind, and whether any is lost."""
    kinds: dict[int, tuple[str, int]] = {_FMT: ("FMT", 3 + _FMT_LAYOUT.size)}
    readers: dict[int, Callable[[bytes, int], Row]] = {}
    rows: dict[str, list[Row]] = defaultdict(list)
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
            if _is_sound(row := readers[kind](data, at + 3), name):
                rows[name].append(row)
            else:
                damaged = True
        at = end
    return rows, counts, damaged


def _is_sound(row: Row, name: str) -> bool:
    """A sensor may log a NaN, but no clock or counter does."""
    return abs(row["TimeUS"]) < 2**63 and (
        name != "GPS" or all(abs(row.get(label, 0)) < 2**32 for label in _COUNTERS)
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


def _heartbeat(rows: dict[str, list[Row]], arrival_s: float) -> events.Heartbeat:
    """The firmware names itself in a message. Only a boat writes DPTH."""
    texts = [row["Message"] for row in rows["MSG"]]
    is_sub = any(text.startswith(b"ArduSub") for text in texts)
    is_aircraft = any(text.startswith(_AIRCRAFT_FIRMWARE) for text in texts)
    has_boat_frame = any(text.startswith(b"ArduRover") for text in texts) and any(
        row["Name"].rstrip(b"\0") == b"FRAME_CLASS" and row["Value"] == _BOAT_FRAME_CLASS
        for row in rows["PARM"]
    )
    heartbeat = events.Heartbeat(arrival_s, 0, has_boat_frame, is_sub, is_aircraft)
    return with_water_depth(heartbeat) if rows["DPTH"] else heartbeat


def _gps_s(row: Row) -> float:
    return _GPS_EPOCH_S + row["GWk"] * _WEEK_S + row["GMS"] / 1000


def _place(row: Row) -> Place | None:
    place = Place(row["Lat"], row["Lng"], row.get("Alt", 0.0))
    on_earth = abs(place.latitude) <= 90 and abs(place.longitude) <= 180
    is_known = (place.latitude or place.longitude) and math.isfinite(place.altitude_m)
    return place if on_earth and is_known else None


def _neighbours(rows: list[Row]) -> list[tuple[int, int, float]]:
    """For each, the rows to take a rate between, and the time from the one to the other."""
    found = []
    for at, row in enumerate(rows):
        near = range(max(at - 1, 0), min(at + 2, len(rows)))
        near_s = [each for each in near if abs(rows[each]["at_s"] - row["at_s"]) <= _LONGEST_STEP_S]
        first, last = near_s[0], near_s[-1]
        found.append((first, last, max(rows[last]["at_s"] - rows[first]["at_s"], 0) or math.inf))
    return found


def _attitudes(rows: list[Row]) -> list[events.Attitude]:
    rows = [row for row in rows if math.isfinite(row["Roll"] + row["Pitch"] + row["Yaw"])]
    eulers = [
        (math.radians(row["Roll"]), math.radians(row["Pitch"]), math.radians(row["Yaw"]))
        for row in rows
    ]
    turns = [quaternion(each) for each in eulers]
    return [
        events.Attitude(row["at_s"], int(row["ms"]), euler, body_rates(turns[a], turns[b], span_s))
        for row, euler, (a, b, span_s) in zip(rows, eulers, _neighbours(rows), strict=True)
    ]


def _positions(rows: list[Row]) -> list[events.Position]:
    placed = [(row, place) for row in rows if (place := _place(row))]
    positions = []
    for (row, place), (a, b, span_s) in zip(
        placed, _neighbours([row for row, _ in placed]), strict=True
    ):
        start, end = placed[a][1], placed[b][1]
        bearing, _, level_m = WGS84.inv(
            start.longitude, start.latitude, end.longitude, end.latitude
        )
        speed, bearing = level_m / span_s, math.radians(bearing)
        down = (start.altitude_m - end.altitude_m) / span_s
        velocity = speed * math.cos(bearing), speed * math.sin(bearing), down
        if math.hypot(*velocity) > _FASTEST_M_S:  # beside a wild fix
            velocity = 0.0, 0.0, 0.0
        over_home_m = row.get("RelHomeAlt")
        positions.append(events.Position(row["at_s"], int(row["ms"]), place, velocity, over_home_m))
    return positions


def _gps_status(row: Row, accuracy: Row) -> events.GpsStatus:
    fix = FIXES.get(int(row["Status"]), FixType.NONE)
    antenna = None
    if fix is FixType.RTK_FIXED and (place := _place(row)):
        # Und is the altitude less the ellipsoidal height, and 0 if unknown. AEl has replaced it.
        ellipsoid_m = accuracy.get("AEl", row["Alt"] - (accuracy.get("Und") or math.nan))
        is_known = abs(ellipsoid_m - row["Alt"]) < LARGEST_GEOID_M
        antenna = events.Antenna(int(row["ms"]), place, ellipsoid_m if is_known else math.nan)
    satellites = int(row.get("NSats", 0))
    return events.GpsStatus(row["at_s"], fix, None, satellites, row.get("HDop"), antenna)


def _depth(row: Row, name: str, instance: str, range_m: float) -> events.Depth:
    quality = row.get("Quality", -1)  # −1 where the sensor tells none
    sounder = f"{name}/{row.get(instance, 0):g}"
    confidence = quality if quality >= 0 else math.nan
    return events.Depth(row["at_s"], sounder, int(row["ms"]), range_m, confidence)


def _as_table(path: Path, rows: list[Row], draft_m: float, is_dated: bool) -> Table | None:
    rows = [row for row in rows if row.get("Inst", 0) == rows[0].get("Inst", 0)]
    good = [row for row in rows if _place(row) and 0 < row["Depth"] < 11_000]
    if not good:
        return None

    def column(name: str) -> Floats:
        return np.array([row[name] for row in good])

    unknown = np.full(len(good), np.nan)
    values = column("Lng"), column("Lat"), column("Depth"), np.full(len(good), -draft_m), unknown
    times_s = column("at_s") if is_dated else unknown
    soundings = events.Soundings(0.0, path.name, events.Zero.WATER, *values, times_s)
    assumed = ["DPTH at its own positions and taken for vertical, as the log has no ATT or POS"]
    skipped = Counter({"with no position or no depth": len(rows) - len(good)})
    return Table(path, "DataFlash log", soundings, assumed, skipped)
