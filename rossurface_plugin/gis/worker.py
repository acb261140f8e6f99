"""Background threads that run one piece of work at a time."""

import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, TypeVar

from qgis.core import Qgis, QgsMessageLog

from . import NAME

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

    def take(self) -> Result | None:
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
