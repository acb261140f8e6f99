"""A design: one level, a level for each polygon, or channels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely

from ..errors import InputError, SettingError
from ..kernel import Floats
from ..survey.areas import transformed
from ..survey.features import ShapeRecord, read_features
from ..survey.shapes import NOTHING, Shape, grown, merged
from ..units import UNITS, LengthUnit
from .channel import CentreLine, ChannelTemplate
from .grids import GroundGrid
from .settings import LENGTHS, VOLUME_SPECS, VolumeSettings
from .shapes import as_area, in_crs, lines_of, true_scale_crs

# The setting that reads each field of a shape, and stands in for it.
_FIELDS = {"width": "width", "slope": "side_slope", "overdredge": "overdredge"}
_CHANNEL_DETAIL_M = 0.5


@dataclass(frozen=True)
class DesignPart:
    name: str
    level_m: float  # of a channel, the lowest
    allowance_m: float
    extent: Shape | None  # in the design's CRS; None is everywhere
    channel: ChannelTemplate | None = None

    def at(self, points: Floats) -> Floats:
        """Returns the rows of `Design.at` for all points, also beyond the extent."""
        values = np.outer([self.level_m, self.allowance_m, 0], np.ones(len(points)))
        if self.channel:
            values[0], rises_m = self.channel.heights(points)
            values[2] = rises_m > 0
        return values

    def covers(self, points: Floats) -> Any:
        if self.extent is None:
            return np.ones(len(points), bool)
        return shapely.contains_xy(self._with_edge, points)

    @cached_property
    def _with_edge(self) -> Shape:
        """The section at a channel's first station lies on the edge of its extent."""
        shapely.prepare(shape := grown(self.extent, 0.001))
        return shape


@dataclass(frozen=True)
class Design:
    """Where parts overlap, the deepest one holds."""

    parts: Sequence[DesignPart]
    crs: str  # in true metres
    shapes: Sequence[ShapeRecord] = ()  # as their file has them

    @property
    def channels(self) -> list[DesignPart]:
        return [part for part in self.parts if part.channel]

    @property
    def detail_m(self) -> float:
        """The spacing at which the design must be sampled, to give a cell's mean."""
        return _CHANNEL_DETAIL_M if self.channels else np.inf

    def at(self, points: Floats, crs: str, own: DesignPart | None = None) -> Floats:
        """Returns rows of heights, of allowances, and of 1 on a side slope. NaN is off the design.

        The part `own` counts everywhere, so that a cell across its edge has a height.
        """
        values = np.full((3, len(points)), np.nan)
        if not len(points):
            return values
        if own and len(self.parts) == 1 and not own.channel:
            return own.at(points)
        points = points if crs == self.crs else transformed(points, crs, self.crs)
        box = shapely.box(*points.min(axis=0) - 1, *points.max(axis=0) + 1)
        for part in self.parts:
            if part is own:
                chosen = np.arange(len(points))
            elif _may_count(part, own, box):
                chosen = np.flatnonzero(part.covers(points))
            else:
                continue
            found = part.at(points[chosen])
            is_deeper = ~(found[0] >= values[0, chosen])
            values[:, chosen[is_deeper]] = found[:, is_deeper]
        return values

    def footprints(self, grids: Sequence[GroundGrid]) -> list[tuple[DesignPart, Shape | None]]:
        """Returns the ground of each part in the first grid's CRS. No two of them overlap."""
        shapes = [
            part.channel.footprint(grids, self.crs, part.allowance_m)
            if part.channel
            else part.extent
            for part in self.parts
        ]
        return [
            (part, None if shape is None else in_crs(shape, self.crs, grids[0].wkt))
            for part, shape in zip(self.parts, self.without_overlaps(shapes), strict=True)
        ]

    def without_overlaps(self, shapes: Sequence[Shape | None]) -> list[Shape | None]:
        """Takes a shape for each part, and gives shared ground to the deepest part."""
        result, taken = list(shapes), NOTHING
        for at in np.argsort([part.level_m for part in self.parts], kind="stable").tolist():
            if (shape := shapes[at]) is not None:
                result[at], taken = merged([shape - taken]), taken | shape
        return result

    def description(self, unit: LengthUnit) -> str:
        part, length = self.parts[0], unit.length_text
        if len(self.parts) > 1:
            return f"a design of {len(self.parts)} shapes"
        text = f"the level {length(part.level_m)}"
        if channel := part.channel:
            levels = " to ".join(dict.fromkeys(map(length, channel.levels_m)))
            sides = (
                f"sides of 1 in {channel.side_slope:g}" if channel.side_slope else "upright sides"
            )
            text = f"a channel {length(channel.width_m, 1)} wide at {levels}, with {sides}"
        text += f", overdredge {length(part.allowance_m)}" if part.allowance_m else ""
        return text.replace("-", "−")


