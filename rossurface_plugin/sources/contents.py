"""What a file holds, as facts by name."""

from array import array
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from .. import events
from ..errors import InputError, MessageError
from ..navigation.ros_poses import fix_place, has_orientation
from ..sensors import PointStatus, decode, sensor_type
from ..sensors.filters import mark_invalid_and_out_of_range
from ..sensors.poses import FIX, GPS_RAW, IMU, full_type, pose_type
from ..settings import Settings
from ..survey.area_files import SUFFIXES, read_areas
from .bags import Bag
from .dataflash import read_dataflash
from .file_kinds import FileKind, distinct, kind_of, open_bags
from .logs import Log
from .tables import Table, read_table
from .tlog import read_tlog
from .water_contents import water_contents

Facts = dict[str, Any]

_FRESH_S = 2.5  # a depth has a position if one came this shortly before or after it


def contents(path: Path, settings: Settings) -> Facts:
    """Plain values, ready for JSON. Each key is there only if it applies."""
    if path.suffix.lower() in SUFFIXES:
        return _of_areas(path)
    path = distinct([path])[0]
    try:
        match kind := kind_of(path):
            case FileKind.BAG:
                return _of_bags(open_bags(path))
            case FileKind.TLOG:
                return {"kind": kind.value} | _of_log(read_tlog(path, settings.system_id))
            case FileKind.TABLE:
                of_water = water_contents(path, settings)
                return of_water or _of_table(read_table(path, settings), settings)
        flash = read_dataflash(path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None
    facts = {
        "kind": kind.value,
        **_of_log(Log(flash.log)),
        "records": dict(sorted(flash.counts.items())),
    }
    if flash.depths:
        table = _of_table(flash.depths, settings)
        facts |= table | {"remarks": facts["remarks"] + table["remarks"]}
    return facts


def _of_areas(path: Path) -> Facts:
    areas = read_areas(path)
    each = [{"name": area.name, "area_m2": area.area_m2, "fence": area.is_fence} for area in areas]
    repairs = [area.repair for area in areas if area.repair]
    return {"kind": "area file", "areas": each, "remarks": repairs}


def _of_bags(bags: list[Bag]) -> Facts:
    types = {topic: full_type(name) for bag in bags for topic, name in bag.types.items()}
    counts = sum((bag.counts for bag in bags), Counter[str]())
    points: Counter[str] = Counter()
    attitudes: Counter[str] = Counter()
    positions: Counter[str] = Counter()
    remarks, malformed = [remark for bag in bags for remark in bag.remarks], 0
    for bag in bags:
        read = [topic for topic, name in bag.types.items() if sensor_type(name) or pose_type(name)]
        for event in bag.events(*read) if read else ():
            if isinstance(event, events.Notice):
                remarks.append(event.text)
            elif not isinstance(event, events.SensorMessage):
                malformed += 1
            elif event.type_name == FIX:
                positions[event.topic] += fix_place(event.fields) is not None
            elif event.type_name == GPS_RAW:
                continue
            elif pose_type(event.type_name):
                attitudes[event.topic] += event.type_name != IMU or has_orientation(event.fields)
            else:
                try:
                    points[event.topic] += _valid_points(event)
                except MessageError:
                    malformed += 1
    topics = [
        {"name": topic, "type": name, "messages": counts[topic]}
        | ({"points": points[topic]} if sensor_type(name) else {})
        for topic, name in sorted(types.items())
    ]
    facts: Facts = {"kind": FileKind.BAG.value, "topics": topics}
    # Several topics tell the same pose, so they are not added up.
    for key, by_topic in (("attitudes", attitudes), ("positions", positions)):
        facts |= {key: max(by_topic.values())} if by_topic else {}
    facts |= _period([time_s for bag in bags if bag.counts.total() for time_s in bag.span_s])
    return facts | {"remarks": remarks + [f"Malformed messages: {malformed:,}."] * bool(malformed)}


def _valid_points(message: events.SensorMessage) -> int:
    scan = decode(message.fields)
    mark_invalid_and_out_of_range(scan, (0.0, np.inf))
    return int(np.sum(scan.statuses == PointStatus.KEPT))


def _of_log(log: Log) -> Facts:
    facts: Facts = {}
    fixes, attitudes, damaged, remarks = array("d"), 0, 0, []
    echoes = {name: array("d") for name in sorted(log.depths)}
    ends_s: list[float] = []  # the first and the last, between which the clock may step
    for event in log:
        ends_s[1:] = [event.arrival_s]
        match event:
            case events.Attitude():
                attitudes += 1
            case events.Position(place=place):
                fixes.extend((event.arrival_s, place.latitude, place.longitude))
            case events.Depth() if event.range_m > 0:
                echoes[event.sounder].append(event.arrival_s)
            case events.Heartbeat() if event.system:
                facts.setdefault("system", event.system)
            case events.Notice():
                remarks.append(event.text)
            case events.Skipped():
                damaged += event.count

    times_s, latitudes, longitudes = np.reshape(fixes, (-1, 3)).T
    fixes_s, sounders = np.sort(np.append(times_s, [-np.inf, np.inf])), list[Facts]()
    for name, echoes_s in echoes.items():
        after = np.searchsorted(fixes_s, echoes_s)
        apart_s = np.minimum(fixes_s[after] - echoes_s, echoes_s - fixes_s[after - 1])
        placed = int(np.sum(apart_s <= _FRESH_S))
        sounders.append({"name": name, "messages": log.depths[name], "soundings": placed})
    facts |= {"attitudes": attitudes, "positions": len(times_s)}
    facts["soundings"] = max((each["soundings"] for each in sounders), default=0)
    facts |= {"sounders": sounders} if sounders else {}
    facts |= _middle(latitudes, longitudes)
    if damaged:
        remarks.append(f"Damaged stretches of the log, which were skipped: {damaged:,}.")
    return facts | _period(ends_s) | {"remarks": remarks}


def _of_table(table: Table, settings: Settings) -> Facts:
    rows = table.soundings
    name, values = ("depth_m", rows.down_m) if rows.are_depths else ("elevation_m", -rows.down_m)
    facts: Facts = {"kind": table.kind, "soundings": len(table)}
    facts[name] = [float(values.min()), float(values.max())]
    if np.isfinite(rows.confidences).any():
        facts["low_confidence"] = int(np.sum(rows.confidences < settings.min_confidence))
    facts["skipped"] = {why: count for why, count in table.skipped.items() if count}
    facts |= _middle(rows.latitudes, rows.longitudes)
    return facts | _period(rows.times_s[np.isfinite(rows.times_s)]) | {"remarks": table.remarks}


def _middle(latitudes: Any, longitudes: Any) -> Facts:
    if not len(latitudes):
        return {}
    at = np.argsort(latitudes)[len(latitudes) // 2]
    return {"latitude": float(latitudes[at]), "longitude": float(longitudes[at])}


def _period(times_s: Any) -> Facts:
    if not len(times_s):
        return {}
    return {"start_s": float(np.min(times_s)), "duration_s": float(np.ptp(times_s))}
