"""Measures the sonar's angular response from the survey, shows it, and applies it."""

from functools import partial
from pathlib import Path
from typing import Any

from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtGui import QPixmap
from qgis.PyQt.QtWidgets import QLabel, QPushButton, QSizePolicy, QVBoxLayout, QWidget

from ...export.response import describe, small_plot, write_curve
from ...session import SurveyProject
from ...session.angular_response import measure_response
from ...settings import Settings
from ..tasks.controller import Controller
from ..tasks.job import Job, JobSlot
from ..translation import tr
from . import dialogs
from .pages import show_text
from .settings_form import SettingsForm


class ResponseBox(QWidget):
    failed = pyqtSignal(str)

    def __init__(self, controller: Controller, form: SettingsForm) -> None:
        super().__init__()
        self._controller, self._form = controller, form
        self._job = JobSlot()
        self.button, self.plot, self.caption = QPushButton(), QLabel(), QLabel()
        self.button.setToolTip(tr("Measure the response curve from the recording of this survey."))
        self.plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.plot.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.caption.setTextFormat(Qt.TextFormat.PlainText)
        self.caption.setWordWrap(True)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (self.button, self.plot, self.caption):
            layout.addWidget(widget)
        self.button.clicked.connect(self._ask)
        controller.changed.connect(self._refresh)
        controller.cleared.connect(self.close)
        self.close()

    def measure(self, path: Path) -> None:
        controller = self._controller
        size = self.width(), self.devicePixelRatioF()
        work = partial(_measure, controller.survey_project.copy(), controller.settings, path, *size)
        self._job.start(tr("Measuring the response curve"), work, partial(self._use, path))
        self._refresh()

    def close(self) -> None:
        self._job.abandon()
        self.plot.hide()
        self.caption.hide()
        self._refresh()

    def _ask(self) -> None:
        if self._job.is_busy:
            self.close()
        elif not self._controller.can_rebuild:
            self.failed.emit(
                tr("The curve is measured from a recording, but this survey has none.")
            )
        elif path := dialogs.choose_target(self, tr("Save the curve"), {"CSV (*.csv)": "csv"}):
            self.measure(path)

    def _use(self, path: Path, result: Any, problem: str) -> None:
        self._refresh()
        if problem:
            self.failed.emit(problem)
        elif result:
            caption, png = result
            picture = QPixmap()
            picture.loadFromData(png)
            picture.setDevicePixelRatio(self.devicePixelRatioF())
            self.plot.setPixmap(picture)
            show_text(self.caption, caption)
            self.plot.show()
            self._form.fill({"backscatter_correction": "empirical", "backscatter_curve": str(path)})

    def _refresh(self) -> None:
        is_busy = self._job.is_busy
        self.button.setText(tr("Cancel") if is_busy else tr("Measure a curve and use it…"))
        self.button.setEnabled(is_busy or self._controller.has_surface)


def _measure(
    project: SurveyProject,
    settings: Settings,
    path: Path,
    width: int,
    scale: float,
    job: Job,
) -> tuple[str, bytes]:
    curve, warnings = measure_response(project, settings, job.report_progress, job.isCanceled)
    write_curve(curve, path)
    return " ".join([f"{describe(curve)}.", *warnings]), small_plot(curve, width, scale)
