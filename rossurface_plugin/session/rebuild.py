"""A logbook played on an engine of its own, for an export."""

from ..engine import Engine, Status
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
    """With the messages that the live surface left out. Raises InputError if it cannot be had."""
    engine = Engine(settings)
    survey_project.play_into(engine, cancelled, progress, [last_part])
    if cancelled():
        raise InputError("The rebuild was stopped.")
    if engine.status().messages < thinned.messages:
        raise InputError("The recording holds less than the live surface.")
    engine.check_surface()
    return engine
