"""Background threads that run one piece of work at a time."""

import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, Generic, TypeVar

from qgis.core import Qgis, QgsMessageLog
from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal

from . import NAME
from .tasks.job import attempt

_POLL_MS = 40
Result = TypeVar("Result")


class Worker(Generic[Result]):
    def __init__(self, name: str, period_s: float = 0.25) -> None:
        self._period_s = period_s
        self._pool = ThreadPoolExecutor(1, f"rossurface-{name}")
        self._work: Future[Result] | None = None
        self._due_s = 0.0
        self._closing = threading.Event()
        self.is_closing = self._closing.is_set

    @property
    def is_idle(self) -> bool:
        return self._work is None

    @property
    def is_free(self) -> bool:
        return self.is_idle and time.monotonic() >= self._due_s

    def begin(self, work: Callable[[], Result]) -> None:
        self._work, self._due_s = self._pool.submit(work), time.monotonic() + self._period_s

    def take_result(self) -> Result | None:
        """Returns the result if it is ready. A failure is only logged, so the survey goes on."""
        if self._work is None or not self._work.done():
            return None
        work, self._work = self._work, None
        if error := work.exception():
            report = "".join(traceback.format_exception(error))
            QgsMessageLog.logMessage(report, NAME, Qgis.MessageLevel.Critical)
            return None
        return work.result()

    def close(self, last: Callable[[], None] | None = None) -> None:
        """`last` runs on the worker's thread, to close what was opened there."""
        self._closing.set()
        if last:
            self._pool.submit(last).result()
        self._pool.shutdown()
        self._work = None


class LatestWorker(QObject):
    """Reports only the result of the newest work, and stops older work."""

    done = pyqtSignal(object, str)  # the result, or None and the problem

    def __init__(self, name: str, parent: QObject) -> None:
        super().__init__(parent)
        self._worker: Worker[tuple[Any, str]] = Worker(name)
        self._next: Callable[[], Any] | None = None
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._poll)

    @property
    def is_busy(self) -> bool:
        return bool(self._timer.isActive())

    def ask(self, work: Callable[[], Any]) -> None:
        self._next = work
        self._timer.start(_POLL_MS)

    def is_outdated(self) -> bool:
        """The work calls this to see whether it should stop."""
        return self._next is not None or self._worker.is_closing()

    def close(self) -> None:
        self._timer.stop()
        self._worker.close()

    def _poll(self) -> None:
        answer = self._worker.take_result()
        if self._next and self._worker.is_free:
            work, self._next = self._next, None
            self._worker.begin(partial(attempt, work))
        elif answer and not self._next:
            self._timer.stop()
            self.done.emit(*answer)
