"""What volumes, capacities and sections all start from: the surveys, the design and the unit."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property

from ..errors import InputError, SettingError
from ..export.map_notes import datum_for_a_client
from ..survey.areas import check_outlines
from ..survey.rasters import check_unit
from ..survey.shapes import Shape, merged
from ..units import UNITS, LengthUnit
from .datums import HeightZero, datum_doubt
from .design import Design, read_design
from .grids import ASSUMED_UNCERTAINTY_M, GroundGrid, open_grid
from .settings import VolumeSettings
from .shapes import read_volume_areas


@dataclass(frozen=True)
class Particulars:
    """What a result says about its sources. It outlasts the open files."""

    unit: LengthUnit
    surface: str
    earlier: str  # empty if there is none, as is the next
    design: str
    datum: str
    crs: str
    wkt: str
    dates: str  # empty if they are not known


@dataclass
class ComparedGround:
    surface: GroundGrid
    earlier: GroundGrid | None
    design: Design | None
    settings: VolumeSettings
    unit: LengthUnit
    datum_doubt: str = ""
    _area_warnings: list[str] = field(default_factory=list)

    @property
    def grids(self) -> list[GroundGrid]:
        return [self.surface, self.earlier] if self.earlier else [self.surface]

    @cached_property
    def areas(self) -> list[tuple[str, Shape]]:
        """The name of each area, and its shape in the surface's CRS."""
        source, crs = self.settings.area, self.surface.wkt
        areas = read_volume_areas(source, crs) if source else []
        check_outlines(areas, self.surface.datums, self.settings.crs_tolerance_m)
        self._area_warnings += dict.fromkeys(area.repair for area in areas if area.repair)
        shapes = [area.shape_in(crs) for area in areas]
        if far := [area.name for area, shape in zip(areas, shapes, strict=True) if shape.is_empty]:
            raise InputError(f"{far[0]} lies far from the survey. Check its CRS.")
        if sum(shape.area for shape in shapes) > 1.001 * merged(shapes).area:
            self._area_warnings.append("Some areas overlap, so the total counts that ground twice.")
        return [(area.name, shape) for area, shape in zip(areas, shapes, strict=True)]

    @property
    def particulars(self) -> Particulars:
        crs, earlier = self.surface.crs, self.earlier.name if self.earlier else ""
        if self.earlier and self.earlier.shift_m:
            earlier += f", shifted by {self.unit.length_text(self.earlier.shift_m, 3)}"
        authority = crs.to_authority()
        zero = datum_for_a_client(HeightZero.of(self.surface).text or "in an unstated datum")
        return Particulars(
            self.unit,
            self.surface.name,
            earlier,
            self.design.description(self.unit) if self.design else "",
            f"{self.unit.plural} {self.unit.restate(zero)}",
            crs.name + (f" ({':'.join(authority)})" if authority else ""),
            self.surface.wkt,
            self.surface.dates,
        )

    def warnings(self, of_uncertainty: bool = True) -> list[str]:
        """Call this after the cells were read, which shows what the files leave unstated."""
        found = [*self._area_warnings, *filter(None, [self.datum_doubt])]
        flags = "Uncertainty (--uncertainty)", "Earlier uncertainty (--against-uncertainty)"
        for grid, flag in zip(self.grids, flags, strict=False):
            found += grid.warnings
            if of_uncertainty and grid.is_uncertainty_assumed:
                found.append(
                    f"{grid.name} states no uncertainty, so the ± assumes "
                    f"{self.unit.length_text(ASSUMED_UNCERTAINTY_M)}. Give its own as {flag}."
                )
            if of_uncertainty and grid.is_filling_unstated and not grid.is_uncertainty_assumed:
                found.append(
                    f"The interpolated cells of {grid.name} state no uncertainty, so the ± leaves "
                    "out the error of interpolation. Export that survey again."
                )
        return found


@contextmanager
def open_ground(surface: GroundGrid, settings: VolumeSettings) -> Iterator[ComparedGround]:
    unit = UNITS[settings.units] if settings.units else surface.unit

    def metres(typed: float | None) -> float | None:
        return None if typed is None else unit.in_metres(typed)

    if settings.shore and not surface.is_lake_map:
        raise SettingError(
            f"{surface.name} is a finished surface, so Shore (--shore) cannot fill it. Give the "
            "job instead, or export the survey as a lake map."
        )
    check_unit(surface.unit_doubt)
    surface.typed_uncertainty_m = metres(settings.uncertainty)
    design = read_design(settings, unit, surface.wkt, surface.water_level_m)
    surface.check_shapes(design.shapes if design else (), settings.crs_tolerance_m)
    ground = ComparedGround(surface, None, design, settings, unit)
    with ExitStack() as opened:
        if settings.against:
            earlier = opened.enter_context(open_grid(settings.against, settings.raster_unit))
            check_unit(earlier.unit_doubt)
            surface.check_datum(earlier.name, earlier.crs, settings.crs_tolerance_m)
            ground.earlier = earlier
            earlier.typed_uncertainty_m = metres(settings.against_uncertainty)
            if settings.against_shift is None:
                ground.datum_doubt = datum_doubt(surface, earlier, unit)
            earlier.shift_m = metres(settings.against_shift) or 0.0
        elif settings.against_shift or settings.against_uncertainty:
            raise SettingError("There is no Earlier survey (--against) to shift or to weigh.")
        yield ground
