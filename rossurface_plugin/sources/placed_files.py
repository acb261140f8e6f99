"""Checks that files of finished soundings fit the settings, each other and the other inputs."""

from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError
from ..events import VerticalReference
from ..settings import Settings
from .alignment import Logs
from .log_selection import may_float
from .swath import SwathFile
from .tables import SoundingFile


def check_settings(path: Path, settings: Settings) -> None:
    if settings.is_volume or settings.is_relative:
        raise InputError(
            f"{path} holds a georeferenced floor. Set Surface type (--surfaces) to floor "
            "and Navigation (--navigation) to absolute."
        )
    if settings.vertical == "rtk":
        raise InputError(f"{path} has no RTK fixes. Choose another Height source (--vertical).")


def check_one_datum(tables: Sequence[SoundingFile]) -> None:
    stated = {each.vertical_datum: each.path.name for each in tables}
    if len(stated.keys() - {""}) > 1:
        one, other, *_ = (f"{name} from {datum}" for datum, name in stated.items() if datum)
        raise InputError(
            f"Heights count in {one}, and in {other}. Convert the files to one vertical datum, "
            "or open them separately."
        )


def check_references(
    placed: Sequence[SoundingFile | SwathFile], raw: Sequence[Path], logs: Logs, settings: Settings
) -> list[str]:
    """`raw` are the inputs that are yet to be georeferenced. Returns the warnings."""
    references = {each.vertical_reference: each.path.name for each in placed}
    if raw:
        is_afloat = settings.vertical == "water" or (
            settings.vertical == "auto" and all(map(may_float, logs.values()))
        )
        reference = VerticalReference.WATER if is_afloat else VerticalReference.VEHICLE
        references[reference] = raw[0].name
    if len(references) > 1 and not settings.has_datum:
        one, other, *_ = (f"{name} from {each.value}" for each, name in references.items())
        raise InputError(
            f"Heights count in {one}, and in {other}. Give the Water level (--water-level) "
            "that ties them together, or open the files separately."
        )
    if settings.tide and (name := references.get(VerticalReference.TABLE)):
        return [f"{name} holds finished heights, so the tide was not added to them."]
    return []
