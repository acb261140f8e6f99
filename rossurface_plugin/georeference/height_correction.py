"""A height that is added to every sounding, because check points showed a bias."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from ..errors import InputError
from ..formatting import counted
from .soundings import Ping, Soundings

SECTION = "height_correction"
CHECK_POINTS_DATUM = "the datum of the check points"
_LARGEST_M = 12_000


@dataclass(frozen=True)
class HeightCorrection:
    """With `sets_datum`, the heights take the points' datum, so the water level moves too."""

    shift_m: float = 0.0
    points: int = 0
    table: str = ""  # the name of the check points' file
    sets_datum: bool = False
    basis: str = ""  # a digest of the settings that gave the heights which were checked
    is_outdated: bool = False  # those settings have changed, so nothing is added

    @property
    def text(self) -> str:
        points = counted(self.points, "check point")
        return f"{self.shift_m:+.3f} m added to the heights, from {points} in {self.table}"

    @property
    def warning(self) -> str:
        if not self.is_outdated:
            return ""
        return (
            f"The height correction from {self.table} is not applied, because a setting of the "
            "heights has changed since. Check the points, and remove the bias again."
        )

    def outdated(self) -> Self:
        return replace(self, shift_m=0.0, sets_datum=False, is_outdated=True)

    def applied_to(self, soundings: Soundings) -> Soundings:
        if not self.shift_m or soundings.is_restored:  # those were corrected the first time
            return soundings
        up = 0.0, 0.0, self.shift_m
        pings = tuple(map(self._raised, soundings.messages))
        return replace(
            soundings, xyz=soundings.xyz + up, origins=soundings.origins + up, messages=pings
        )

    def description(self, datum: str) -> str:
        """Returns what the corrected heights count from."""
        if not self.shift_m:
            return datum
        own = f"metres in {CHECK_POINTS_DATUM}" if self.sets_datum else datum
        return f"{own}; {self.text}"

    def water_level_m(self, level_m: float | None) -> float | None:
        return level_m + self.shift_m if self.sets_datum and level_m is not None else level_m

    def datum_name(self, name: str | None) -> str | None:
        return "" if self.sets_datum else name

    def as_section(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "is_outdated"}

    @classmethod
    def from_section(cls, section: Mapping[str, Any]) -> Self:
        try:
            shift_m, points = float(section["shift_m"]), int(section["points"])
            if not (math.fabs(shift_m) < _LARGEST_M and isinstance(section["sets_datum"], bool)):
                raise ValueError("a value is wrong")
            table, basis = str(section["table"])[:200], str(section["basis"])
            return cls(shift_m, points, table, section["sets_datum"], basis)
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise InputError(
                f"The job's height correction cannot be read ({str(error)[:80]}). Delete the "
                f"section [{SECTION}] from the job, and remove the bias again."
            ) from None

    def _raised(self, ping: Ping) -> Ping:
        if ping.sensor is None:
            return ping
        x, y, z = ping.sensor
        return replace(ping, sensor=(x, y, z + self.shift_m))


NO_HEIGHT_CORRECTION = HeightCorrection()
