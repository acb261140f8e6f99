"""Puts a calibration where later surveys, and later runs over this one, will find it."""

import re
from pathlib import Path

from filelock import Timeout

from ..errors import ExportError
from ..export.files import as_export_error, replacing
from ..session import SurveyProject
from ..settings import SPECS
from ..settings.setups import read_setup, setup_text
from ..text.encoding import decoded
from .result import Calibration


def keep_in_setup(calibration: Calibration, path: Path) -> None:
    """A new file gets all the settings. One that exists keeps its other lines as they are."""
    with replacing(path) as draft:
        if path.exists():
            text = _rewritten(path, calibration)
        else:
            text = setup_text(calibration.applied_to(calibration.tested))
        draft.write_text(text, "utf-8")


def keep_in_recordings(calibration: Calibration, survey_project: SurveyProject) -> list[Path]:
    """As a correction of each that took part. Returns their folders."""
    folders = []
    for recording in survey_project.recordings:
        alone = survey_project.copy()
        alone.files, alone.recordings = [], [recording]
        if calibration.was_tested_with(alone.settings(calibration.tested)):
            with as_export_error(recording.folder):
                try:
                    with recording.lock():
                        alone.correct(calibration.texts)
                except Timeout:
                    raise ExportError(
                        f"{recording.folder} is still being recorded: apply this in the dock, or "
                        "when the survey has ended."
                    ) from None
            folders.append(recording.folder)
    return folders


def _rewritten(path: Path, calibration: Calibration) -> str:
    read_setup(path)  # so that no other kind of file is written over
    text = decoded(path.read_bytes()).rstrip("\n") + "\n"
    for name, value in calibration.texts.items():
        flag = SPECS[name].flag
        line = f'{flag} = "{value}"'
        key = rf"""^[ \t]*["']?[ \t]*(--)?{flag}[ \t]*["']?[ \t]*=[ \t]*"""
        old = r"""(\[[^\]]*\]|"{3}[^"]*"{3}|'{3}[^']*'{3}|"[^"]*"|'[^']*'|[^\s#]+)"""
        text, count = re.subn(key + old, line, text, count=1, flags=re.M | re.I)
        text += "" if count else f"{line}\n"
    return text
