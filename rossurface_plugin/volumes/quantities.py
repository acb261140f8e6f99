"""The volumes of each area: against a design, an earlier survey, or a stockpile's base."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from ..errors import DatumError, InputError, SettingError
from ..formatting import share_text
from ..kernel import Floats
from ..progress import Progress, ignore_progress, part, staged
from ..render.facets import Flags
from ..survey.shapes import Shape, merged, polygons
from .cover import Cover, CoveredCells
from .design import Design, DesignPart
from .grids import GroundGrid, GroundSamples
from .ground import ComparedGround, Particulars
from .stockpile import LEAST_TOE, StockpileBase
from .sums import Difference, Rise, Sums, VolumeEstimate

WHOLE_SURFACE, TOTAL = "Whole surface", "Total"
_MOST_SAMPLES = 4  # of a finer base, across one cell
_LIKELY_DATUM_M = 5.0  # a mean change this large is more often a datum's than the ground's
_NEGLIGIBLE = 1e-4  # of an area
_SLIVER_M2, _SLIVER_SHARE = 0.5, 0.005  # a gap under both is only a corner of some cells
_MOST_NAMED = 5
_STOCKPILE_BASES = {
    "toe": "a base that follows each area's toe",
    "plane": "a plane through each area's toe",
    "lowest": "the lowest point of each area's toe",
}

Footprints = Sequence[tuple[DesignPart, Shape | None]]


@dataclass(frozen=True)
class Dredged:
    """The net volume that was removed since the earlier survey, by where it lay."""

    above_design: VolumeEstimate
    in_allowance: VolumeEstimate
    outside: VolumeEstimate  # below the allowance, or beside the design


@dataclass(frozen=True)
class AreaVolumes:
    name: str
    shape: Shape | None  # in the surface's CRS
    difference: Difference  # against the design if there is one, or else against the other base
    allowance: VolumeEstimate | None  # what is left in the overdredge allowance
    change: Difference | None  # since the earlier survey, where there is a design too
    dredged: Dredged | None


@dataclass(frozen=True)
class Quantities:
    particulars: Particulars
    base: str  # what `difference` is measured against
    areas: Sequence[AreaVolumes]
    total: AreaVolumes
    warnings: Sequence[str]


class _AreaSums:
    def __init__(self) -> None:
        self.main, self.change = Sums(), Sums()

    def add(self, other: "_AreaSums") -> None:
        self.main += other.main
        self.change += other.change


def measure_volumes(ground: ComparedGround, progress: Progress = ignore_progress) -> Quantities:
    footprints = ground.design.footprints(ground.grids) if ground.design else []
    areas, notes = _areas_of(ground, footprints), list[str]()
    results, total = [], _AreaSums()
    for (name, shape, own), own_progress in staged(areas, part(progress, 0.05, 1)):
        if ground.design:
            sums = _against_design(ground, ground.design, shape, own, own_progress)
        elif ground.earlier:
            sums = _AreaSums()
            sums.main = _against_earlier(ground, ground.earlier, shape, own_progress)
        else:
            sums = _of_stockpile(ground, name, shape, notes, own_progress)
        results.append(_result(ground, name, shape, sums))
        total.add(sums)
    whole, particulars = _result(ground, TOTAL, None, total), ground.particulars
    _check(ground, whole, notes)
    base = particulars.design or particulars.earlier or _STOCKPILE_BASES[ground.settings.stockpile]
    is_stockpile = not (ground.design or ground.earlier)
    warnings = [*ground.warnings(not is_stockpile), *notes, *_gap_warnings(ground, results)]
    return Quantities(particulars, base, results, whole, warnings)


def cell_means(
    grid: GroundGrid, places: Floats, detail_m: float, sample: Callable[[Floats, str], Floats]
) -> Floats:
    """Averages a base over each cell, where it has finer detail than the cells.

    `sample` returns rows of values, of which the first is the height.
    """
    count = int(np.clip(math.ceil(grid.cell_m / detail_m - 0.3), 1, _MOST_SAMPLES))
    steps = (np.arange(count) + 0.5) / count - 0.5
    shifts = product(steps, repeat=2)
    values = np.array([sample(grid.to_map(places + shift), grid.wkt) for shift in shifts])
    known = np.isfinite(values[:, 0]).sum(axis=0)
    return np.asarray(np.nansum(values, axis=0) / np.where(2 * known >= count**2, known, np.nan))


def earlier_in(surface: GroundGrid, earlier: GroundGrid, places: Floats) -> GroundSamples:
    """Returns the earlier survey in the surface's cells."""

    def sample(points: Floats, crs: str) -> Floats:
        return np.array(earlier.at(points, crs))

    return GroundSamples(*cell_means(surface, places, earlier.cell_m, sample))


