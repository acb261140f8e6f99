"""The patch test of files or recordings, and the keeping of its result."""

from pathlib import Path

from ..calibration import calibrate, keep_in_recordings, keep_in_setup
from ..errors import InputError
from ..export import check_writable
from ..progress import Progress, ignore_progress
from ..settings.setups import read_setup
from .inputs import Inputs
from .outcome import Cancelled, Outcome


def calibrate_survey(
    inputs: Inputs,
    corrects: bool = False,
    setup: Path | None = None,
    progress: Progress = ignore_progress,
    cancelled: Cancelled = bool,
) -> Outcome:
    """If it `corrects`, the recordings take the result. So does the file `setup`."""
    survey_project, settings = inputs.open()
    if corrects and not survey_project.recordings:
        raise InputError(
            "Only a recording can be corrected: for bags and logs, save a set-up (--save-settings)."
        )
    if setup:
        check_writable(setup)
        if setup.exists():
            read_setup(setup)
    found = calibrate(survey_project, settings, progress, cancelled)
    lines = found.lines()
    if corrects and found.has_estimates:
        lines += [f"Corrected {folder}" for folder in keep_in_recordings(found, survey_project)]
    if setup:
        keep_in_setup(found, setup)
        lines.append(f"Wrote {setup}")
    return Outcome(lines, list(found.warnings), found.figures())
