"""Sections along lines, or across a centre line at stations, with their end areas."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise

import numpy as np

from ..errors import InputError, SettingError
from ..kernel import Floats
from ..progress import Progress, ignore_progress, stepping
from ..render.facets import Flags
from ..render.legend import round_step
from ..survey.areas import transformed
from ..survey.features import read_features, source_name
from ..units import LengthUnit
from .channel import CentreLine
from .grids import GroundSamples
from .ground import ComparedGround, Particulars
from .quantities import check_likely_change
from .shapes import lines_of, true_scale_crs
from .sums import Rise, Sums, VolumeEstimate

_USUAL_STATIONS, _MOST_SECTIONS, _MOST_POINTS = 15, 500, 2000
_WIDEST_M = 1000.0  # of a section whose width follows the data
_MOST_BETWEEN = 200  # sections that only test the station interval
_MARGIN = 1.25  # a channel's section is this much wider than its cut

# Each end area's name, and its heading.
END_AREAS = {
    "above": "Above design",
    "allowance": "In allowance",
    "below": "Below design",
    "cut": "Cut",
    "fill": "Fill",
}


@dataclass(frozen=True)
class Section:
    """Heights are NaN where they are unknown, or where there is no such line."""

    name: str
    line: str  # the centre line's name, which is empty for a section along a line
    station_m: float | None
    offsets_m: Floats  # to the right of a centre line, or else from the start of the line
    points: Floats  # in the surface's CRS
    survey: Floats
    earlier: Floats
    design: Floats
    allowance: Floats  # the height of its underside
    end_areas_m2: dict[str, float]  # those of END_AREAS that apply; NaN if there is no data
    uncertainties_m2: dict[str, float]  # of the end areas, at 95 %
    no_data_m: float
    # What average end areas miss since the station before, by closer sections between the two.
    missed_m3: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Sections:
    particulars: Particulars
    sections: Sequence[Section]
    warnings: Sequence[str]

    @property
    def end_areas(self) -> list[str]:
        return list(self.sections[0].end_areas_m2)

    @property
    def has_stations(self) -> bool:
        return self.sections[0].station_m is not None

    def volumes(self, name: str) -> list[VolumeEstimate]:
        """Returns the volume from the station before to each section, by average end areas.

        It is NaN at the first station of a line, and next to a section with no data.
        """
        volumes = [VolumeEstimate(math.nan, math.nan)]
        for last, each in pairwise(self.sections):
            length_m = (each.station_m or 0.0) - (last.station_m or 0.0)
            half_m = length_m / 2 if length_m > 0 else math.nan
            volumes.append(
                VolumeEstimate(
                    half_m * (last.end_areas_m2[name] + each.end_areas_m2[name]),
                    half_m * (last.uncertainties_m2[name] + each.uncertainties_m2[name])
                    + abs(each.missed_m3.get(name, 0.0)),
                )
            )
        return volumes

    def total(self, name: str) -> VolumeEstimate:
        """The surveys' errors add up along the line. What the stations miss may cancel."""
        pairs = zip(self.sections, self.volumes(name), strict=True)
        m3 = of_surveys_m3 = missed_m3 = 0.0
        for section, volume in pairs:
            if not math.isnan(volume.m3):
                m3 += volume.m3
                missed_m3 += section.missed_m3.get(name, 0.0)
                of_surveys_m3 += volume.uncertainty_m3 - abs(section.missed_m3.get(name, 0.0))
        return VolumeEstimate(m3, of_surveys_m3 + abs(missed_m3))


def station_text(station_m: float, unit: LengthUnit) -> str:
    """Gives 1+250 for 1,250 m, and 12+50 for 1,250 ft."""
    block, digits = (1000, 3) if unit.is_metric else (100, 2)
    whole, rest = divmod(round(unit.length(station_m), 1), block)
    return f"{whole:.0f}+{rest:0{digits + 2}.1f}".removesuffix(".0")


def height_range_m(sections: Sequence[Section]) -> tuple[float, float]:
    rows = [row for s in sections for row in (s.survey, s.earlier, s.design, s.allowance)]
    known = np.concatenate(rows)
    known = known[np.isfinite(known)]
    return (float(known.min()), float(known.max())) if len(known) else (0.0, 1.0)


def end_areas_text(section: Section, unit: LengthUnit) -> str:
    if np.isnan(section.survey).all():
        return "No data"
    areas = section.end_areas_m2.items()
    return " · ".join(f"{END_AREAS[n]} {unit.area(a):,.2f} {unit.area_symbol}" for n, a in areas)


def wants_sections(ground: ComparedGround) -> bool:
    return bool(ground.settings.line or (ground.design and ground.design.channels))


