"""Reading Mission Planner's .waypoints and QGroundControl's .plan."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...errors import InputError
from ..small_files import read_plan, read_rows
from .mission import MOST_ITEMS, Command, Mission, MissionItem

_COLUMNS = 12


def read_mission(path: Path | str) -> Mission:
    """Reads a .plan file. Any other suffix is read as "QGC WPL" text."""
    path = Path(path)
    mission = _read_plan(path) if path.suffix.lower() == ".plan" else _read_waypoints(path)
    if len(mission.items) > MOST_ITEMS:
        raise InputError(f"{path} has more than the {MOST_ITEMS:,} items that MAVLink can carry.")
    return mission


def _read_waypoints(path: Path) -> Mission:
    rows = read_rows(path)
    header = " ".join(rows[0][1]) if rows else ""
    if header not in ("QGC WPL 110", "QGC WPL 120"):
        raise InputError(f'{path} is not a mission: its first line should be "QGC WPL 110".')
    items: list[MissionItem] = []
    for line, words in rows[1:]:
        try:
            if len(words) != _COLUMNS:
                raise ValueError(f"it has {len(words)} values, and an item has {_COLUMNS}")
            number, _, frame, command, *values, _ = (_number(word) for word in words)
            if number != len(items):
                raise ValueError(f"it is numbered {words[0]}, where item {len(items)} is due")
            items.append(_item(command, frame, values))
        except ValueError as error:
            raise InputError(f"Cannot read line {line} of {path}: {error}.") from None
    if header.endswith("110"):
        return Mission.from_numbered(items)
    # Version 120 has no home, and so numbers each item one lower.
    return Mission(None, _renumbered(items, {n: n + 1 for n in range(len(items))}, path))


def _read_plan(path: Path) -> Mission:
    plan = read_plan(path)
    try:
        simple = list(_simple_items(plan["mission"]["items"]))
        items = [_item(each["command"], each["frame"], _plan_values(each)) for each in simple]
        numbers = {each.get("doJumpId"): number for number, each in enumerate(simple, 1)}
        home = None
        if position := plan["mission"].get("plannedHomePosition"):
            at = _item(Command.WAYPOINT, 0, [0, 0, 0, 0, *position])
            home = Mission.from_numbered([at]).home
    except KeyError as error:
        raise InputError(f"Cannot read the mission in {path}: {error} is missing.") from None
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"Cannot read the mission in {path}: {error}.") from None
    return Mission(home, _renumbered(items, numbers, path))


def _simple_items(items: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for item in items:
        if item["type"] == "SimpleItem":
            yield item
        elif "Items" in item.get("TransectStyleComplexItem", {}):
            yield from item["TransectStyleComplexItem"]["Items"]
        else:
            kind = str(item.get("complexItemType"))[:40]
            raise ValueError(f"its {kind} item holds no waypoints, so export it as .waypoints")


def _plan_values(item: dict[str, Any]) -> list[Any]:
    return [*item["params"], *item.get("coordinate", ())]  # older plans store it separately


def _renumbered(
    items: list[MissionItem], numbers: dict[Any, int], path: Path
) -> tuple[MissionItem, ...]:
    """Gives each jump's target the autopilot's number."""

    def renumbered(item: MissionItem) -> MissionItem:
        if item.command != Command.JUMP:
            return item
        target, *rest = item.params
        if target not in numbers:
            raise InputError(f"{path} has a jump to item {target:g}, which does not exist.")
        return replace(item, params=(float(numbers[target]), *rest))

    return tuple(map(renumbered, items))


def _item(command: Any, frame: Any, values: Sequence[Any]) -> MissionItem:
    if len(values) != 7:
        raise ValueError(f"an item has {len(values)} parameters, and needs 7")
    command, frame = _number(command), _number(frame)
    if command not in range(2**16) or frame not in range(2**8):
        raise ValueError(f"command {command:g} in frame {frame:g} is not MAVLink's")
    numbers = [_number(value) for value in values]
    latitude, longitude, up_m = (0.0 if math.isnan(each) else each for each in numbers[4:])
    item = MissionItem(int(command), int(frame), tuple(numbers[:4]), latitude, longitude, up_m)
    if item.is_waypoint and not (abs(latitude) <= 90 and abs(longitude) <= 180):
        raise ValueError(f"{latitude:g}, {longitude:g} is not a latitude and a longitude")
    return item


def _number(value: Any) -> float:
    """NaN, or null in a plan, leaves a parameter to the autopilot."""
    try:
        # Spaces separate the columns, so a comma can only be a decimal comma.
        number = math.nan if value is None else float(str(value).replace(",", "."))
    except ValueError:
        number = math.inf
    if math.isinf(number):
        raise ValueError(f"{str(value)[:40]!r} is not a number")
    return number
