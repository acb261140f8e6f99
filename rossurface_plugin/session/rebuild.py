"""Rebuilds a live surface from its recording, if it is thinned or has the quick ground."""

from ..engine import BATCH_POINTS, Engine, Status
from ..errors import InputError
from ..progress import Cancelled, Progress
from ..settings import Settings
from .project import SurveyProject


def unthinned(
    survey_project: SurveyProject,
    settings: Settings,
    thinned: Status,
    cancelled: Cancelled,
    progress: Progress,
    last_part: int | None = None,
) -> Engine:
    """Returns a new engine that has every message. Raises InputError if the rebuild fails."""
    engine = Engine(settings, BATCH_POINTS)
    survey_project.play_into(engine, cancelled, progress, [last_part])
    if cancelled():
        raise InputError("The rebuild was stopped.")
    if engine.status().messages < thinned.messages:
        raise InputError("The recording holds less than the live surface.")
    engine.check_surface()
    return engine
