"""Converts settings that were stored in format 1 to texts that mean the same today.

In format 1 nothing was automatic. A profile filled in the values below, and all were stored.
"""

from collections.abc import Mapping
from typing import Any

from .groups.grid import USUAL_CELL_M, USUAL_FILL_CELLS
from .schema import SPECS

_FILLED_IN = {
    "aerial-lidar": {"mount_deg": "180,0,0", "range_m": "2.5,100", "fill_m": "", "memory": "20"},
    "sea-bed": {"mount_deg": "0,-90,0", "range_m": "0.5,100", "fill_m": "", "memory": "20"},
    "sector-sonar": {"mount_deg": "0,-90,0", "range_m": "0.75,100", "fill_m": "8", "memory": "20"},
    "multibeam": {"mount_deg": "0,0,0", "range_m": "0.5,300", "fill_m": "", "memory": "unlimited"},
}
_DEFAULTS = {
    "profile": "aerial-lidar",
    "vertical": "vehicle",
    "heave": "off",
    "cell_m": "0.3",
    "max_rate_hz": "10",
}
_MOST_FILL_CELLS = 16


def recorded_in_format_1(texts: Mapping[str, str], overrides: Mapping[str, str]) -> dict[str, str]:
    """Returns settings that give the same surface as the recording gave then."""
    migrated = {**texts, "draft_m": "", "unknowns": "assume"}  # a draft applied to tables alone
    if texts.get("links") == "mavlink" and texts.get("profile") == "aerial-lidar":
        migrated |= _without_usual_range(texts)  # a lidar's window did not apply to depths
    cell_m = SPECS["cell_m"].read({**texts, **overrides}.get("cell_m")) or USUAL_CELL_M
    return migrated | {"fill_m": fill_in_format_1(texts.get("fill_m", ""), cell_m)}


def fill_in_format_1(text: str, cell_m: float) -> str:
    """An empty fill was four cells, and no fill was wider than sixteen."""
    spec = SPECS["fill_m"]
    fill_m = spec.read(text)
    fill_m = USUAL_FILL_CELLS * cell_m if fill_m is None else fill_m
    return spec.show(min(fill_m, _MOST_FILL_CELLS * cell_m))


def saved_in_format_1(values: Mapping[str, Any]) -> dict[str, Any]:
    """Keeps all of a set-up, except a range window that only its profile filled in.

    That window did not apply to tables or to an autopilot's depths, and a typed one does.
    """
    return {**values, **_without_usual_range(values)}


def remembered_in_format_1(texts: Mapping[str, str]) -> dict[str, str]:
    """Returns only what the user changed in the dock, so that the rest takes today's defaults."""
    defaults = _DEFAULTS | _FILLED_IN.get(texts.get("profile", "aerial-lidar"), {})
    return {name: text for name, text in texts.items() if text != defaults.get(name)}


def _without_usual_range(values: Mapping[str, Any]) -> dict[str, str]:
    usual = _FILLED_IN.get(values.get("profile", "aerial-lidar"), {}).get("range_m")
    read = SPECS["range_m"].read
    return {"range_m": ""} if usual and read(values.get("range_m")) == read(usual) else {}
