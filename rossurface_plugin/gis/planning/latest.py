"""Work that follows an input which may change faster than the work is done."""

from collections.abc import Callable
from functools import partial
from typing import Any

from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal

from ..tasks.job import attempt
from ..worker import Worker

_LOOK_MS = 40


class Latest(QObject):
    """Reports only the result of the newest work, and stops older work."""

    done = pyqtSignal(object, str)  # the result, or None and the problem

    def __init__(self, name: str, parent: QObject) -> None:
        super().__init__(parent)
        self._worker: Worker[tuple[Any, str]] = Worker(name)
        self._next: Callable[[], Any] | None = None
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._look)

    @property
    def is_busy(self) -> bool:
        return bool(self._timer.isActive())

    def ask(self, work: Callable[[], Any]) -> None:
        self._next = work
        self._timer.start(_LOOK_MS)

    def is_outdated(self) -> bool:
        """The work calls this on its own thread, to see whether it should stop."""
        return self._next is not None or self._worker.is_closing()

    def close(self) -> None:
        self._timer.stop()
        self._worker.close()

    def _look(self) -> None:
        answer = self._worker.take()
        if self._next and self._worker.is_free:
            work, self._next = self._next, None
            self._worker.begin(partial(attempt, work))
        elif answer and not self._next:
            self._timer.stop()
            self.done.emit(*answer)
