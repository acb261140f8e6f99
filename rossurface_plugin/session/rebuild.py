"""A logbook played on an engine of its own, for an export."""

from collections.abc import Callable

from ..engine import Engine, Status
from ..errors import InputError
from ..settings import Settings
from .project import SurveyProject


def play_all(
    survey_project: SurveyProject,
    engine: Engine,
    cancelled: Callable[[], bool],
    tell: Callable[[int], None],
    last_part: int | None = None,
) -> None:
    """`tell` hears each new per cent. A recording that is growing is played to `last_part`."""
    percent = 0
    for event in survey_project.play_in_stretches(engine, cancelled, [last_part]):
        engine.feed(event)
        if percent != (percent := int(100 * survey_project.progress)):
            tell(percent)
    engine.finish()


def unthinned(
    survey_project: SurveyProject,
    settings: Settings,
    thinned: Status,
    cancelled: Callable[[], bool],
    tell: Callable[[int], None],
    last_part: int | None = None,
) -> Engine:
    """With the messages that the live surface left out. Raises InputError if it cannot be had."""
    engine = Engine(settings)
    play_all(survey_project, engine, cancelled, tell, last_part)
    if cancelled():
        raise InputError("The rebuild was stopped.")
    if engine.status().messages < thinned.messages:
        raise InputError("The recording holds less than the live surface.")
    engine.check_surface()
    return engine