def _areas_of(
    ground: ComparedGround, footprints: Footprints
) -> list[tuple[str, Shape | None, Footprints]]:
    """Returns each area's name and shape, and the parts of the design that may lie in it."""
    if ground.areas:
        return [(name, shape, footprints) for name, shape in ground.areas]
    if ground.settings.design:
        return [(each.name, shape, [(each, shape)]) for each, shape in footprints]
    if not (ground.design or ground.earlier):
        raise SettingError(
            "There is nothing to measure against. Give an Earlier survey (--against), a Design "
            "level (--level) or Design shapes (--design), or the Areas (--area) of stockpiles."
        )
    return [(WHOLE_SURFACE, None, footprints)]


def _against_earlier(
    ground: ComparedGround, earlier: GroundGrid, shape: Shape | None, progress: Progress
) -> Sums:
    sums, cover = Sums(), Cover(ground.surface, shape)
    sums.add("no_data_m2", cover.beyond_m2)
    for cells in cover.blocks(progress):
        before = earlier_in(ground.surface, earlier, cells.places)
        sums.add_difference(_rise(sums, cells, before)[0])
    return sums


def _of_stockpile(
    ground: ComparedGround, name: str, shape: Shape, notes: list[str], progress: Progress
) -> _AreaSums:
    sums, surface = _AreaSums(), ground.surface
    for pile, own_progress in staged(polygons(shape), progress):
        base, cover = StockpileBase(surface, pile, ground.settings.stockpile), Cover(surface, pile)
        if base.known_share < 0.9:
            remark = "it has no base" if base.known_share < LEAST_TOE else "its base is less sure"
            notes.append(
                f"Only {share_text(base.known_share)} of the toe of {name} has data, so {remark}."
            )
        sums.main.add("no_data_m2", cover.beyond_m2)
        for cells in cover.blocks(own_progress):
            # The pile and its toe share the survey's error, so it cancels.
            relative = cells.ground._replace(shared=np.zeros(len(cells.places)))
            under = base.at(surface.to_map(cells.places), surface.wkt)
            rise, _ = _rise(sums.main, cells._replace(ground=relative), under)
            sums.main.add_difference(rise)
    return sums


def _against_design(
    ground: ComparedGround,
    design: Design,
    shape: Shape | None,
    footprints: Footprints,
    progress: Progress,
) -> _AreaSums:
    sums, surface, earlier = _AreaSums(), ground.surface, ground.earlier
    pieces = [(each, _common(shape, footprint)) for each, footprint in footprints]
    for (own, piece), own_progress in staged(pieces, progress):
        cover = Cover(surface, piece)
        sums.main.add("no_data_m2", cover.beyond_m2)
        sums.change.add("no_data_m2", cover.beyond_m2)
        for cells in cover.blocks(own_progress):
            sample = partial(design.at, own=own)
            levels, allowances, slopes = cell_means(surface, cells.places, design.detail_m, sample)
            rise, is_known = _rise(sums.main, cells, GroundSamples.exact(levels))
            # Ground below a side slope is mostly the untouched bed, beyond the top of the cut.
            sums.main.add_difference(rise.without_dips(slopes[is_known] > 0.5))
            sums.main.add_layer("allowance", rise, -allowances[is_known], 0)
            sums.main.add("allowance_m3", rise.sizes_m2 @ allowances[is_known])
            if earlier:
                before = earlier_in(surface, earlier, cells.places)
                change, in_both = _rise(sums.change, cells, before)
                sums.change.add_difference(change)
                _add_dredged(sums.change, cells, before, levels, allowances, in_both)
    if earlier and ground.settings.design and ground.areas:
        beside = merged([shape - merged(footprint for _, footprint in footprints)])
        others = _against_earlier(ground, earlier, beside, ignore_progress)
        sums.change += others
        sums.change.add("beside", others.totals_of("net"))
    return sums


def _add_dredged(
    sums: Sums,
    cells: CoveredCells,
    before: GroundSamples,
    levels: Floats,
    allowances: Floats,
    chosen: Flags,
) -> None:
    template, lowest = GroundSamples.exact(levels[chosen]), -allowances[chosen]
    for when, samples in ("before", before), ("after", cells.ground):
        sizes_m2 = cells.sizes_m2[chosen]
        rise = Rise.between(sizes_m2, samples.where(chosen), template)
        sums.add_layer(f"{when} above", rise, low=0)
        sums.add_layer(f"{when} within", rise, lowest, 0)
        sums.add_layer(f"{when} under", rise, high=lowest)


