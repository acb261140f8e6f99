"""The usual values for each kind of sensor, and the usual ways to mount one."""

from dataclasses import dataclass
from typing import Any

from ..events import Triple

_LOOKING_DOWN, _INVERTED, _UPRIGHT = (0.0, -90.0, 0.0), (180.0, 0.0, 0.0), (0.0, 0.0, 0.0)
MOUNTS: dict[str, Triple] = {
    "Looking down": _LOOKING_DOWN,
    "Looking down, a SonarDetections": _UPRIGHT,
    "Inverted under the belly": _INVERTED,
    "Upright, x forward": _UPRIGHT,
    "Upright, nose down 45°": (0.0, -45.0, 0.0),
}


@dataclass(frozen=True)
class Profile:
    label: str
    mount_deg: Triple
    range_m: tuple[float, float]
    fill_m: float | None = None
    memory: int = 20

    @property
    def values(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "label"}


DEFAULT_PROFILE = "aerial-lidar"
PROFILES = {
    "aerial-lidar": Profile("Aerial lidar", _INVERTED, (2.5, 100.0)),
    "sea-bed": Profile("Sea bed", _LOOKING_DOWN, (0.5, 100.0)),
    "sector-sonar": Profile("Sector sonar", _LOOKING_DOWN, (0.75, 100.0), fill_m=8.0),
    # A SonarDetections looks down as it stands, and every ping of it is wanted.
    "multibeam": Profile("Multibeam", _UPRIGHT, (0.5, 300.0), memory=0),
}
