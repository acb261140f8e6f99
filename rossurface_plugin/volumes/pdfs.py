"""The statement of volumes, the capacity table and the section sheets, as PDFs."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..settings.sheet import SheetSettings
from ..units import LengthUnit
from .capacity import Capacity
from .document import FlowingDocument
from .plan_view import PlanView
from .plots import SOFT, draw_capacity, draw_plan, draw_section
from .quantities import Quantities
from .sections import Section, Sections, end_areas_text, height_range_m
from .tables import (
    PLUS_MINUS,
    capacity_summary,
    capacity_table,
    section_tables,
    volume_summary,
    volume_tables,
)

_PLAN_MM, _CURVE_MM, _AXIS_MM = 85.0, 80.0, 14.0
_AROUND_SECTION_MM, _LEGEND_MM = 20.0, 9.0
_METRIC_SCALES, _INCH_SCALES = (1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 7.5, 10), (1, 2, 3, 4, 5, 6, 8, 10)
_MOST_EXAGGERATION = 20


def write_volume_pdf(
    quantities: Quantities, plan: PlanView, path: Path, block: SheetSettings
) -> None:
    document = FlowingDocument("Volumes", block, quantities.particulars)
    document.particulars()
    document.summary(volume_summary(quantities))
    _plan(document, plan, quantities.particulars.unit)
    for table in volume_tables(quantities):
        document.table(table)
    _notes(document, [*quantities.warnings, PLUS_MINUS])
    document.save(path)


def write_capacity_pdf(capacity: Capacity, path: Path, block: SheetSettings) -> None:
    document = FlowingDocument("Reservoir capacity", block, capacity.particulars)
    document.particulars(has_plan=False)
    document.summary(capacity_summary(capacity))
    top = document.reserve(_CURVE_MM)
    axes = document.axes(_AXIS_MM, top + 11, document.width - _AXIS_MM - 2, _CURVE_MM - 21)
    draw_capacity(axes, capacity)
    document.table(capacity_table(capacity), beside=1 if capacity.particulars.earlier else 2)
    _notes(document, [*capacity.warnings, PLUS_MINUS])
    document.save(path)


def write_section_pdf(sections: Sections, plan: PlanView, path: Path, block: SheetSettings) -> None:
    unit = sections.particulars.unit
    document = FlowingDocument("Sections", block, sections.particulars)
    document.particulars()
    _plan(document, plan, unit)
    for table in section_tables(sections):
        document.table(table)
    _notes(document, sections.warnings)
    _section_sheets(document, sections.sections, unit)
    document.save(path)


def _plan(document: FlowingDocument, plan: PlanView, unit: LengthUnit) -> None:
    west, east, south, north = plan.bounds
    width = document.width - 2 * _AXIS_MM - 12
    height = min(_PLAN_MM, width * plan.aspect * (north - south) / (east - west))
    draw_plan(
        document.axes(_AXIS_MM + 4, document.reserve(height + 9) + 3, width, height), plan, unit
    )


def _notes(document: FlowingDocument, notes: Sequence[str]) -> None:
    if notes:
        document.heading("Notes", 8)
    for note in notes:
        document.paragraph(for_a_client(note))


def for_a_client(warning: str) -> str:
    """Drops the sentences that tell the surveyor what to set."""
    sentences = warning.removesuffix(".").split(". ")
    return ". ".join(each for each in sentences if "(--" not in each) + "."


def _section_sheets(
    document: FlowingDocument, sections: Sequence[Section], unit: LengthUnit
) -> None:
    """All sections have the same two round scales, so that they can be compared and measured."""
    per_page = 4 if len(sections) > 3 else 3
    slot = (document.page_room - _LEGEND_MM) / per_page
    width, height = document.width - _AXIS_MM, slot - _AROUND_SECTION_MM
    ranges_m = np.array([height_range_m([each]) for each in sections])
    widest_m = max(np.ptp(each.offsets_m) for each in sections)
    across = _round_scale(1000 * widest_m / width, unit)
    least_up = max(1150 * np.ptp(ranges_m, axis=1).max() / height, across / _MOST_EXAGGERATION)
    up = _round_scale(least_up, unit)
    whole_m, span_m = height_range_m(sections), height * up / 1000
    scales = (
        f"Horizontal {_scale_text(across, unit)} · vertical {_scale_text(up, unit)} · "
        f"exaggeration {across / up:.3g} × · print at 100 %"
    )
    for first in range(0, len(sections), per_page):
        document.new_page()
        top, handles = document.reserve(_LEGEND_MM), dict[str, object]()
        document.text(0, top - 2, scales, 7, color=SOFT)
        for at, each in enumerate(sections[first : first + per_page], first):
            down = document.reserve(slot)
            own_width = 1000 * np.ptp(each.offsets_m) / across
            left = _AXIS_MM + (width - own_width) / 2
            axes = document.axes(left, down + 9, own_width, height)
            draw_section(axes, each, unit)
            middle_m = np.mean(whole_m if np.ptp(whole_m) * 1.1 < span_m else ranges_m[at])
            axes.set_ylim(*unit.length(middle_m + np.array([-0.5, 0.5]) * span_m))
            document.text(left, down + 4, each.name, 9, weight="bold")
            document.text(left, down + 7.5, end_areas_text(each, unit), 6.5)
            handles |= dict(zip(*axes.get_legend_handles_labels()[::-1], strict=True))
        if handles:
            legend = document.axes(0, top, document.width, 5)
            legend.set_axis_off()
            layout = {
                "ncols": len(handles),
                "columnspacing": 1.2,
                "borderaxespad": 0,
                "borderpad": 0,
            }
            legend.legend(
                handles.values(), handles, loc="center left", fontsize=6.5, frameon=False, **layout
            )


def _round_scale(least: float, unit: LengthUnit) -> float:
    """In feet, a scale is a round number of feet to the inch."""
    base, sizes = (1, _METRIC_SCALES) if unit.is_metric else (12, _INCH_SCALES)
    decade = base * 10 ** math.floor(math.log10(least / base))
    return float(next(size * decade for size in sizes if size * decade >= least * (1 - 1e-9)))


def _scale_text(scale: float, unit: LengthUnit) -> str:
    return f"1:{scale:,g}" if unit.is_metric else f"1 in = {scale / 12:,g} ft"
