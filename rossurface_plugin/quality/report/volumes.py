"""The report's volumes, reservoir capacity and sections."""

import math
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from matplotlib.figure import Figure

from ...engine import Survey
from ...progress import Progress, ignore_progress, part
from ...surface import Surface
from ...units import LengthUnit
from ...volumes import plots, products
from ...volumes.grids import GroundGrid, open_grid, survey_grid
from ...volumes.ground import ComparedGround, open_ground
from ...volumes.pdfs import for_a_client
from ...volumes.plan_view import PlanView, section_plan, volume_plan
from ...volumes.sections import Sections, end_areas_text, height_range_m, wants_sections
from ...volumes.settings import VolumeSettings
from ...volumes.tables import PLUS_MINUS, ResultTable
from ..inputs import QualityInputs
from .figures import data_url

_WIDTH_IN, _MOST_SECTIONS = 7.2, 24


@dataclass(frozen=True)
class Chapter:
    title: str
    text: Sequence[str]
    picture: tuple[str, str]  # a data URL, and its caption
    tables: Sequence[ResultTable]
    warnings: Sequence[str]  # as the surveyor gets them
    sections: Sequence[tuple[str, str]] = ()

    @property
    def notes(self) -> list[str]:
        return [for_a_client(each) for each in self.warnings]


def volume_chapters(
    inputs: QualityInputs,
    settings: VolumeSettings,
    open_shore: str | None = None,
    progress: Progress = ignore_progress,
    raster: Path | None = None,
) -> list[Chapter]:
    """Returns a chapter for each result that the settings ask for.

    `raster` is the GeoTIFF that the inputs were read from, if they were.
    """
    if not settings.has_results:
        return []
    with ExitStack() as opened:
        grid: GroundGrid
        if raster:
            grid = opened.enter_context(open_grid(raster))
        else:
            assert isinstance(inputs.cells, Surface)
            datum = inputs.vertical_reference, inputs.water_level_m
            survey = Survey(inputs.cells, inputs.crs, *datum, inputs.settings)
            survey = replace(survey, fills_under_cover=inputs.fills_under_cover)
            grid = survey_grid(survey, "This survey", settings, open_shore)
        return _chapters(opened.enter_context(open_ground(grid, settings)), progress)


def _chapters(ground: ComparedGround, progress: Progress) -> list[Chapter]:
    settings, unit, chapters = ground.settings, ground.unit, []
    if settings.has_design or settings.against or (settings.area and not settings.is_reservoir):
        volumes = products.VOLUMES.measure(ground, part(progress, 0, 0.5))
        picture = _plan(volume_plan(ground, volumes), unit), "The areas that were measured."
        tables = products.VOLUMES.tables(volumes)
        chapters.append(Chapter("Volumes", [PLUS_MINUS], picture, tables, volumes.warnings))
    if settings.is_reservoir:
        capacity = products.CAPACITY.measure(ground, part(progress, 0.5, 0.8))
        axes = Figure((_WIDTH_IN, 3.8), layout="constrained").subplots()
        plots.draw_capacity(axes, capacity, 8)
        picture = data_url(axes.figure), "The capacity and the area at each stage."
        text, tables = products.CAPACITY.summary(capacity), products.CAPACITY.tables(capacity)
        chapters.append(Chapter("Reservoir capacity", text, picture, tables, capacity.warnings))
    if wants_sections(ground):
        chapters.append(
            _sections(ground, products.SECTIONS.measure(ground, part(progress, 0.8, 1)))
        )
    return chapters


def _plan(plan: PlanView, unit: LengthUnit) -> str:
    west, east, south, north = plan.bounds
    height_in = min(0.6 + 5.6 * plan.aspect * (north - south) / (east - west), 4.6)
    axes = Figure((_WIDTH_IN, height_in), layout="constrained").subplots()
    plots.draw_plan(axes, plan, unit, 8)
    return data_url(axes.figure)


def _sections(ground: ComparedGround, found: Sections) -> Chapter:
    unit, pictures = ground.unit, []
    shown = found.sections[:: math.ceil(len(found.sections) / _MOST_SECTIONS)]
    low, high = map(unit.length, height_range_m(shown))
    margin = (high - low) / 15 + 0.05
    for section in shown:
        axes = Figure((_WIDTH_IN, 2.1), layout="constrained").subplots()
        plots.draw_section(axes, section, unit, 8)
        axes.set_ylim(low - margin, high + margin)
        plots.add_legend(axes, 7, columns=8)
        caption = " · ".join(filter(None, [section.name, end_areas_text(section, unit)]))
        pictures.append((data_url(axes.figure), caption))
    text = ["The heights in the sections are exaggerated."]
    if len(shown) < len(found.sections):
        text.append(f"{len(shown)} of the {len(found.sections)} sections are drawn here.")
    plan = _plan(section_plan(ground, found), unit), "Each section's name stands at its left end."
    tables = products.SECTIONS.tables(found)
    return Chapter("Sections", text, plan, tables, found.warnings, pictures)
