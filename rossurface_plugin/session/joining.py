"""Checks that several sessions can share one surface."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..recording.folder import Recording
from ..settings import SPECS, Settings
from ..sources.readers import LAS, TABLES, format_of
from .replay import last_settings

_MUST_AGREE = ("surfaces", "vertical")
_OF_THE_VESSEL = ("lever_frd", "draft_m", "waterline_m", "lag_ms", "sound_speed", "range_m")
_OF_THE_DATUM = ("water_level_m", "tide", "tide_date", "tide_zone", "tide_unit", "geoid")


def inherited_by_files(files: Sequence[Path], recorded: Settings) -> Settings:
    """A table may come from another boat, or be corrected already. A bag needs the mount."""
    with suppress(InputError):  # reading will say why
        if all(format_of(path) in (*TABLES, LAS) for path in files):
            unset: dict[str, Any] = {name: getattr(Settings, name) for name in _OF_THE_VESSEL}
            return replace(recorded, **unset, sensors=None)
    return recorded


def on_the_datum_of(recorded: Settings, of_files: Settings) -> Settings:
    """The files begin the surface, and with no datum they would keep the recording's out of it."""
    if of_files.has_datum or not recorded.has_datum:
        return of_files
    names = (*_OF_THE_DATUM, "vertical") if recorded.vertical == "rtk" else _OF_THE_DATUM
    return replace(of_files, **{name: getattr(recorded, name) for name in names})


def check_joinable(recording: Recording, overrides: Mapping[str, str], settings: Settings) -> None:
    own = last_settings(recording, overrides, settings)
    if own.is_relative or settings.is_relative:
        raise InputError(
            "Surveys without GPS cannot be joined, because each has its own local zero."
        )
    verticals = {own.vertical, settings.vertical}
    names = _MUST_AGREE[: 1 if "auto" in verticals and "rtk" not in verticals else 2]
    if differing := [name for name in names if name in own.differences(settings)]:
        spec = SPECS[differing[0]]
        raise InputError(
            f"{recording.folder.name} was made with another {spec.label} (--{spec.flag}). "
            "Give one value for all the surveys."
        )


def check_no_tide_is_lost(
    recordings: Sequence[Recording], overrides: Mapping[str, str], latest: Settings
) -> None:
    """A surface takes the last day's datum. With none, an earlier day's tide is not applied."""
    for recording in () if latest.has_datum else recordings[:-1]:
        own = last_settings(recording, overrides, latest)
        if own.tide and own.unknowns == "ask":
            raise InputError(
                f"The tide of {recording.folder.name} cannot be applied, because "
                f"{recordings[-1].folder.name} has none. Give a Tide (--tide) for that day too."
            )
