"""Sections as a CAD drawing. They are at full size and unexaggerated, so CAD measures them true."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import shapely

from ..export import drawing as cad
from ..kernel import Floats
from ..render.legend import round_step
from ..units import LengthUnit
from .figures import FORMAT_VERSION
from .ground import Particulars
from .sections import Section, Sections, end_areas_text, height_range_m

_LINES = {
    "survey": ("SECTION-SURVEY", cad.BLACK, 0.35),
    "earlier": ("SECTION-EARLIER", cad.BLUE, 0.18),
    "design": ("SECTION-DESIGN", cad.GREEN, 0.25),
    "allowance": ("SECTION-OVERDREDGE", cad.CYAN, 0.18),
}
_GRID, _TEXT = "SECTION-GRID", "SECTION-TEXT"
_IN_A_COLUMN = 10
_EXACT = 0.001  # a point that lies this near to a straight line is left out


def write_section_dxf(sections: Sections, path: Path) -> None:
    about, unit = sections.particulars, sections.particulars.unit
    drawing = cad.CadDrawing(unit)
    for layer in (*_LINES.values(), (_GRID, cad.GRAY, 0.13), (_TEXT, cad.BLACK, 0.18)):
        drawing.layer(*layer)
    width = unit.length(max(np.ptp(each.offsets_m) for each in sections.sections))
    letter = width / 100
    tallest = unit.length(max(np.ptp(height_range_m([each])) for each in sections.sections))
    step = round_step(max(tallest / 8, 1.6 * letter))
    for number, section in enumerate(sections.sections):
        column, row = divmod(number, _IN_A_COLUMN)
        corner = np.array([column * 1.25 * width, -row * (tallest + 2 * step + 10 * letter)])
        _draw(drawing, section, unit, corner, step, letter)
    for number, note in enumerate(reversed(_notes(about))):
        place = np.array([0, tallest + 2 * step + (8 + 2 * number) * letter])
        drawing.text(_TEXT, note, place, 1.2 * letter, align="LEFT")
    tags = {"ROSSURFACE_SECTIONS_FORMAT": str(FORMAT_VERSION), "SURVEY": about.surface}
    drawing.save(path, tags | {"VERTICAL_REFERENCE": about.datum})


def _notes(about: Particulars) -> list[str]:
    design = about.design.replace("−", "-")  # CAD's usual fonts have no minus sign
    facts = {"Survey": about.surface, "Earlier survey": about.earlier, "Design": design}
    return [
        *(f"{label}: {text}" for label, text in facts.items() if text),
        f"Heights: {about.datum}",
        "The sections are at full size, with no exaggeration.",
    ]


def _draw(
    drawing: cad.CadDrawing,
    section: Section,
    unit: LengthUnit,
    corner: Floats,
    step: float,
    letter: float,
) -> None:
    """`corner` is where the lower left of the section's grid goes."""
    x, (low, high) = unit.length(section.offsets_m), map(unit.length, height_range_m([section]))
    levels = np.arange(math.floor(low / step), math.floor(high / step) + 2) * step
    across = round_step(np.ptp(x) / 12)
    offsets = np.arange(math.ceil(x[0] / across - 1e-6), math.floor(x[-1] / across + 1e-6) + 1)
    origin = corner - (x[0], levels[0])
    for level in levels:
        drawing.polyline(_GRID, origin + np.array([(x[0], level), (x[-1], level)]))
        place = origin + np.array([x[0] - letter, level])
        drawing.text(_TEXT, f"{level:z.10g}", place, letter, align="MIDDLE_RIGHT")
    for offset in offsets * across:
        drawing.polyline(_GRID, origin + np.array([(offset, levels[0]), (offset, levels[-1])]))
        place = origin + np.array([offset, levels[0] - letter])
        drawing.text(_TEXT, f"{offset:z.10g}", place, letter, align="TOP_CENTER")
    for name, (layer, *_) in _LINES.items():
        for run in _runs(np.column_stack([x, unit.length(getattr(section, name))])):
            drawing.polyline(layer, origin + run)
    top = origin + np.array([x[0], levels[-1] + letter])
    drawing.text(_TEXT, section.name, top + np.array([0, 2 * letter]), 1.5 * letter, align="LEFT")
    if areas := end_areas_text(section, unit):
        drawing.text(_TEXT, areas, top, letter, align="LEFT")


def _runs(points: Floats) -> Iterator[Floats]:
    """Breaks a line wherever it has no height."""
    for run in np.split(points, np.flatnonzero(np.isnan(points[:, 1]))):
        if len(run := run[np.isfinite(run[:, 1])]) > 1:
            yield shapely.get_coordinates(shapely.LineString(run).simplify(_EXACT))
