"""From recordings, bags, logs and tables to a surface on the disk."""

from ..engine import BATCH_POINTS, Engine
from ..progress import Progress, ignore_progress
from .inputs import Inputs, play
from .outcome import Cancelled, Outcome, stop_if
from .targets import Targets


def build_surface(
    inputs: Inputs,
    targets: Targets,
    progress: Progress = ignore_progress,
    cancelled: Cancelled = bool,
) -> Outcome:
    survey_project, settings = inputs.open()
    targets.check(settings, inputs.files(settings))
    engine = Engine(settings, BATCH_POINTS)
    with targets.writing_points(engine):
        play(survey_project, engine, progress, cancelled)
        stop_if(cancelled)
    outcome = targets.outcome(engine, targets.write(engine.survey()))
    outcome.warnings.extend(inputs.active_warnings(engine.status()))
    return outcome
