"""Runs work in the background as a QGIS task."""

import threading
import traceback
from collections.abc import Callable
from typing import Any

from qgis.core import Qgis, QgsApplication, QgsMessageLog, QgsTask

from ...errors import RosSurfaceError
from .. import NAME
from ..translation import tr

_UNLOAD_WAIT_S = 30.0  # a kernel that is being compiled cannot be interrupted

Work = Callable[["Job"], Any]
Done = Callable[[Any, str], None]  # takes the result, and the error message or ""


def attempt(work: Callable[[], Any]) -> tuple[Any, str]:
    """Returns the result and "", or None and the error message."""
    try:
        return work(), ""
    except RosSurfaceError as error:
        return None, str(error)
    except Exception as error:
        QgsMessageLog.logMessage(traceback.format_exc(), NAME, Qgis.MessageLevel.Critical)
        problem = tr("An unexpected {error} occurred. See the QGIS message log for details.")
        return None, problem.format(error=type(error).__name__)


class Job(QgsTask):
    """Runs `work`, and then calls `done` on the GUI thread with the result and any error."""

    def __init__(self, title: str, work: Work, done: Done) -> None:
        # Without CancelWithoutPrompt, QGIS would not quit during a survey.
        flags = QgsTask.Flag.CanCancel | QgsTask.Flag.CancelWithoutPrompt | QgsTask.Flag.Silent
        super().__init__(f"{NAME}: {title}", flags)
        self._work = work
        self._done: Done | None = done
        self._result: Any = None
        self._problem = ""
        self._running = threading.Lock()

    def start(self) -> "Job":
        QgsApplication.taskManager().addTask(self)
        return self

    def report_progress(self, share: float) -> None:
        self.setProgress(100 * share)

    def abandon(self) -> None:
        """Cancels the work and waits until it has ended. `done` is not called."""
        self._done = None
        self.cancel()
        if self._running.acquire(timeout=_UNLOAD_WAIT_S):
            self._running.release()

    def run(self) -> bool:
        # pyproj frees its per-thread context when a task ends, yet goes on using it when Qt
        # reuses the thread, and QGIS crashes. So each task does its work on a fresh thread.
        with self._running:
            if not self.isCanceled():
                worker = threading.Thread(target=self._attempt, name="rossurface-job", daemon=True)
                worker.start()
                pool = QgsApplication.taskManager().threadPool()
                pool.releaseThread()  # or a day's survey would keep other tasks waiting
                worker.join()
                pool.reserveThread()
        return True

    def _attempt(self) -> None:
        self._result, problem = attempt(lambda: self._work(self))
        self._problem = "" if self.isCanceled() else problem  # cancelling can cause errors

    def finished(self, _: bool) -> None:
        done, result, self._done, self._result = self._done, self._result, None, None
        if done:
            done(result, self._problem)


class JobSlot:
    """Holds the one job that its owner runs at a time."""

    _job: Job | None = None

    @property
    def is_busy(self) -> bool:
        return self._job is not None

    def start(self, title: str, work: Work, done: Done) -> Job:
        def finish(result: Any, problem: str) -> None:
            self._job = None
            done(result, problem)

        self._job = Job(title, work, finish).start()
        return self._job

    def cancel(self) -> None:
        if self._job:
            self._job.cancel()

    def abandon(self) -> None:
        if self._job:
            self._job.abandon()
        self._job = None