def read_design(
    settings: VolumeSettings, unit: LengthUnit, crs: str, water_level_m: float | None
) -> Design | None:
    """`crs` is the survey's, in which a DXF file is taken to be."""
    if not settings.has_design:
        return None
    if settings.level is not None and settings.depth is not None:
        raise SettingError("Give either Design level (--level) or Design depth (--depth).")
    reader = _PartReader(settings, unit, water_level_m)
    if not settings.design:
        level_m, allowance_m = reader.level_m(None), unit.in_metres(settings.overdredge or 0.0)
        return Design([DesignPart("Design", level_m, allowance_m, None)], crs)
    features = read_features(settings.design, crs)
    plane = true_scale_crs(features[0])
    parts = [part for n, each in enumerate(features, 1) for part in reader.parts_of(each, n, plane)]
    return Design(parts, plane, features)


def _may_count(part: DesignPart, own: DesignPart | None, box: Shape) -> bool:
    """A polygon's own ground is already cut out of the other polygons."""
    if own and not (own.channel or part.channel):
        return False
    return part.extent is None or bool(part.extent.intersects(box))


class _PartReader:
    def __init__(
        self, settings: VolumeSettings, unit: LengthUnit, water_level_m: float | None
    ) -> None:
        self._settings, self._unit, self._water_level_m = settings, unit, water_level_m
        self._field_unit = UNITS[settings.design_units] if settings.design_units else unit
        self._name = "The design"

    def parts_of(self, feature: ShapeRecord, number: int, plane: str) -> Iterator[DesignPart]:
        area = as_area(feature, f"Area {number}")
        self._name = name = area.name if area else feature.name or f"Channel {number}"
        level_m = self.level_m(feature)
        allowance_m = self._unit.in_metres(self._number(feature, "overdredge"))
        if area:
            yield DesignPart(name, level_m, allowance_m, area.shape_in(plane))
            return
        width_m = self._unit.in_metres(self._number(feature, "width"))
        slope, end_m = self._number(feature, "slope"), self._own_level_m(feature, "end_")
        levels_m = level_m, level_m if end_m is None else end_m
        lines = lines_of(feature, plane)
        if len(lines) > 1 and end_m is not None:
            raise InputError(f"{name} has an end level, so it must be one unbroken line.")
        for line in lines:
            channel = ChannelTemplate(CentreLine(line.simplify(0.005)), width_m, slope, levels_m)
            yield DesignPart(name, min(levels_m), allowance_m, channel.extent, channel)

    def level_m(self, feature: ShapeRecord | None) -> float:
        level_m = self._own_level_m(feature, "") if feature else None
        if level_m is None:
            level_m = self._height_m(self._settings.level, self._settings.depth)
        if level_m is None:
            raise InputError(
                f"{self._name} has no field level or depth. Add one, or give Design level "
                "(--level) or Design depth (--depth)."
            )
        return level_m

    def _own_level_m(self, feature: ShapeRecord, prefix: str) -> float | None:
        level, depth = (self._field(feature, prefix + each, each) for each in ("level", "depth"))
        if level is not None and depth is not None:
            raise InputError(f"{self._name} has both {prefix}level and {prefix}depth. Keep one.")
        return self._height_m(level, depth)

    def _height_m(self, level: float | None, depth: float | None) -> float | None:
        if depth is None:
            return None if level is None else self._unit.in_metres(level)
        if self._water_level_m is None:
            raise InputError(
                f"{self._name} has a depth, but the survey has no water level. Give a level."
            )
        if depth < 0:
            raise InputError(f"{self._name} has a negative depth. A depth counts down from 0.")
        return self._water_level_m - self._unit.in_metres(depth)

    def _number(self, feature: ShapeRecord, field: str) -> float:
        number = self._field(feature, field, name := _FIELDS[field])
        if number is None and (number := getattr(self._settings, name)) is None:
            if name == "overdredge":
                return 0.0
            spec = VOLUME_SPECS[name]
            raise InputError(
                f"{self._name} is a centre line with no field {field}. Add one, or give "
                f"{spec.label} (--{spec.flag})."
            )
        return float(number)

    def _field(self, feature: ShapeRecord, field: str, name: str) -> float | None:
        if (value := feature.fields.get(field)) is None:
            return None
        try:
            number = float(VOLUME_SPECS[name].kind.read(value))  # type: ignore[arg-type]
        except ValueError as error:
            raise InputError(
                f"The field {field} of {self._name} {error}, but is {str(value)[:40]!r}."
            ) from None
        return self._unit.length(self._field_unit.in_metres(number)) if name in LENGTHS else number
