"""Stores the recordings' folders in the project, and offers to rebuild the surface from them."""

from collections.abc import Callable
from pathlib import Path

from qgis.core import QgsProject
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ...recording.folder import recording_at
from ..tasks.controller import Controller
from ..translation import tr
from . import project_entries

_ENTRY = "recordings"


class ProjectRecordings(QObject):
    offered = pyqtSignal(str, str, object)  # the arguments of MessageBarNotifier.offer
    chosen = pyqtSignal(list)  # the recordings' folders

    def __init__(
        self, controller: Controller, is_simulation: Callable[[], bool], parent: QObject
    ) -> None:
        super().__init__(parent)
        self._controller, self._is_simulation = controller, is_simulation
        QgsProject.instance().writeProject.connect(self._note)
        QgsProject.instance().readProject.connect(self._offer)

    def close(self) -> None:
        QgsProject.instance().writeProject.disconnect(self._note)
        QgsProject.instance().readProject.disconnect(self._offer)

    def _note(self, *_: object) -> None:
        """Without a surface, the project keeps the folders that it had."""
        recordings = self._controller.survey_project.recordings
        if recordings and self._controller.has_surface and not self._is_simulation():
            project_entries.write({_ENTRY: "\n".join(str(each.folder) for each in recordings)})

    def _offer(self, *_: object) -> None:
        folders = [Path(line) for line in project_entries.read([_ENTRY])[_ENTRY].splitlines()]
        is_in_use = self._controller.is_running or self._controller.has_surface
        if folders and all(map(recording_at, folders)) and not is_in_use:
            text = tr("This project's surface was made from {names}.")
            text = text.format(names=", ".join(folder.name for folder in folders))
            self.offered.emit(text, tr("Rebuild it"), lambda: self.chosen.emit(folders))
