"""Corrects a sonar's straight beams for the true speed of sound in the water."""

import math
from collections.abc import Iterator

from ..events import KeyedWarning
from ..kernel import Floats
from ..sensors import PointStatus, Scan
from ..settings import PROFILES, Settings
from ..water.cast import Cast
from ..water.cast_files import Casts

_BELOW_THE_CAST, _BELOW_M = 1.25, 1.0
_STALE_S, _DAY_S = 2 * 86_400, 86_400
_DISAGREEING_M_S = 3.0


def travels_as_sound(scan: Scan, settings: Settings) -> bool:
    return scan.cone_rad is not None or scan.is_swath or PROFILES[settings.profile].is_sonar


class Refraction:
    def __init__(self, settings: Settings, casts: Casts) -> None:
        self._casts, self._assumed_m_s = casts, settings.sonar_speed_m_s
        self._made_with = settings.sound_speed, self._assumed_m_s
        # Of the last ping: its cast, its time, its own speed, and the transducer's depth.
        self._last: tuple[Cast, float, float | None, float] | None = None
        self._beyond_m = 0.0, 0.0  # the deepest sounding that was far below its cast, and its end

    @property
    def is_used(self) -> bool:
        return self._last is not None

    def is_like(self, other: "Refraction | None") -> bool:
        return other is not None and other._made_with == self._made_with

    def correct(
        self,
        scan: Scan,
        points: Floats,
        origins: Floats,
        water_m: float,
        time_s: float,
        scale: float,
    ) -> None:
        cast, stated_m_s = self._casts.nearest(time_s), scan.sound_speed_m_s
        deepest_m = cast.trace(points, origins, water_m, stated_m_s or self._assumed_m_s, scale)
        if not scan.kept:
            return
        steered_m_s = None if scan.sound_speed_guessed else stated_m_s
        self._last = cast, time_s, steered_m_s, water_m - origins.item(scan.statuses.argmin(), 2)
        end_m = cast.depths_m.item(-1)
        if deepest_m > (limit_m := _BELOW_THE_CAST * end_m + _BELOW_M):
            deepest_m = water_m - points[scan.statuses == PointStatus.KEPT, 2].min()  # not a spike
            if deepest_m > limit_m:
                self._beyond_m = max(self._beyond_m, (float(deepest_m), end_m))

    def active_warnings(self) -> Iterator[KeyedWarning]:
        name = self._casts.name
        yield from ((remark, remark) for remark in self._casts.remarks)
        if self._last is None or not name:
            return
        cast, time_s, told_m_s, depth_m = self._last
        if self._beyond_m[0]:
            yield (
                "short cast",
                f"Soundings reach {self._beyond_m[0]:.1f} m, and {name} only "
                f"{self._beyond_m[1]:.1f} m, below which its last speed is held: cast deeper.",
            )
        if not math.isnan(cast.time_s) and (age_s := abs(time_s - cast.time_s)) > _STALE_S:
            days = f"{age_s / _DAY_S:,.0f} days"
            yield "stale cast", f"The cast in {name} is {days} from the survey: take a new one."
        if told_m_s and abs(told_m_s - (own_m_s := cast.speed_at(depth_m))) > _DISAGREEING_M_S:
            yield (
                "surface speed",
                f"The sonar works with {told_m_s:.0f} m/s, and {name} has {own_m_s:.0f} m/s at its "
                "depth. Ranges are corrected, but not the angles of steered beams: set the sonar.",
            )