def draw_sections(ground: ComparedGround, progress: Progress = ignore_progress) -> Sections:
    settings, unit = ground.settings, ground.unit
    lines, crs = _lines(ground)
    if settings.interval or not settings.line:
        longest = unit.length(max(line.length_m for _, line in lines))
        interval_m = unit.in_metres(settings.interval or round_step(longest / _USUAL_STATIONS))
        cuts = list(_across(ground, lines, crs, interval_m))
    else:
        cuts = [_along(ground, name, line) for name, line in lines]
    sections: list[Section] = []
    for cut in stepping(cuts, progress):
        section = _sampled(ground, cut, crs)
        if cut.between and section.end_areas_m2:
            between = [_sampled(ground, each, crs) for each in cut.between]
            section = replace(section, missed_m3=_missed_m3([sections[-1], *between, section]))
        sections.append(section)
    if not any(np.isfinite(each.survey).any() for each in sections):
        raise InputError(f"No section crosses the data of {ground.surface.name}.")
    changes = np.concatenate([each.survey - each.earlier for each in sections])
    if np.isfinite(changes).any():
        check_likely_change(ground, float(np.nanmean(changes)))
    has_volumes = cuts[0].station_m is not None and bool(sections[0].end_areas_m2)
    warnings = ground.warnings(of_uncertainty=has_volumes)
    if gaps := [each.name for each in sections if each.no_data_m > ground.surface.cell_m]:
        warnings.append(
            f"{len(gaps)} of the {len(sections)} sections cross ground with no data, the first "
            f"being {gaps[0]}. That ground is in no end area."
        )
    return Sections(ground.particulars, sections, warnings)


@dataclass(frozen=True)
class _Cut:
    name: str
    line: str
    station_m: float | None
    offsets_m: Floats
    points: Floats  # in true metres
    between: Sequence["_Cut"] = ()  # evenly spaced since the station before


def _missed_m3(close: Sequence[Section]) -> dict[str, float]:
    """Returns the volumes by all of these sections, less those by the first and the last."""
    length_m, missed = (close[-1].station_m or 0.0) - (close[0].station_m or 0.0), {}
    for name in close[0].end_areas_m2:
        areas_m2 = np.array([each.end_areas_m2[name] for each in close])
        beyond_m2 = areas_m2 - np.linspace(areas_m2[0], areas_m2[-1], len(close))
        missed[name] = float(np.nansum(beyond_m2)) * length_m / (len(close) - 1)
    return missed


def _lines(ground: ComparedGround) -> tuple[list[tuple[str, CentreLine]], str]:
    """Returns the named lines, and their CRS."""
    source, design = ground.settings.line, ground.design
    if source:
        features = [each for each in read_features(source, ground.surface.wkt) if each.is_line]
        if not features:
            raise InputError(f"There is no line in {source_name(source)}.")
        ground.surface.check_shapes(features, ground.settings.crs_tolerance_m)
        crs = true_scale_crs(features[0])
        lines = [(each.name, line) for each in features for line in lines_of(each, crs)]
        _check_count(len(lines))
        numbered = enumerate(lines, 1)
        return [(name or f"Line {n}", CentreLine(line)) for n, (name, line) in numbered], crs
    if not (design and design.channels):
        raise SettingError(
            "Sections need a Line (--line), or a channel as Design shapes (--design)."
        )
    return [(each.name, each.channel.centre) for each in design.parts if each.channel], design.crs


def _along(ground: ComparedGround, name: str, line: CentreLine) -> _Cut:
    along_m = _spaced(0, line.length_m, ground.surface.cell_m)
    return _Cut(name, "", None, along_m, line.at(along_m)[0])


def _across(
    ground: ComparedGround, lines: Sequence[tuple[str, CentreLine]], crs: str, interval_m: float
) -> Iterator[_Cut]:
    _check_count(count := sum(line.length_m / interval_m + 1 for _, line in lines))
    steps = min(math.ceil(interval_m / ground.surface.cell_m), int(_MOST_BETWEEN / count) + 2)
    for name, line in lines:
        stations_m = np.arange(0, max(line.length_m - interval_m / 20, 1e-9), interval_m)
        stations_m = np.append(stations_m, line.length_m)
        middles, rights = line.at(stations_m)
        half_m = _half_width_m(ground, middles, rights, crs)
        offsets_m = _spaced(-half_m, half_m, ground.surface.cell_m)
        for at, station_m in enumerate(stations_m.tolist()):
            label = station_text(station_m, ground.unit)
            label = f"{name} {label}" if len(lines) > 1 else label
            close_m = np.linspace(stations_m[at - 1], station_m, steps + 1)[1:] if at else [0.0]
            *between, own = (
                _Cut(label, name, station_m, offsets_m, middle + np.outer(offsets_m, right))
                for middle, right in zip(*line.at(np.array(close_m)), strict=True)
            )
            yield replace(own, between=between)


