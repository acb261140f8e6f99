"""Begins and ends the job of a simulation."""

from collections.abc import Sequence
from pathlib import Path

from qgis.PyQt.QtCore import QObject, pyqtSignal

from ...settings import Settings
from ..tasks.controller import Controller
from ..tasks.session import folder_of_recordings
from ..translation import tr
from .job_keeper import JobKeeper
from .settings_changes import SettingsChanges
from .simulation_button import SimulationButton


class SimulatedJob(QObject):
    beginning = pyqtSignal()
    vehicle_gone = pyqtSignal()
    ended = pyqtSignal()  # by the user, so there is no job now
    failed = pyqtSignal(str)

    def __init__(
        self,
        simulation: SimulationButton,
        controller: Controller,
        changes: SettingsChanges,
        keeper: JobKeeper,
    ) -> None:
        super().__init__(simulation)
        self._simulation, self._controller = simulation, controller
        self._changes, self._keeper = changes, keeper
        simulation.wanted.connect(self._ask_to_begin)
        simulation.began.connect(self._survey)
        simulation.end_wanted.connect(self._ask_to_end)

    @property
    def is_active(self) -> bool:
        return self._simulation.is_on or self._simulation.is_starting

    def end(self) -> None:
        self._simulation.end()
        self.vehicle_gone.emit()

    def leave_for(self, paths: Sequence[Path]) -> None:
        """Other files end a simulation, and its own recordings do not."""
        if self.is_active and not all(map(self._simulation.holds, paths)):
            self.end()
            self._simulation.offer_to_delete()

    def _ask_to_begin(self, label: str) -> None:
        if self._controller.is_running:
            self.failed.emit(tr("Stop the survey first."))
        elif self._changes.may_discard(tr("The simulation will replace this surface.")):
            self._keeper.release()
            self._controller.clear()
            self.beginning.emit()
            self._simulation.begin(label)

    def _survey(self, settings: Settings) -> None:
        controller = self._controller
        if controller.is_running or controller.has_surface:  # a survey began meanwhile
            self._simulation.end()
            return
        folder = folder_of_recordings(self._changes.own)
        self._changes.use_temporarily(self._simulation.recorded_in(folder, settings))
        controller.start()

    def _ask_to_end(self) -> None:
        if self._changes.may_discard(tr("Ending the simulation discards its surface.")):
            self._controller.stop()
            self.end()
            self._changes.begin_job()
            self.ended.emit()
            self._simulation.offer_to_delete()
