"""A mission as a file."""

from pathlib import Path

from ..errors import ExportError
from ..survey.missions.mission import Mission
from ..survey.missions.text import FORMATS
from .files import check_writable, replacing


def check_mission_target(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise ExportError(f"A mission's name ends in {', '.join(FORMATS)}, and {path} does not.")
    check_writable(path)


def write_mission(mission: Mission, path: Path | str) -> None:
    """The path's suffix chooses the format."""
    path = Path(path)
    check_mission_target(path)
    with replacing(path) as draft:
        draft.write_text(FORMATS[path.suffix.lower()](mission), encoding="utf-8")
