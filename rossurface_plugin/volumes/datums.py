"""Decides whether two surveys' heights count from the same zero."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from ..errors import DatumError
from ..export.map_notes import datum_for_a_client
from ..units import LengthUnit, datum_in_metres
from .grids import GroundGrid

_SAME_LEVEL_M = 0.05
_ASK = "Give the height to add to {name} as Datum shift (--against-shift)"


class ZeroKind(Enum):
    UNSTATED = auto()
    NAMED = auto()  # a vertical CRS, a geoid, the ellipsoid, or a gauge's named datum
    USERS_OWN = auto()  # tied to a mark that only the user knows
    SITE = auto()  # shifted to fit a site's control points
    AUTOPILOT = auto()
    WATER = auto()  # the water on the day of the survey


@dataclass(frozen=True)
class HeightZero:
    kind: ZeroKind
    text: str = ""
    name: str = ""  # as the survey gave it
    crs_name: str = ""  # as the file's vertical CRS gives it

    def is_named_as(self, other: "HeightZero") -> bool:
        if self.crs_name and other.crs_name:
            return self.crs_name == other.crs_name
        return bool({self.name, self.crs_name} & {other.name, other.crs_name} - {""})

    @classmethod
    def of(cls, grid: GroundGrid) -> "HeightZero":
        text = datum_in_metres(grid.tags.get("VERTICAL_REFERENCE", "")).partition(";")[0][:200]
        text = text.removeprefix("metres ")
        named = re.search(r"tide gauge, .*\((.+)\)$|^above (.*(?:ellipsoid|geoid)[^,]*)", text)
        name = (named[1] or named[2]).lower() if named else ""
        if crs_name := grid.vertical_crs:
            return cls(ZeroKind.NAMED, f"above {crs_name}", name, crs_name.lower())
        if text.startswith("in the site's datum"):
            return cls(ZeroKind.SITE, "in the site's datum")
        if not text:
            return cls(ZeroKind.UNSTATED)
        if "water held at" in text or "the water surface" in text:
            return cls(ZeroKind.WATER, text)
        if "autopilot" in text or "local zero" in text:
            return cls(ZeroKind.AUTOPILOT, text)
        return cls(ZeroKind.NAMED if name else ZeroKind.USERS_OWN, text, name)


def datum_doubt(surface: GroundGrid, earlier: GroundGrid, unit: LengthUnit) -> str:
    """Raises DatumError if the datums differ. Returns a warning if it cannot be known."""
    now, then = HeightZero.of(surface), HeightZero.of(earlier)
    kinds, ask = {now.kind, then.kind}, _ASK.format(name=earlier.name)
    if kinds == {ZeroKind.WATER}:
        apart_m = (surface.water_level_m or 0.0) - (earlier.water_level_m or 0.0)
        if abs(apart_m) > _SAME_LEVEL_M or "held at" not in now.text + then.text:
            raise DatumError(
                "Each survey counts from the water on its own day, so they have no common datum. "
                f"{ask}. It is {unit.length(apart_m):z.3f} if the water stood at the same level, "
                "and more by as much as the water has fallen.",
                apart_m,
            )
        return (
            "Neither survey is tied to a datum, so the water is taken to have stood at the same "
            "level on both days. The ± does not cover a change of that level."
        )
    stated = kinds - {ZeroKind.UNSTATED}
    is_unrelated = len(stated) > 1 and bool(stated & {ZeroKind.AUTOPILOT, ZeroKind.SITE})
    is_other_name = kinds == {ZeroKind.NAMED} and not now.is_named_as(then)
    stated_zeros = f"{_stated(surface, now, unit)} {_stated(earlier, then, unit)}"
    if ZeroKind.WATER in kinds or is_unrelated or is_other_name:
        raise DatumError(
            f"The vertical datums differ. {stated_zeros} {ask}, or 0 if they are the same."
        )
    if kinds in ({ZeroKind.NAMED}, {ZeroKind.SITE}):
        return ""
    if kinds == {ZeroKind.AUTOPILOT}:
        return (
            "Neither survey is tied to a surveyed datum, so each has the error of its own GPS "
            "height. If fixed ground shows their difference, give it as Datum shift "
            "(--against-shift)."
        )
    return (
        "The two vertical datums are taken to be the same, but the files do not show it. "
        f"{stated_zeros} "
        "To confirm it, set Datum shift (--against-shift) to 0."
    )


def _stated(grid: GroundGrid, zero: HeightZero, unit: LengthUnit) -> str:
    if not zero.text:
        return f"{grid.name} states no datum."
    return f"{grid.name} has heights {unit.restate(datum_for_a_client(zero.text))}."
