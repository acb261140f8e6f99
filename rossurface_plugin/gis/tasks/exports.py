"""Writes the surface or its points in the background, while the survey continues."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from qgis.PyQt.QtCore import QObject, pyqtSignal

from ...engine import BATCH_POINTS, Engine, Status, Survey
from ...errors import DatumShiftError, ExportError, InputError, UnknownValueError
from ...export import Exported, export_survey
from ...export.placed_points import writing_points
from ...session import SurveyProject
from ...session.rebuild import unthinned
from ...settings import Settings
from ...settings.export import ExportSettings
from ...survey.areas import Area
from ..translation import tr
from .controller import Controller
from .job import Job, JobSlot
from .session import SurveySession

_UNFINISHED = tr("The exported surface is incomplete, because the replay had not finished.")


@dataclass(frozen=True)
class _Snapshot:
    survey: Survey
    status: Status
    settings: Settings
    project: SurveyProject | None  # to rebuild from, if the surface is provisional
    last_part: Callable[[], int | None]

    @classmethod
    def of(cls, session: SurveySession) -> "_Snapshot":
        engine, status = session.engine, session.engine.status()
        can_rebuild = status.is_provisional and session.survey_project.is_whole
        project = session.survey_project.copy() if can_rebuild else None
        last_part = session.run.cut() if project and session.run else lambda: None
        survey = replace(engine.survey(), is_unrecorded=not session.survey_project.is_whole)
        return cls(survey, status, engine.settings, project, last_part)


class Exports(QObject):
    done = pyqtSignal(object)  # an Exported
    rebuilding = pyqtSignal()  # a provisional surface is rebuilt first
    questioned = pyqtSignal(object)  # the error of a refused export, which an answer can mend

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._controller = controller
        self._job = JobSlot()
        self._build = 0
        self._rebuilt: tuple[object, Survey] | None = None  # reused by the next export
        self._again: Callable[[float], None] | None = None  # the last export, with a tolerance
        controller.cleared.connect(self._forget)
        controller.restarted.connect(self._forget)

    @property
    def is_busy(self) -> bool:
        return self._job.is_busy

    def surface(
        self, path: Path, choices: ExportSettings | None = None, shore: Sequence[Area] = ()
    ) -> None:
        self.of_survey(
            lambda survey, _: export_survey(survey, [path], choices, shore), self.done.emit
        )
        self._again = lambda tolerance_m: self.surface(path, _within(choices, tolerance_m), shore)

    def repeat_within(self, tolerance_m: float) -> bool:
        """Starts the last work again with this CRS tolerance, if that was a plain export."""
        if again := self._again:
            again(tolerance_m)
        return bool(again)

    def of_survey(
        self, write: Callable[[Survey, Status], Exported], then: Callable[[Exported], None]
    ) -> None:
        """Runs `write` on the current surface, which is rebuilt first if it is provisional."""
        controller, build = self._controller, self._build
        if not controller.has_surface or self.is_busy:
            return
        is_finished = controller.survey_project.is_played
        pending: Future[_Snapshot] = Future()

        def take_snapshot(session: SurveySession) -> None:
            try:
                pending.set_result(_Snapshot.of(session))
            except Exception as error:  # the export fails, and the survey goes on
                pending.set_exception(error)

        def work(job: Job) -> tuple[Exported, int]:
            snapshot = pending.result()
            survey, warnings = snapshot.survey, [] if is_finished else [_UNFINISHED]
            try:
                survey = self._unthinned(snapshot, build, job)
            except InputError as error:
                warnings.append(
                    tr("The surface could not be rebuilt. {problem}").format(problem=error)
                )
            survey.check_known()
            exported = write(survey, snapshot.status)
            exported = replace(exported, warnings=[*exported.warnings, *warnings])
            return exported, snapshot.status.points_used

        def succeeded(result: tuple[Exported, int]) -> None:
            if self._build == build and result[0].is_whole:
                controller.points_exported = result[1]
            then(result[0])

        controller.command(take_snapshot)
        self._start(work, succeeded)

    def points(self, path: Path, choices: ExportSettings) -> None:
        controller = self._controller
        if controller.can_rebuild and not self.is_busy:
            project = controller.survey_project.copy()
            self._start(
                partial(_points, project, controller.settings, path, choices), self.done.emit
            )
            self._again = lambda tolerance_m: self.points(path, _within(choices, tolerance_m))

    def close(self) -> None:
        self._job.abandon()
        self._rebuilt = self._again = None

    def _unthinned(self, snapshot: _Snapshot, build: int, job: Job) -> Survey:
        """This runs on the job's thread."""
        status, settings, rebuilt = snapshot.status, snapshot.settings, self._rebuilt
        if snapshot.project is None:
            return snapshot.survey
        made_of = build, status.messages, status.left_out, settings, snapshot.project.sections
        if rebuilt is None or rebuilt[0] != made_of:
            self.rebuilding.emit()
            how = job.isCanceled, job.report_progress, snapshot.last_part()
            try:
                engine = unthinned(snapshot.project, settings, status, *how)
            finally:
                _raise_if_cancelled(job)
            rebuilt = self._rebuilt = made_of, engine.survey()
        return rebuilt[1]

    def _start(self, work: Callable[[Job], object], succeeded: Callable[..., None]) -> None:
        def attempt(job: Job) -> object:
            try:
                return work(job)
            except (DatumShiftError, UnknownValueError) as error:
                return error.with_traceback(None)  # which holds the copy of the surface

        def done(result: object, problem: str) -> None:
            if problem or isinstance(result, InputError):
                self._controller.failed.emit(problem or str(result))
            elif result:
                succeeded(result)
            self._controller.changed.emit()
            if isinstance(result, InputError):
                self.questioned.emit(result)

        self._again = None
        self._job.start(tr("Exporting"), attempt, done)
        self._controller.changed.emit()

    def _forget(self) -> None:
        self._build += 1
        self._rebuilt = None


def _within(choices: ExportSettings | None, tolerance_m: float) -> ExportSettings:
    return replace(choices or ExportSettings(), crs_tolerance_m=tolerance_m)


def _points(
    project: SurveyProject, settings: Settings, path: Path, choices: ExportSettings, job: Job
) -> Exported:
    engine = Engine(settings, BATCH_POINTS)
    with writing_points(engine, [path], choices) as written:
        project.play_into(engine, job.isCanceled, job.report_progress, [None])
        _raise_if_cancelled(job)
    return Exported([path], written.warnings, lake=(), is_whole=False)


def _raise_if_cancelled(job: Job) -> None:
    if job.isCanceled():
        raise ExportError(tr("The export was cancelled."))  # so that no file is left
