"""The shore, the dams, the areas and the design as lines, to draw on a map."""

from collections.abc import Iterator
from typing import NamedTuple

import shapely

from ..export.lake_shore import WHOLE_SHORE
from ..survey.areas import reprojected
from ..survey.features import read_features
from ..survey.shapes import Shape
from ..units import METRE, UNITS
from .design import read_design
from .settings import VolumeSettings
from .shapes import read_volume_areas


class NamedLine(NamedTuple):
    shape: Shape
    kind: str  # shore, dam, area, design or centre
    name: str = ""


def outlines_of(
    settings: VolumeSettings, open_shore: str | None, crs: str, water_level_m: float | None
) -> Iterator[NamedLine]:
    """Raises as a measurement would, at the first source that cannot be read."""
    is_all_open = (open_shore or "").lower() == WHOLE_SHORE
    for area in read_volume_areas(settings.shore, crs) if settings.shore else ():
        yield NamedLine(area.shape_in(crs).boundary, "dam" if is_all_open else "shore")
    for feature in read_features(open_shore, crs) if open_shore and not is_all_open else ():
        shape = feature.shape_in(crs)
        yield NamedLine(shape if feature.is_line else shape.boundary, "dam")
    for area in read_volume_areas(settings.area, crs) if settings.area else ():
        yield NamedLine(area.shape_in(crs).boundary, "area", area.name)
    if not settings.design:
        return
    # A drawn centre line is shown even before its width and its level are typed.
    for feature in read_features(settings.design, crs):
        shape = feature.shape_in(crs)
        is_open_line = feature.is_line and not shapely.is_closed(shape)
        line = shape if feature.is_line else shape.boundary
        yield NamedLine(line, "centre" if is_open_line else "design", feature.name)
    unit = UNITS[settings.units] if settings.units else METRE
    if design := read_design(settings, unit, crs, water_level_m):
        for channel in filter(None, (part.channel for part in design.parts)):
            yield NamedLine(reprojected(channel.bottom.boundary, design.crs, crs), "design")
