"""A reservoir's area and capacity at each stage, and the sediment since an earlier survey."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import InputError, SettingError
from ..kernel import Floats
from ..progress import Progress, ignore_progress, part
from ..render.legend import round_step
from ..survey.shapes import merged
from .cover import Cover
from .grids import GroundSamples, SurveyGrid
from .ground import ComparedGround, Particulars
from .quantities import check_likely_change, earlier_in
from .sums import VolumeEstimate

_USUAL_ROWS, _MOST_ROWS = 25, 2000
_NEGLIGIBLE = 1e-3  # of the area
_EDGE_CELLS = 0.005  # of a lake's area, by which its whole cells may exceed it


@dataclass(frozen=True)
class Stage:
    level_m: float
    area_m2: float
    capacity: VolumeEstimate
    earlier: VolumeEstimate | None  # the capacity then
    sediment: VolumeEstimate | None  # the capacity that was lost, where both surveys have data


@dataclass(frozen=True)
class Capacity:
    particulars: Particulars
    stages: Sequence[Stage]  # from the lowest to the full level
    no_data_m2: float
    warnings: Sequence[str]


class _StageSums:
    """The area and the volume under each level. Each cell is sorted once, for all levels."""

    def __init__(self, levels_m: Floats) -> None:
        self._levels_m = levels_m
        self.areas_m2, self._variances, self._own_m3 = np.zeros((3, len(levels_m)))
        self._volumes = np.zeros((3, len(levels_m)))  # as measured, lowered and raised

    def add(self, sizes_m2: Floats, ground: GroundSamples) -> None:
        self.areas_m2 += self._under(ground.heights, sizes_m2)
        self._variances += self._under(ground.heights, ground.variances(sizes_m2))
        self._own_m3 += self._under(ground.heights, sizes_m2 * ground.own)
        for volumes, way in zip(self._volumes, (0, -1, 1), strict=True):
            heights = ground.heights + way * ground.shared
            volumes += self._under(heights, sizes_m2) * self._levels_m
            volumes -= self._under(heights, sizes_m2 * heights)

    def capacity(self, at: int) -> VolumeEstimate:
        volume, lowered, raised = self._volumes[:, at].tolist()
        shared = max(lowered - volume, volume - raised)
        own = min(math.sqrt(self._variances[at]), self._own_m3[at])
        return VolumeEstimate(max(volume, 0.0), math.hypot(shared, own))

    def _under(self, heights: Floats, weights: Floats) -> Floats:
        first = np.searchsorted(self._levels_m, heights, side="right")
        return np.cumsum(np.bincount(first, weights, len(self._levels_m) + 1))[:-1]


def measure_capacity(ground: ComparedGround, progress: Progress = ignore_progress) -> Capacity:
    surface, earlier = ground.surface, ground.earlier
    cover = Cover(surface, merged(shape for _, shape in ground.areas) if ground.areas else None)
    levels_m = _levels_m(ground, cover, part(progress, 0, 0.3))
    now, now_in_both, then = (_StageSums(levels_m) for _ in range(3))
    no_data_m2, no_earlier_m2, known_m2, change_m3 = cover.beyond_m2, 0.0, 0.0, 0.0
    for places, sizes_m2, samples in cover.blocks(part(progress, 0.3, 1)):
        is_known = np.isfinite(samples.heights)
        no_data_m2 += sizes_m2[~is_known].sum()
        known_m2 += sizes_m2[is_known].sum()
        now.add(sizes_m2[is_known], samples.where(is_known))
        if earlier:
            before = earlier_in(surface, earlier, places)
            in_both = is_known & np.isfinite(before.heights)
            no_earlier_m2 += sizes_m2[is_known & ~in_both].sum()
            now_in_both.add(sizes_m2[in_both], samples.where(in_both))
            then.add(sizes_m2[in_both], before.where(in_both))
            change_m3 += float(sizes_m2[in_both] @ (samples.heights - before.heights)[in_both])
    if earlier and no_earlier_m2 >= known_m2 * (1 - 1e-9):
        raise InputError(f"{earlier.name} has no data where {surface.name} has.")
    check_likely_change(ground, change_m3 / (known_m2 - no_earlier_m2))
    stages = []
    for at, level_m in enumerate(levels_m.tolist()):
        capacity, before_m3, sediment = now.capacity(at), None, None
        if earlier:
            sediment = then.capacity(at).less(now_in_both.capacity(at))
            before_m3 = VolumeEstimate(capacity.m3 + sediment.m3, then.capacity(at).uncertainty_m3)
        stages.append(Stage(level_m, float(now.areas_m2[at]), capacity, before_m3, sediment))
    notes = _notes(ground, levels_m[-1], known_m2, no_data_m2, no_earlier_m2)
    return Capacity(ground.particulars, stages, float(no_data_m2), [*ground.warnings(), *notes])


def _levels_m(ground: ComparedGround, cover: Cover, progress: Progress) -> Floats:
    """Returns round stages from just below the lowest cell, and then the full level."""
    settings, unit, surface = ground.settings, ground.unit, ground.surface
    full = settings.full_level
    if full is None and surface.water_level_m is None:
        raise SettingError(f"{surface.name} has no water level. Give Full level (--full-level).")
    full = unit.length(surface.water_level_m or 0.0) if full is None else full
    lowest_m = math.inf
    for places, _, samples in cover.blocks(progress):
        lowest_m = np.fmin.reduce(samples.heights, initial=lowest_m)
        if ground.earlier and math.isfinite(lowest_m):
            before = earlier_in(surface, ground.earlier, places)
            lowest_m = np.fmin.reduce(before.heights, initial=lowest_m)
    if math.isinf(lowest_m):
        raise InputError(f"{surface.name} has no data in any area. Check the CRS of each file.")
    if (lowest := unit.length(float(lowest_m))) >= full:
        raise SettingError(
            f"All of the ground lies above the full level, {full:g} {unit.symbol}. "
            "Check Full level (--full-level) and Units (--units)."
        )
    step = settings.stage_step or round_step(max((full - lowest) / _USUAL_ROWS, 0.01))
    if (full - lowest) / step > _MOST_ROWS:
        raise SettingError(
            f"The table has over {_MOST_ROWS:,} rows. Raise Stage step (--stage-step)."
        )
    numbers = np.arange(math.floor(lowest / step), math.ceil(full / step - 1e-3))
    return np.asarray(unit.in_metres(np.append(numbers * step, full)))


def _notes(
    ground: ComparedGround, full_m: float, known_m2: float, no_data_m2: float, no_earlier_m2: float
) -> list[str]:
    surface, unit, notes = ground.surface, ground.unit, []
    if no_data_m2 > _NEGLIGIBLE * known_m2:
        notes.append(
            f"The reservoir has no data over {unit.area_text(no_data_m2)} "
            f"({100 * no_data_m2 / (no_data_m2 + known_m2):.1f} %), so its capacity is too "
            "low. A lake map (--shore) fills the gaps."
        )
    elif not ground.areas and known_m2 > (1 + _EDGE_CELLS) * surface.lake_area_m2:
        notes.append(
            f"{surface.name} also holds {unit.area_text(known_m2 - surface.lake_area_m2)} outside "
            "its shore, and the table counts that. To leave it out, give the shore as Areas "
            "(--area)."
        )
    elif isinstance(surface, SurveyGrid) and not (ground.areas or surface.is_lake_map):
        notes.append(
            "The table covers only the surveyed ground, so the capacity is too low. Give the "
            "Shore (--shore)."
        )
    elif not (ground.areas or surface.is_lake_map):
        notes.append(
            f"{surface.name} is not a lake map and there is no shore, so the table covers only "
            "the cells that have a height. Give the shore as Areas (--area)."
        )
    if surface.is_lake_map and full_m > (surface.water_level_m or 0.0) + 0.01:
        notes.append(
            "The full level is above the water on the day of the survey. The banks above that "
            "water were not surveyed, and count as upright walls, so the capacity is too low."
        )
    if ground.earlier and no_earlier_m2 > _NEGLIGIBLE * known_m2:
        notes.append(
            f"{ground.earlier.name} has no data over {unit.area_text(no_earlier_m2)} "
            f"({100 * no_earlier_m2 / known_m2:.1f} %). The sediment there is left out."
        )
    return notes
