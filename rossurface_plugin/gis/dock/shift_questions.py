"""Asks what to do about a poor datum shift, and names the shift that an export used."""

from typing import Any

from qgis.PyQt.QtCore import QObject, Qt

from ...errors import DatumShiftError, RosSurfaceError
from ..datum_grids import GridDownload
from ..translation import tr
from . import dialogs


class ShiftQuestions(QObject):
    def __init__(self, dock: Any) -> None:
        super().__init__(dock)
        self._dock, self.download = dock, GridDownload(self)
        dock.exports.questioned.connect(self._ask, Qt.ConnectionType.QueuedConnection)
        self.download.finished.connect(self._use_the_grid)

    def _ask(self, error: RosSurfaceError) -> None:
        if not isinstance(error, DatumShiftError):
            return
        download = tr("Download the grid")
        accept = tr("Accept {error:g} m").format(error=error.error_m)
        answers = [download, accept] if error.grid_urls else [accept]
        if (answer := dialogs.ask(self._dock, error.cause, *answers)) == accept:
            self._accept(error.error_m)
        elif answer == download:
            self._say(tr("The grid is being downloaded."))
            self.download.start(error.grid_urls)

    def _accept(self, error_m: float) -> None:
        """One answer holds for all that the job delivers."""
        dock, pages = self._dock, self._dock.pages
        forms = dock.export_form, pages.volumes.form, pages.check_points.form, pages.merge.form
        for form in forms:
            form.fill({"crs_tolerance_m": f"{error_m:g}"})
        dock.show_problem("")
        if not dock.exports.repeat_within(error_m):
            self._say(tr("The error is accepted for this job. Press the same button again."))

    def _use_the_grid(self, problem: str) -> None:
        self._dock.show_problem(problem)
        if problem:
            return
        controller = self._dock.controller
        if controller.can_rebuild and (controller.settings.crs or controller.survey_project.files):
            controller.correct(controller.settings, set())  # the surface may hold the old shift
        self._say(tr("The grid is installed. Press the same button again."))

    def _say(self, text: str) -> None:
        self._dock.pages.deliver.hinted.emit(text)
