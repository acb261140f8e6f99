"""Which file a name stands for."""

from pathlib import Path

from ..engine import Survey
from ..errors import ExportError
from .geotiff import write_geotiff
from .meshes import write_obj, write_ply

_GEOTIFF = (".tif", ".tiff")
_MESHES = {".ply": write_ply, ".obj": write_obj}


def check_format(path: Path, is_volume: bool) -> None:
    suffix = path.suffix.lower()
    if suffix in _GEOTIFF or (is_volume and suffix in _MESHES):
        return
    if is_volume:
        raise ExportError(f"Give a cave a name that ends in .ply, .obj or .tif, not {path}.")
    hint = " A mesh needs --surfaces 3d." if suffix in _MESHES else ""
    raise ExportError(f"The surface is a GeoTIFF: give a name that ends in .tif, not {path}.{hint}")


def write_survey(survey: Survey, path: Path | str) -> list[Path]:
    """In the format of the name's suffix. Returns the files written."""
    path = Path(path)
    check_format(path, survey.shells is not None)
    if write_mesh := _MESHES.get(path.suffix.lower()):
        return write_mesh(survey, path)
    return write_geotiff(survey, path)
