"""Which file a name stands for, and the writing of several."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..engine import Survey
from ..errors import ExportError
from ..settings import Settings
from ..settings.export import ExportSettings
from ..survey.areas import Area
from . import clouds
from .cave_mesh import write_obj, write_ply
from .cells import write_cells
from .contents import Contents
from .contours import contours_beside, write_contours
from .files import check_replaceable
from .floor_mesh import write_floor
from .geotiff import write_geotiff

Writer = Callable[[Contents, Path], list[Path]]

_OF_BOTH: dict[str, Writer] = {
    ".tif": write_geotiff,
    ".tiff": write_geotiff,
    ".gpkg": write_contours,
}
_OF_BOTH |= dict.fromkeys(clouds.SUFFIXES, write_cells)
_OF_A_FLOOR = _OF_BOTH | {".ply": write_floor}
_OF_A_CAVE = _OF_BOTH | {".ply": write_ply, ".obj": write_obj}


@dataclass(frozen=True)
class Exported:
    paths: list[Path]
    warnings: list[str]
    lake: tuple[str, ...]  # a lake map's volume, and then its other figures
    is_whole: bool  # whether a file holds the surface itself, which may then be discarded


def check_format(path: Path, is_volume: bool) -> None:
    _writer(path, is_volume)


def check_choices(settings: Settings, choices: ExportSettings, is_lake: bool) -> None:
    """What can be told before there is a surface."""
    if is_lake and settings.is_volume:
        raise ExportError("A lake map is of a floor, and this is a cave: leave out the shore.")
    if (is_lake or choices.out_crs) and settings.is_relative and not settings.pin:
        wanted = "a shore" if is_lake else "another CRS"
        raise ExportError(f"A survey without GPS cannot take {wanted}: give it a Pin (--pin).")


def export_survey(
    survey: Survey,
    paths: Sequence[Path],
    choices: ExportSettings | None = None,
    shore: Sequence[Area] = (),
) -> Exported:
    """Each file in the format of its suffix. With a `shore`, they are all of the lake map.

    It replaces whatever is there, so the caller checks each path first.
    """
    is_volume, choices = survey.shells is not None, choices or ExportSettings()
    check_choices(survey.settings, choices, bool(shore))
    jobs = [(_writer(path, is_volume), path) for path in paths]
    writers = dict(reversed(jobs))  # each with its first file
    if shore and write_geotiff in writers and write_contours not in writers:
        jobs.append((write_contours, contours_beside(writers[write_geotiff])))
    contents = Contents(survey, choices, shore)
    written, problems = [], []
    for writer, path in jobs:  # one that fails must not cost the others
        try:
            written += writer(contents, path)
        except ExportError as error:
            problems.append(str(error))
    if problems:
        done = [f"Wrote only {', '.join(map(str, written))}."] * bool(written)
        raise ExportError(" ".join([*dict.fromkeys(problems), *done]))
    whole = {write_ply, write_obj} if is_volume else {write_geotiff}
    lake = contents.lake.summary if contents.lake else ()
    return Exported(written, contents.warnings, lake, not (shore or whole.isdisjoint(writers)))


def write_survey(survey: Survey, path: Path | str, overwrite: bool = False) -> list[Path]:
    """One export with no choices. Returns the files written."""
    check_format(Path(path), survey.shells is not None)
    check_replaceable(Path(path), overwrite)
    return export_survey(survey, [Path(path)]).paths


def _writer(path: Path, is_volume: bool) -> Writer:
    suffix = path.suffix.lower()
    if writer := (_OF_A_CAVE if is_volume else _OF_A_FLOOR).get(suffix):
        return writer
    if is_volume:
        raise ExportError(
            "Give a cave a name that ends in .ply, .obj, .tif, .laz, .las, .xyz or .gpkg, "
            f"not {path}."
        )
    hint = " An OBJ is of a cave, and needs --surfaces 3d." if suffix == ".obj" else ""
    raise ExportError(
        f"Give a name that ends in .tif, .laz, .las, .xyz, .gpkg or .ply, not {path}.{hint}"
    )
