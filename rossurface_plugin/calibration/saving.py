"""Saves a calibration in a set-up file or in recordings."""

from pathlib import Path

from filelock import Timeout

from ..errors import ExportError
from ..export.files import as_export_error, replacing
from ..session import SurveyProject
from ..settings.setups import setup_text, updated_setup_text
from .result import Calibration


def keep_in_setup(calibration: Calibration, path: Path) -> None:
    """A new file gets all the settings. One that exists keeps its other lines as they are."""
    with replacing(path) as draft:
        if path.exists():
            text = updated_setup_text(path, calibration.texts)
        else:
            text = setup_text(calibration.applied_to(calibration.tested))
        draft.write_text(text, "utf-8")


def keep_in_recordings(calibration: Calibration, survey_project: SurveyProject) -> list[Path]:
    """Stores it as a correction in each recording that was calibrated. Returns their folders."""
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
                        f"{recording.folder} is still being recorded. Apply this in the dock, or "
                        "when the survey has ended."
                    ) from None
            folders.append(recording.folder)
    return folders
