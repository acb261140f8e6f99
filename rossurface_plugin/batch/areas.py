"""Plans survey lines over areas, and measures how much of them a surface covers."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..export.mission import check_mission_target, write_mission
from ..progress import Progress, ignore_progress, part
from ..survey.areas import Area
from ..survey.coverage.gaps import HOLIDAY_CELLS
from ..survey.coverage.shares import Coverage, Covered
from ..survey.coverage.surface_files import read_tally
from ..survey.planning.heights import HeightFile
from ..survey.planning.infill import plan_infill
from ..survey.planning.plan import Plan, Position
from ..survey.planning.planner import plan_survey
from ..survey.settings import CoverageSettings, PlanSettings
from .outcome import Outcome


def cover(
    surface: Path,
    areas: Sequence[Area],
    settings: CoverageSettings,
    progress: Progress = ignore_progress,
) -> tuple[Covered, Outcome]:
    tally = read_tally(surface, areas, part(progress, 0, 0.4))
    covered = Coverage(areas, tally, settings, part(progress, 0.4, 0.9)).covered()
    covered = replace(covered, path=surface)
    progress(1)
    lines, holiday_m = covered.lines, HOLIDAY_CELLS * tally.cell_m
    if settings.gap_m is None and covered.gap_m > holiday_m:
        lines.append(
            "Narrower holes are filled, but the report counts them as gaps. To see those, set "
            f"Gap size (--gap-size) to {holiday_m:.6g}."
        )
    return covered, Outcome(lines, [], covered.figures)


def plan_missions(
    areas: Sequence[Area],
    settings: PlanSettings,
    outs: Sequence[Path],
    position: Position | None = None,
    covered: Covered | None = None,
    progress: Progress = ignore_progress,
) -> tuple[Plan, Outcome]:
    """Plans the survey lines, or only the infill of the gaps if `covered` is given."""
    for path in outs:
        check_mission_target(path)
    if covered:
        surface = HeightFile(covered.path) if covered.path else None
        plan = plan_infill(areas, covered.gaps, covered.crs, settings, position, progress, surface)
    else:
        plan = plan_survey(areas, settings, position, progress)
    progress(1)  # the last chance to stop with nothing written
    for path in outs:
        write_mission(plan.mission, path)
    names = [each.name for each in areas]
    lines = [f"{', '.join(names[:10])}: {plan.headline} · {plan.detail}"]
    if outs:
        lines.append(f"Wrote {', '.join(map(str, outs))}")
    return plan, Outcome(lines, list(plan.warnings), {"areas": names} | plan.figures)
