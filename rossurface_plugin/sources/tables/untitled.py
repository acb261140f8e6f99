"""Finds the position, the bed and the time in a table with no header, by their values."""

import numpy as np

from ...errors import InputError
from ...kernel import Floats
from .layout import COLUMNS_SETTING, Layout

_LARGEST_PROJECTED_M = 6.1e7  # an easting with zone 60 in front
_WIDEST_DEG, _WIDEST_M, _LEAST_PROJECTED_M = 2.0, 200_000.0, 10_000.0
_EPOCHS = (1e9, 4e9), (1e12, 4e12)  # in seconds, and in milliseconds
_MOST_COLUMNS = 50
_SHALLOW = 30.0  # a sounder's log has some depth under this, and a lake in the hills has none


def add_roles_by_values(layout: Layout) -> None:
    """Finds two neighbouring columns that stay near one place, and the bed after them."""
    columns = [layout.values(at) for at in range(min(layout.sample.width, _MOST_COLUMNS))]
    times = epoch_columns(layout)
    is_fine = [np.any(np.round(values, 3) != values) for values in columns]  # as degrees must be
    for at in sorted(range(len(columns) - 1), key=lambda at: not all(is_fine[at : at + 2])):
        pair = _pair(columns[at], columns[at + 1]) if at + 1 not in times else None
        if pair is None or (at in times and at + 3 < len(columns)):
            continue
        others = [*range(at + 2, len(columns)), *reversed(range(at))]
        third = next((each for each in others if len(columns[each]) and each not in times), None)
        if third is None:
            return
        if not pair and at == 0 and is_from_a_deeper(layout):
            pair = "latitude", "longitude"
        if not pair:
            layout.roles["depth"] = third
            one, other = (
                _in_order({first: at, second: at + 1, "depth": third})
                for first, second in (("lat", "lon"), ("lon", "lat"))
            )
            raise InputError(
                f"{layout.path} has no header, and either of {np.median(columns[at]):.9g} and "
                f"{np.median(columns[at + 1]):.9g} could be the latitude. Set {COLUMNS_SETTING} "
                f"to {one} or {other}."
            )
        layout.roles |= {pair[0]: at, pair[1]: at + 1}
        layout.roles[_kind_of(layout, third, columns[third])] = third
        layout.warnings.append(
            f"{layout.path.name} has no header, so column {third + 1} was read as "
            f"{layout.value}s. If that is wrong, set {COLUMNS_SETTING}."
        )
        return


def epoch_columns(layout: Layout) -> list[int]:
    return [at for at in layout.unused()[:_MOST_COLUMNS] if _is_epoch(layout.values(at))]


def is_from_a_deeper(layout: Layout) -> bool:
    """A Deeper writes the latitude first, and 0.0,0.0 or nothing in the rows between its fixes."""
    sample = layout.sample
    if sample.has_header:
        return sample.titles == ["latitude", "longitude", "depth", "temperature", "time"]
    unplaced = sum(row[:2] == ["0.0", "0.0"] for row in sample.rows)
    later = map(layout.values, range(3, min(sample.width, _MOST_COLUMNS)))
    return 2 * unplaced > len(sample.rows) and any(map(_is_epoch, later))


def spread_of(values: Floats) -> float:
    """Returns the range of the middle 80 %. Longitudes may cross the antimeridian."""
    if 179 < np.median(np.abs(values)) <= 180:
        values = values % 360
    return float(np.subtract(*np.percentile(values, [90, 10])))


def _kind_of(layout: Layout, at: int, values: Floats) -> str:
    """Under water that stands at 0, negative numbers give one surface as either kind."""
    above, below = np.unique(values[values > 0]), np.unique(values[values < 0])
    settings, may_assume = layout.settings, layout.settings.unknowns == "assume"
    if len(below) >= len(above):
        if may_assume or not (settings.water_level_m or settings.tide):
            return "elevation"
    elif "latitude" in layout.roles and (may_assume or is_from_a_deeper(layout)):
        is_shallow = np.percentile(above, 2) < _SHALLOW
        if is_shallow and len(below) <= 1 + len(above) // 50:
            return "depth"
    one, other = (_in_order(layout.roles | {kind: at}) for kind in ("elevation", "depth"))
    raise InputError(
        f"{layout.path} has no header, and column {at + 1}, with values such as "
        f"{np.median(values):g}, may hold elevations or depths. Set {COLUMNS_SETTING} to {one} or "
        f"{other}."
    )


def _in_order(roles: dict[str, int]) -> str:
    names = {at: role for role, at in roles.items()}
    return ",".join(names.get(at, "-") for at in range(max(names) + 1))


def _is_epoch(values: Floats) -> bool:
    if len(values) < 2 or not any(low < np.median(values) < high for low, high in _EPOCHS):
        return False
    return bool(np.mean(np.diff(values) >= 0) > 0.9)


def _pair(one: Floats, other: Floats) -> tuple[str, ...] | None:
    """Returns their roles: None if they are no position, and () if either may be the latitude."""
    if not (len(one) and len(other)):
        return None
    sizes = np.array([np.median(np.abs(each)) for each in (one, other)])
    spread = max(spread_of(one), spread_of(other))
    are_whole = [not np.any(each % 1) for each in (one, other)]
    if all(are_whole) and sizes.max() > _LARGEST_PROJECTED_M:
        sizes, spread = sizes / 1e7, spread / 1e7
    elif sizes.min() > _LEAST_PROJECTED_M:
        return ("x", "y") if spread < _WIDEST_M else None
    elif any(are_whole):
        return None
    if spread > _WIDEST_DEG or sizes.min() > 90 or sizes.max() > 360:
        return None
    if sizes.max() <= 90:
        return ()
    return ("latitude", "longitude") if sizes[0] <= 90 else ("longitude", "latitude")
