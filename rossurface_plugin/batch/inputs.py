"""The inputs of a batch job: files, the settings that were given, and what to leave out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from ..calibration import keep_adjusted
from ..engine import Engine, Status
from ..engine.unknown_values import check_known
from ..errors import InputError, SettingError
from ..job import SavedJob, check_job_target, write_job
from ..progress import Cancelled, Progress, part
from ..recording.edits import Rejection
from ..sensors import PointStatus
from ..session import SurveyProject
from ..settings import Settings
from ..settings.attachments import attachments_of
from ..survey.areas import Area
from .jobs import checked_job, job_among

_EVER_S = 2.0**33
_ADJUSTING = 0.7  # its share of the progress


@dataclass(frozen=True)
class Inputs:
    paths: Sequence[Path]  # one of them may be a job
    values: Mapping[str, Any]  # settings by name, which override a recording's own
    rejections: Sequence[Rejection] = ()
    with_cleared: bool = False
    also_read: Sequence[Path | None] = ()  # such as area files

    @property
    def job_path(self) -> Path | None:
        return job_among(self.paths)

    def open(self) -> tuple[SurveyProject, Settings]:
        job, added = self._job
        if not (job.inputs or added):
            raise InputError("Give a recording, a bag, a log or a table.")
        survey_project, settings = job.open(Settings(), self.values, added)
        if self.with_cleared:
            survey_project.keep_cleared_soundings()
        survey_project.rejections = list(
            dict.fromkeys([*survey_project.rejections, *self.rejections])
        )
        return survey_project, settings

    def files(self, settings: Settings) -> list[Path]:
        """No output may replace these."""
        named = [*self._job[0].files, *named_files(settings)]
        return [*self.paths, *filter(None, self.also_read), *named]

    def check_job_target(
        self, path: Path, survey_project: SurveyProject, settings: Settings, overwrite: bool
    ) -> None:
        """The job that was read may be saved again under its own name."""
        own = self.job_path
        is_own = bool(own and path.exists() and path.samefile(own))
        read = [each for each in self.files(settings) if each != own]
        check_job_target(path, SavedJob.of(survey_project, settings), overwrite or is_own, read)

    @cached_property
    def _job(self) -> tuple[SavedJob, Sequence[Path]]:
        if (path := self.job_path) is None:
            return SavedJob(), self.paths
        return checked_job(path, [each for each in self.paths if each != path], self.values)

    def warnings(self, status: Status) -> list[str]:
        if self.rejections and not status.points[PointStatus.REJECTED]:
            return ["Nothing was rejected. Check the areas, the date and the time zone."]
        return []


def save_job(survey_project: SurveyProject, settings: Settings, path: Path) -> str:
    """Returns the line that tells the user."""
    write_job(SavedJob.of(survey_project, settings), path)
    return f"Saved the job as {path}"


def named_files(settings: Settings) -> list[Path]:
    names = (settings.reference, *attachments_of(settings).values())
    return [Path(name) for name in names if name]


def play(
    survey_project: SurveyProject, engine: Engine, progress: Progress, cancelled: Cancelled
) -> None:
    """Adjusts first, if that is wanted. Reports progress only once there is a surface."""
    if keep_adjusted(survey_project, engine.settings, part(progress, 0, _ADJUSTING), cancelled):
        progress = part(progress, _ADJUSTING, 1)
    is_long = engine.settings.filters_ground  # its first pass builds no surface

    def report(share: float) -> None:
        check_known(engine.unknown)  # so that a long survey is refused at its start
        if is_long or engine.has_surface:
            progress(share)

    survey_project.play_into(engine, cancelled, report)
    check_known(engine.unknown)


def rejections_of(areas: Iterable[Area], times: Iterable[str]) -> list[Rejection]:
    by_place = [Rejection(0, _EVER_S, area.shape.wkt) for area in areas]
    return [*by_place, *(Rejection(*_span_s(text)) for text in times)]


def _span_s(text: str) -> tuple[float, float]:
    try:
        first, last = (each.strip() for each in text.split("/"))
        start = datetime.fromisoformat(first)
        end = datetime.fromisoformat(f"{start:%Y-%m-%d}T{last}" if last[2:3] == ":" else last)
        if start.tzinfo is None or end.tzinfo is None:  # a zone on either holds for both
            zone = start.tzinfo or end.tzinfo
            start, end = start.replace(tzinfo=zone), end.replace(tzinfo=zone)
        return start.timestamp(), end.timestamp()
    except (ValueError, OverflowError, OSError):
        raise SettingError(
            f"The times to reject (--reject-time) cannot be read: {text[:80]!r}. Write them as "
            "2026-06-01T14:02/14:05:30."
        ) from None
