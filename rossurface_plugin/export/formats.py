"""Exporting one survey to several files, each in the format of its suffix."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import ExportError
from ..settings import Settings
from ..settings.checks import crs_on_earth
from ..settings.export import ExportSettings
from .files import check_replaceable
from .writers import CAVE, CONTOURS, FLOOR, GEOTIFF, SOUNDINGS, writer_for

if TYPE_CHECKING:
    from ..engine import Survey
    from ..survey.areas import Area


@dataclass(frozen=True)
class Exported:
    paths: list[Path]
    warnings: list[str]
    lake: tuple[str, ...]  # a lake map's volume, and then its other figures
    is_whole: bool  # whether a file holds the surface itself, which may then be discarded
    remarks: Sequence[str] = ()  # which datum shift was used


def check_format(path: Path, is_volume: bool) -> None:
    writer_for(path, CAVE if is_volume else FLOOR)


def check_choices(settings: Settings, choices: ExportSettings, is_lake: bool) -> None:
    """Makes the checks that need no surface yet."""
    if is_lake and settings.is_volume:
        raise ExportError("A lake map needs a floor, and this is a cave. Leave out the shore.")
    if choices.open_shore and not is_lake:
        raise ExportError("Dams and open shore (--open-shore) need a Shore (--shore).")
    if is_lake and choices.depth_level_m is not None:
        raise ExportError(
            "A lake map's depths count from the water at its shore. Empty Depths below "
            "(--depth-level)."
        )
    if (is_lake or choices.target_crs) and settings.is_relative and not settings.pin:
        wanted = "a shore" if is_lake else "another CRS"
        raise ExportError(f"A survey without GPS cannot use {wanted}. Give it a Pin (--pin).")


def check_crs_suits(path: Path, settings: Settings, choices: ExportSettings) -> None:
    writer = writer_for(path, CAVE if settings.is_volume else FLOOR)
    if writer.needs_globe and settings.is_relative and not settings.pin:
        raise ExportError(f"{path} needs a place on the globe. Give the survey a Pin (--pin).")
    if writer.needs_grid and choices.out_crs and crs_on_earth(choices.out_crs).is_geographic:
        raise ExportError(
            f"{path} needs a projected CRS. Choose one as the Export CRS (--out-crs), or none."
        )


def export_survey(
    survey: Survey,
    paths: Sequence[Path],
    choices: ExportSettings | None = None,
    shore: Sequence[Area] = (),
) -> Exported:
    """With a `shore`, every file holds the lake map.

    Existing files are replaced, so the caller checks each path first.
    """
    from .cells import write_cells  # these are slow to import
    from .contents import checked_contents
    from .geopackage import contours_beside

    kind, choices = FLOOR if survey.shells is None else CAVE, choices or ExportSettings()
    check_choices(survey.settings, choices, bool(shore))
    paths, writers = list(paths), [writer_for(path, kind) for path in paths]
    if shore and GEOTIFF in writers and CONTOURS not in writers:
        paths.append(contours_beside(paths[writers.index(GEOTIFF)]))
        writers.append(CONTOURS)
    contents = checked_contents(survey, choices, shore)
    written: list[Path] = []
    problems = []
    for writer, path in zip(writers, paths, strict=True):
        write = write_cells if SOUNDINGS in writer.labels else writer.load()
        try:
            if writer.needs_globe or writer.needs_grid:
                check_crs_suits(path, survey.settings, choices)
            written += write(contents, path)
        except ExportError as error:  # the other files are still written
            problems.append(str(error))
    if problems:
        if written:
            problems.append(f"Wrote only {', '.join(map(str, written))}.")
        raise ExportError(" ".join(dict.fromkeys(problems)))
    is_whole = not shore and any(writer.preserves is kind for writer in writers)
    lake = contents.lake.summary(contents.unit) if contents.lake else ()
    return Exported(written, contents.warnings, lake, is_whole, contents.remarks)


def write_survey(survey: Survey, path: Path | str, overwrite: bool = False) -> list[Path]:
    """Exports to one path with the default choices, and returns the files written."""
    check_format(Path(path), survey.shells is not None)
    check_replaceable(Path(path), overwrite)
    return export_survey(survey, [Path(path)]).paths