def _common(area: Shape | None, footprint: Shape | None) -> Shape | None:
    if area is None or footprint is None:
        return footprint if area is None else area
    return merged([area & footprint])


def _rise(sums: Sums, cells: CoveredCells, base: GroundSamples) -> tuple[Rise, Flags]:
    """Returns the rise, and in which of the cells it is known. Adds the others to `sums`."""
    sizes_m2, top = cells.sizes_m2, cells.ground
    is_known = np.isfinite(top.heights) & np.isfinite(base.heights)
    sums.add("no_data_m2", sizes_m2[~is_known].sum())
    sums.add("no_base_m2", sizes_m2[~is_known & np.isfinite(top.heights)].sum())
    top, base, sizes_m2 = top.where(is_known), base.where(is_known), sizes_m2[is_known]
    sums.add("interpolated_m2", sizes_m2 @ np.maximum(top.filled, base.filled))
    return Rise.between(sizes_m2, top, base), is_known


def _result(ground: ComparedGround, name: str, shape: Shape | None, sums: _AreaSums) -> AreaVolumes:
    allowance = change = dredged = None
    if ground.design and any(each.allowance_m for each in ground.design.parts):
        missing = sums.main.layer("allowance")  # it is negative: the part that is dug out
        allowance = VolumeEstimate(sums.main["allowance_m3"] + missing.m3, missing.uncertainty_m3)
    if ground.design and ground.earlier:
        layer, change = sums.change.layer, Difference.of(sums.change)
        above, within, under = (
            layer(f"before {each}").less(layer(f"after {each}"))
            for each in ("above", "within", "under")
        )
        beside = layer("beside", -1)
        outside = VolumeEstimate(under.m3 + beside.m3, under.uncertainty_m3 + beside.uncertainty_m3)
        dredged = Dredged(above, within, outside)
    return AreaVolumes(name, shape, Difference.of(sums.main), allowance, change, dredged)


def _check(ground: ComparedGround, total: AreaVolumes, notes: Sequence[str]) -> None:
    surface, earlier = ground.surface, ground.earlier
    change = total.change or total.difference
    if not (total.difference.compared_m2 or total.difference.no_base_m2):
        where = "the design" if ground.settings.design else "any area"
        where += " within the areas" if ground.settings.design and ground.areas else ""
        raise InputError(f"{surface.name} has no data in {where}. Check the CRS of each file.")
    if not change.compared_m2:
        if earlier:
            raise InputError(f"{earlier.name} has no data where {surface.name} has.")
        raise InputError(f"{notes[0]} Draw its outline on surveyed ground.")
    check_likely_change(ground, change.net.m3 / change.compared_m2)


def check_likely_change(ground: ComparedGround, mean_m: float) -> None:
    """Asks, where the datums are in doubt and the ground seems to have moved as a whole."""
    if ground.earlier and ground.datum_doubt and abs(mean_m) > _LIKELY_DATUM_M:
        raise DatumError(
            f"{ground.surface.name} lies {ground.unit.length_text(abs(mean_m), 1)} "
            f"{'above' if mean_m > 0 else 'below'} {ground.earlier.name} on average, so their "
            "vertical datums or units may differ. Give the height to add to "
            f"{ground.earlier.name} as Datum shift (--against-shift), or 0 if the change is real."
        )


def _gap_warnings(ground: ComparedGround, results: Sequence[AreaVolumes]) -> Iterator[str]:
    gaps = []
    for each in results:
        found = max(filter(None, [each.difference, each.change]), key=lambda d: d.no_data_m2)
        if not each.difference.area_m2:
            yield f"{each.name} lies outside the design, or wholly within a deeper part of it."
        elif found.no_data_m2 > max(
            _NEGLIGIBLE * found.area_m2, min(_SLIVER_M2, _SLIVER_SHARE * found.area_m2)
        ):
            gaps.append((each.name, found))
    for name, found in gaps[:_MOST_NAMED]:
        unit, share = ground.unit, found.no_data_m2 / found.area_m2
        text = f"{name} has no data over {unit.area_text(found.no_data_m2)} ({100 * share:.1f} %)"
        if ground.earlier and found.no_base_m2 > found.no_data_m2 / 2:
            text += f", mostly in {ground.earlier.name}"
        text += ". That ground is in neither the volumes nor their ±."
        if found.compared_m2:
            scale = found.no_data_m2 / found.compared_m2
            above, below = (unit.volume_text(v.m3 * scale) for v in (found.above, found.below))
            text += f" If it is like the rest, it adds {above} above and {below} below."
        yield text
    if len(gaps) > _MOST_NAMED:
        yield f"{len(gaps) - _MOST_NAMED} more areas have ground with no data."