def _half_width_m(ground: ComparedGround, middles: Floats, rights: Floats, crs: str) -> float:
    """Returns a round width that takes in the channel's cut, or else all of the data."""
    unit = ground.unit
    if typed := ground.settings.section_width:
        return unit.in_metres(typed) / 2
    offsets_m = _spaced(-_WIDEST_M / 2, _WIDEST_M / 2, 2 * ground.surface.cell_m)
    reach_m = ground.surface.cell_m
    for at in np.unique(np.linspace(0, len(middles) - 1, 30).astype(int)):
        points = middles[at] + np.outer(offsets_m, rights[at])
        top = np.fmax.reduce([grid.at(points, crs).heights for grid in ground.grids])
        is_wanted, scale = np.isfinite(top), 1.0
        if ground.design and ground.design.channels:
            levels, allowances, slopes = ground.design.at(points, crs)
            is_wanted, scale = (slopes == 0) | (top > levels - allowances), _MARGIN
        reach_m = max(reach_m, scale * np.abs(offsets_m[is_wanted]).max(initial=0))
    step = round_step(unit.length(reach_m) / 10)
    return unit.in_metres(math.ceil(unit.length(reach_m) / step) * step)


def _sampled(ground: ComparedGround, cut: _Cut, crs: str) -> Section:
    now = ground.surface.at(cut.points, crs)
    then = ground.earlier.at(cut.points, crs) if ground.earlier else None
    survey = now.heights
    earlier = design = allowance = np.full(len(survey), np.nan)
    lengths_m = np.gradient(cut.offsets_m)
    lengths_m[[0, -1]] /= 2
    rise_over = partial(_rise, lengths_m, ground.surface.cell_m, now)
    sums, areas, is_missing = Sums(), dict[str, VolumeEstimate](), np.isnan(survey)
    if then is not None:
        earlier = then.heights
        is_missing |= np.isnan(earlier)
    if ground.design:
        design, thickness, slopes = ground.design.at(cut.points, crs)
        allowance = np.where(thickness > 0, design - thickness, np.nan)
        if ground.design.channels:
            is_off = _beyond_daylight(design - thickness, slopes, np.fmax(survey, earlier))
            design, allowance = np.where(is_off, np.nan, [design, allowance])
        is_missing &= np.isfinite(design)
        rise, is_known = rise_over(GroundSamples.exact(design))
        sums.add_layer("above", rise, low=0)
        areas["above"] = sums.layer("above")
        if any(part.allowance_m for part in ground.design.parts):
            over_underside = replace(rise, heights=rise.heights + thickness[is_known])
            sums.add_layer("allowance", over_underside, 0, thickness[is_known])
            areas["allowance"] = sums.layer("allowance")
        sums.add_layer("below", rise.without_dips(slopes[is_known] > 0.5), high=0)
        areas["below"] = sums.layer("below", -1)
    if then is not None:
        change, _ = rise_over(then)
        sums.add_layer("cut", change, high=0)
        sums.add_layer("fill", change, low=0)
        areas |= {"cut": sums.layer("cut", -1), "fill": sums.layer("fill")}
    if np.isnan(survey).all():
        areas = dict.fromkeys(areas, VolumeEstimate(math.nan, math.nan))
    return Section(
        *(cut.name, cut.line, cut.station_m, cut.offsets_m),
        transformed(cut.points, crs, ground.surface.wkt),
        *(survey, earlier, design, allowance),
        end_areas_m2={name: each.m3 for name, each in areas.items()},
        uncertainties_m2={name: each.uncertainty_m3 for name, each in areas.items()},
        no_data_m=float(lengths_m[is_missing].sum()),
    )


def _rise(
    lengths_m: Floats, cell_m: float, top: GroundSamples, base: GroundSamples
) -> tuple[Rise, Flags]:
    """Returns the rise of a slice that is one metre thick, and at which points it is known."""
    is_known = np.isfinite(top.heights + base.heights)
    lengths_m, top, base = lengths_m[is_known], top.where(is_known), base.where(is_known)
    # The points within one cell share that cell's own error.
    variances = sum(
        lengths_m * np.maximum(each.reach, cell_m) * each.own**2 for each in (top, base)
    )
    return replace(Rise.between(lengths_m, top, base), variances=np.asarray(variances)), is_known


def _beyond_daylight(template: Floats, slopes: Floats, top: Floats) -> Floats:
    """Returns where a side slope has left the ground for good. Missing ground goes on level."""
    is_known, places = np.isfinite(top), np.arange(len(top))
    if is_known.any():
        top = np.interp(places, places[is_known], top[is_known])
    if not len(cut := np.flatnonzero((slopes == 0) | (top > template))):
        return np.ones(len(top), bool)
    return np.asarray((places < cut[0] - 1) | (places > cut[-1] + 1))


def _spaced(start_m: float, end_m: float, cell_m: float) -> Floats:
    steps = np.clip(2 * math.ceil((end_m - start_m) / cell_m), 200, _MOST_POINTS)
    return np.linspace(start_m, end_m, int(steps) + 1)


def _check_count(count: float) -> None:
    if count > _MOST_SECTIONS + 1:
        raise SettingError(
            f"That would be over {_MOST_SECTIONS} sections. Raise Station interval (--interval), "
            "or give fewer lines."
        )
