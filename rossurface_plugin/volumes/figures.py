"""Results as named numbers, for JSON and CSV. Each name ends in its metric unit."""

import csv
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..export.files import replacing
from ..units import LengthUnit
from .capacity import Capacity
from .ground import Particulars
from .quantities import AreaVolumes, Quantities
from .sections import Section, Sections
from .sums import Difference, VolumeEstimate

FORMAT_VERSION = 1
_PROFILES = ("survey", "earlier", "design", "allowance")
_AREAS = ("area", "compared", "no_data", "no_base", "interpolated")

Figures = dict[str, Any]


def volume_figures(quantities: Quantities) -> Figures:
    return _sources(quantities.particulars) | {
        "base": quantities.base,
        "areas": [_of_area(each) for each in quantities.areas],
        "total": _of_area(quantities.total),
    }


def capacity_figures(capacity: Capacity) -> Figures:
    stages = [
        {"stage_m": each.level_m, "area_m2": each.area_m2}
        | _of_volumes(capacity=each.capacity, earlier=each.earlier, sediment=each.sediment)
        for each in capacity.stages
    ]
    return _sources(capacity.particulars) | {"no_data_m2": capacity.no_data_m2, "stages": stages}


def section_figures(sections: Sections) -> Figures:
    listed = [
        whole
        | {"offsets_m": each.offsets_m.round(3).tolist()}
        | {f"{name}_m": [_known(z) for z in getattr(each, name).round(3)] for name in _PROFILES}
        for each, whole in _of_sections(sections)
    ]
    names = sections.end_areas if sections.has_stations else []
    total = _of_volumes(**{name: sections.total(name) for name in names})
    return _sources(sections.particulars) | {"sections": listed, "total": total}


def write_volume_csv(quantities: Quantities, path: Path) -> None:
    areas = [*quantities.areas, *[quantities.total] * (len(quantities.areas) > 1)]
    rows = [_flat(_of_area(each)) | {"base": quantities.base} for each in areas]
    _write_csv(rows, quantities.particulars, "volumes", path)


def write_capacity_csv(capacity: Capacity, path: Path) -> None:
    _write_csv(capacity_figures(capacity)["stages"], capacity.particulars, "capacity", path)


def write_section_csv(sections: Sections, path: Path) -> None:
    """Writes a row for each point. The first row of a section also holds its end areas."""
    rows = [row for each in _of_sections(sections) for row in _points_of(*each)]
    _write_csv(rows, sections.particulars, "sections", path)


def _points_of(section: Section, whole: Figures) -> Iterator[Figures]:
    names = {"section": whole.pop("name"), "station_m": whole.pop("station_m")}
    for at, (x, y) in enumerate(section.points.round(8).tolist()):
        heights = {f"{name}_m": _known(getattr(section, name)[at]) for name in _PROFILES}
        place = {"offset_m": float(section.offsets_m[at]), "x": f"{x:.11g}", "y": f"{y:.11g}"}
        yield names | place | heights | ({} if at else whole)


def _sources(about: Particulars) -> Figures:
    return {"surface": about.surface, "earlier": about.earlier or None, "units": about.unit.key}


def _of_area(area: AreaVolumes) -> Figures:
    figures = {"name": area.name} | _of_difference(area.difference)
    figures |= _unless_empty(_of_volumes(allowance=area.allowance), area.difference)
    if area.change and area.dredged:
        removed = _unless_empty(_of_volumes(**vars(area.dredged)), area.change)
        figures |= {"change": _of_difference(area.change), "removed": removed}
    return figures


def _of_difference(found: Difference) -> Figures:
    measured = _of_volumes(below=found.below, above=found.above, net=found.net) | {
        "below_m2": found.below_m2,
        "above_m2": found.above_m2,
        "undetected_m2": found.undetected_m2,
        "undetected_below_m3": found.undetected_below_m3,
        "undetected_above_m3": found.undetected_above_m3,
        "detection_limit_m": found.detection_limit_m,
    }
    areas = {f"{name}_m2": getattr(found, f"{name}_m2") for name in _AREAS}
    return _unless_empty(measured, found) | areas


def _unless_empty(figures: Figures, found: Difference) -> Figures:
    """Ground with no data has no volume, which is not the same as a volume of 0."""
    return figures if found.compared_m2 else dict.fromkeys(figures)


def _of_volumes(**volumes: VolumeEstimate | None) -> Figures:
    figures: Figures = {}
    for name, volume in volumes.items():
        if volume:
            figures |= {f"{name}_m3": volume.m3, f"{name}_uncertainty_m3": volume.uncertainty_m3}
    return figures


def _of_sections(sections: Sections) -> Iterator[tuple[Section, Figures]]:
    """A section's volumes are those since the station before it."""
    names = sections.end_areas if sections.has_stations else []
    volumes = {name: sections.volumes(name) for name in names}
    for at, each in enumerate(sections.sections):
        figures: Figures = {"name": each.name, "station_m": each.station_m}
        figures |= {f"{name}_m2": _known(area) for name, area in each.end_areas_m2.items()}
        figures |= {f"{name}_m3": _known(volumes[name][at].m3) for name in names}
        figures["no_data_m"] = each.no_data_m
        for name in names:
            figures[f"{name}_uncertainty_m3"] = _known(volumes[name][at].uncertainty_m3)
        yield each, figures


def _known(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def _flat(figures: Figures) -> Figures:
    flat: Figures = {}
    for name, value in figures.items():
        is_group = isinstance(value, dict)
        flat |= (
            {f"{name}_{key}": each for key, each in value.items()} if is_group else {name: value}
        )
    return flat


def _write_csv(rows: Sequence[Figures], about: Particulars, kind: str, path: Path) -> None:
    """Only the first row names the sources. The mark lets Excel read the file as UTF-8."""
    sources = {"heights": about.datum, "crs": about.crs, f"{kind}_format": FORMAT_VERSION}
    converted = [
        dict(_cells(row | ({} if at else sources), about.unit, kind == "capacity"))
        for at, row in enumerate(rows)
    ]
    with replacing(path) as draft, draft.open("w", -1, "utf-8-sig", "replace", newline="") as file:
        table = csv.DictWriter(file, list(converted[0]))
        table.writeheader()
        table.writerows(converted)


def _cells(
    row: Mapping[str, Any], unit: LengthUnit, is_reservoir: bool
) -> Iterator[tuple[str, Any]]:
    """Converts each figure to the user's unit, and renames its column to match."""
    volume = ("acre_ft", unit.acre_feet) if is_reservoir else ("yd3", unit.volume)
    in_feet = {"m": ("ft", unit.length), "m2": ("ft2", unit.area), "m3": volume}
    for name, value in row.items():
        stem, _, suffix = name.rpartition("_")
        if suffix in in_feet and not unit.is_metric:
            suffix, convert = in_feet[suffix]
            name, value = f"{stem}_{suffix}", value and convert(value)
        if isinstance(value, float):
            value = f"{value:z.3f}"
        elif name not in ("x", "y") and str(value).startswith(("=", "+", "-", "@")):
            value = f"'{value}"  # or a spreadsheet would run it as a formula
        yield name, value
