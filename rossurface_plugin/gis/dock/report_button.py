"""The button that writes the survey's report and opens it."""

from pathlib import Path

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import QUrl, pyqtSignal
from qgis.PyQt.QtGui import QDesktopServices
from qgis.PyQt.QtWidgets import QPushButton

from ..planning.chosen_areas import ChosenAreas
from ..quality.reporter import Reporter
from ..tasks.controller import Controller
from ..translation import tr
from . import dialogs
from .export_layers import name_for
from .job_form import SheetForm


class ReportButton(QPushButton):
    failed = pyqtSignal(str)
    saved = pyqtSignal(str)

    def __init__(self, controller: Controller, chosen: ChosenAreas, form: SheetForm) -> None:
        super().__init__()
        self._form = form
        self._controller, self._chosen = controller, chosen
        self.setIcon(QgsApplication.getThemeIcon("/mActionNewReport.svg"))
        self.setToolTip(
            tr(
                "Write the survey's report as one page, to send or print. Its heading is the "
                "Title under Title block."
            )
        )
        self.reporter = Reporter(controller)
        self.reporter.failed.connect(self.failed)
        self.reporter.written.connect(self._open)
        self.reporter.changed.connect(self._refresh)
        controller.changed.connect(self._refresh)
        self.clicked.connect(self._report)
        self._refresh()

    def close(self) -> None:
        self.reporter.close()

    def _refresh(self) -> None:
        status = self._controller.status
        is_floor = self._controller.has_surface and not (status and status.is_volume)
        self.setEnabled(is_floor and not self.reporter.is_busy)
        self.setText(tr("Writing…") if self.reporter.is_busy else tr("Report…"))

    def _report(self) -> None:
        kinds = {f"{tr('Web page')} (*.html)": "html"}
        (block, problem), name = self._form.titled(), name_for(self._controller, "report")
        self.failed.emit(problem)
        if block and (path := dialogs.choose_target(self, tr("Write the report"), kinds, name)):
            self.reporter.write(path, self._chosen.areas, block.title or "")

    def _open(self, path: Path) -> None:
        self.saved.emit(str(path))
        QDesktopServices.openUrl(QUrl.fromLocalFile(str(path)))
