"""The placed points of a survey, from a replay on an engine of its own."""

from pathlib import Path

from ..engine import Engine
from ..errors import ExportError
from ..export import Exported, writing_points
from ..logbook import Logbook
from ..settings import Settings
from .tasks import Job


def replay_points(
    logbook: Logbook, settings: Settings, path: Path, crs: str | None, job: Job
) -> Exported:
    engine, percent = Engine(settings), 0
    with writing_points(engine, [path], crs) as written:
        for event in logbook.play(engine, job.isCanceled):
            engine.feed(event)
            if int(100 * logbook.progress) != percent:
                job.setProgress(percent := int(100 * logbook.progress))
        if job.isCanceled():
            raise ExportError("The export was cancelled.")  # so that no file is left
    return Exported([path], written.warnings, lake=(), is_whole=False)
