"""Vehicles and sensors over known ground, served on loopback or recorded as real ones would be.

It shares no geometry with the rest of the package, so that a wrong sign cannot cancel out.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .scenario import PRESETS, SCENARIO_SPECS, Scenario

if TYPE_CHECKING:
    from .recording import record
    from .scenes import open_scene
    from .simulator import Simulator

__all__ = ["PRESETS", "SCENARIO_SPECS", "Scenario", "Simulator", "open_scene", "record"]

_HEAVY = {"Simulator": ".simulator", "open_scene": ".scenes", "record": ".recording"}


def __getattr__(name: str) -> Any:
    """The flags and the dock's menu need none of numpy, so the rest is imported on first use."""
    if name not in _HEAVY:
        raise AttributeError(name)
    return getattr(import_module(_HEAVY[name], __name__), name)
