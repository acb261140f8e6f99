"""Trying without a vehicle: a simulator inside QGIS, and the button that starts and ends it."""

from contextlib import ExitStack
from typing import Any

from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal
from qgis.PyQt.QtWidgets import QMenu

from ... import simulator
from ...engine import warm_up
from ...settings import Settings
from .. import NAME
from ..tasks import Job

_SPEEDS = (1, 5, 20)
_WATCH_MS = 500


class Rehearsal(QObject):
    wanted = pyqtSignal(str)  # a label; `begin` it if nothing stands in the way
    began = pyqtSignal(object)  # the Settings that follow it
    end_wanted = pyqtSignal()
    failed = pyqtSignal(str)

    def __init__(self, button: Any) -> None:
        super().__init__(button)
        self.simulator: Any = None
        self._button, self._invitation = button, button.text()
        self._serving = ExitStack()
        self._job: Job | None = None
        self._menu = QMenu(button)
        for label in simulator.REHEARSALS:
            self._menu.addAction(label, lambda label=label: self.wanted.emit(label))
        self._menu.addSeparator()
        self._speeds = {self._menu.addAction(f"At ×{speed}"): speed for speed in _SPEEDS}
        self._speed = _SPEEDS[0]
        for action, speed in self._speeds.items():
            action.setCheckable(True)
            action.triggered.connect(lambda _, speed=speed: self._set_speed(speed))
        button.clicked.connect(lambda: self.simulator and self.end_wanted.emit())
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._watch)
        self._refresh()

    def begin(self, label: str) -> None:
        scenario, speed = simulator.REHEARSALS[label], self._speed

        def serve(job: Job) -> Any:
            warm_up(job.isCanceled)  # or the vehicle would be far along before the first sounding
            return self._serving.enter_context(simulator.Simulator(scenario, 0, 0, speed))

        self._job = Job(f"{NAME} simulator", serve, self._take_up).start()
        self._refresh()

    def end(self) -> None:
        if self._job:
            self._job.abandon()
        self._timer.stop()
        self._serving.close()
        self._job = self.simulator = None
        self._refresh()

    def _take_up(self, served: Any, problem: str) -> None:
        self._job, self.simulator = None, served
        self._refresh()
        if served:
            self._timer.start(_WATCH_MS)
            self.began.emit(Settings.for_profile(**served.settings))
        elif problem:
            self.failed.emit(problem)

    def _watch(self) -> None:
        if self.simulator.problem:
            self._timer.stop()
            self.failed.emit(self.simulator.problem)

    def _set_speed(self, speed: int) -> None:
        self._speed = speed
        self._refresh()
        QTimer.singleShot(0, self._button.showMenu)  # the vehicle is still to be chosen

    def _refresh(self) -> None:
        for action, speed in self._speeds.items():
            action.setChecked(speed == self._speed)
        text = "Starting the simulator…" if self._job else self._invitation
        self._button.setText("End the rehearsal" if self.simulator else text)
        self._button.setMenu(None if self.simulator else self._menu)
        self._button.setEnabled(self._job is None)
