"""Asks what to do about a poor datum shift, and fetches the grid of a better one."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from qgis.PyQt.QtCore import QObject

from ...errors import DatumShiftError, RosSurfaceError
from ...export import Exported
from ..datum_grids import download_grids
from ..tasks.job import JobSlot
from ..translation import tr
from . import dialogs


class ShiftQuestions(QObject):
    def __init__(self, dock: Any) -> None:
        super().__init__(dock)
        self._dock, self._job = dock, JobSlot()
        dock.exports.questioned.connect(self._ask)
        dock.exports.done.connect(self._name_the_shift)
        dock.destroyed.connect(self._job.abandon)

    def _name_the_shift(self, exported: Exported) -> None:
        if exported.remarks:
            self._dock.pages.deliver.hinted.emit(" ".join(exported.remarks))

    def _ask(self, error: RosSurfaceError) -> None:
        if not isinstance(error, DatumShiftError):
            return
        download = tr("Download the grid")
        accept = tr("Accept {error:g} m").format(error=error.error_m)
        answers = [download, accept] if error.grid_urls else [accept]
        if (answer := dialogs.ask(self._dock, error.cause, *answers)) == accept:
            self._accept(error.error_m)
        elif answer == download and not self._job.is_busy:
            self._download(error.grid_urls)

    def _accept(self, error_m: float) -> None:
        """One answer holds for all that the job delivers."""
        dock, pages = self._dock, self._dock.pages
        forms = dock.export_form, pages.volumes.form, pages.check_points.form, pages.merge.form
        for form in forms:
            form.fill({"crs_tolerance_m": f"{error_m:g}"})
        self._go_on()

    def _download(self, urls: Sequence[str]) -> None:
        def done(is_whole: bool, problem: str) -> None:
            controller = self._dock.controller
            if not is_whole:
                self._dock.show_problem(problem)
            elif controller.settings.crs or controller.survey_project.files:
                self._dock.show_problem("")
                controller.correct(controller.settings, set())  # it may hold the old shift
                text = tr("The grid is installed. Export again when the surface is rebuilt.")
                self._dock.pages.deliver.hinted.emit(text)
            else:
                self._go_on()

        self._job.start(tr("Downloading a grid"), partial(download_grids, urls), done)

    def _go_on(self) -> None:
        self._dock.show_problem("")
        self._dock.pages.deliver.hinted.emit(tr("That is settled. Export or measure again."))
