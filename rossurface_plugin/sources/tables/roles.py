"""Which column holds what: by the Columns setting, by the titles, or by the values."""

import re
from pathlib import Path

import numpy as np

from ...errors import InputError
from ...kernel import Floats
from ...settings.columns import column_roles
from ...text.numbers import decimal_mark, numbers
from ...text.table import TextTable
from ...text.titles import columns_named
from .header import is_our_export

Roles = dict[str, int]

COLUMNS_SETTING = "Columns (--columns)"
E7_FROM = 2.1e7  # no projected coordinate is as large
_PAIRS = (("latitude", "longitude"), ("x", "y"))
_WIDEST_DEG, _WIDEST_M, _LEAST_PROJECTED_M = 2.0, 200_000.0, 10_000.0
_EPOCHS = (1e9, 4e9), (1e12, 4e12)  # in seconds, and in milliseconds


def find_roles(path: Path, table: TextTable, typed: str | None) -> Roles:
    roles = {role: _index(path, table, name) for role, name in column_roles(typed or "").items()}
    if is_our_export(table) and "z" in table.titles and "depth" not in roles:  # z keeps the datum
        roles.setdefault("elevation", table.titles.index("z"))
    if table.has_header:
        _add_by_title(path, table.titles, roles)
    elif not roles:
        roles = _by_values(path, table)
    has_position = any(set(pair) <= roles.keys() for pair in _PAIRS)
    if not (has_position and roles.keys() & {"depth", "elevation"}):
        among = f" among {_listed(table.titles)}" if table.has_header else ""
        raise InputError(
            f"{path} has no {'depth' if has_position else 'position'} that is known{among}. If it "
            f"holds soundings, give {COLUMNS_SETTING} in their order, such as lat,lon,-,depth."
        )
    return roles


def _index(path: Path, table: TextTable, name: str) -> int:
    titles = [title.casefold() for title in table.titles]
    if name and name.casefold() in titles:
        return titles.index(name.casefold())
    if name.isdecimal() and 0 < int(name[:9]) <= table.width:
        return int(name) - 1
    has = _listed(table.titles) if table.has_header else f"{table.width}, with no titles"
    raise InputError(
        f"{path} has no column {name[:40]!r}, which {COLUMNS_SETTING} names. It has {has}."
    )


def _add_by_title(path: Path, titles: list[str], roles: Roles) -> None:
    def unused(name: str) -> list[int]:
        left = ["" if at in roles.values() else title for at, title in enumerate(titles)]
        return columns_named(name, left)

    def add(role: str, name: str = "", is_needed: bool = True) -> None:
        found = [] if role in roles else unused(name or role)
        if len(found) > 1 and is_needed:
            raise InputError(
                f"{path} has several columns that may be the {role} "
                f"({_listed([titles[at] for at in found])}). Choose with {COLUMNS_SETTING}, "
                f"such as {role}={found[0] + 1}."
            )
        if found:
            roles[role] = found[0]

    typed = [pair for pair in _PAIRS if roles.keys() & pair]
    for pair in typed or _PAIRS:
        if all(role in roles or unused(role) for role in pair):
            for role in pair:
                add(role)
            break
    for role, name in (("depth", "depth"), ("elevation", "elevation"), ("depth", "range")):
        if not roles.keys() & {"depth", "elevation"}:
            add(role, name)
            if name == "elevation" and name in roles and (ranges := unused("range")):
                _check_elevation(path, titles, roles[name], ranges[0])
    for role in ("altitude", "confidence"):
        add(role, is_needed=False)


def _check_elevation(path: Path, titles: list[str], at: int, range_at: int) -> None:
    """Beside a range, a column called height may as well be the tide's or the antenna's."""
    if not re.search(r"elev|^z(?![a-z])", titles[at], re.IGNORECASE):
        raise InputError(
            f"{path} may have the bed in either of {_listed([titles[at], titles[range_at]])}. Set "
            f"{COLUMNS_SETTING} to elevation={at + 1} or depth={range_at + 1}."
        )


def _by_values(path: Path, table: TextTable) -> Roles:
    """Finds two neighbouring columns that stay near one place, and the depth after them."""
    columns = [_values(table.sample(index)) for index in range(min(table.width, 50))]
    times = [at for at, values in enumerate(columns) if _is_epoch(values)]
    is_fine = [np.any(np.round(values, 3) != values) for values in columns]  # as degrees must be
    for at in sorted(range(len(columns) - 1), key=lambda at: not all(is_fine[at : at + 2])):
        pair = _pair(columns[at], columns[at + 1]) if at + 1 not in times else None
        if pair is None or (at in times and at + 3 < len(columns)):
            continue
        others = [*range(at + 2, len(columns)), *reversed(range(at))]
        third = next((each for each in others if len(columns[each]) and each not in times), None)
        if third is None:
            break
        if not pair:
            order = ["-"] * (max(at + 1, third) + 1)
            order[third], order[at : at + 2] = "depth", ("{0}", "{1}")
            one, other = (",".join(order).format(*way) for way in (("lat", "lon"), ("lon", "lat")))
            raise InputError(
                f"{path} has no header, and either of {np.median(columns[at]):.9g} and "
                f"{np.median(columns[at + 1]):.9g} could be the latitude. Set {COLUMNS_SETTING} "
                f"to {one} or {other}."
            )
        kind = "depth" if np.mean(columns[third] > 0) > 0.98 else "elevation"
        roles = {pair[0]: at, pair[1]: at + 1, kind: third}
        return roles | ({"time": times[-1]} if times and times[-1] != at else {})
    return {}


def _values(cells: list[str]) -> Floats:
    """Leaves out zeros, which stand for no fix and no echo."""
    values = numbers(cells, decimal_mark(cells) or ".", are_angles=True)
    return values[np.isfinite(values) & (values != 0)]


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
    if all(are_whole) and sizes.max() > E7_FROM:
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


def spread_of(values: Floats) -> float:
    """Returns the range of the middle 80 %. Longitudes may cross the antimeridian."""
    if 179 < np.median(np.abs(values)) <= 180:
        values = values % 360
    return float(np.subtract(*np.percentile(values, [90, 10])))


def _listed(titles: list[str]) -> str:
    return ", ".join(repr(title[:30]) for title in titles[:12]) + (", …" if titles[12:] else "")
