"""What the sections Volumes, Sections and Reservoir share: measuring, saving and the results."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from qgis.core import QgsProject
from qgis.PyQt.QtCore import QUrl, pyqtSignal
from qgis.PyQt.QtGui import QDesktopServices
from qgis.PyQt.QtWidgets import QWidget

from ...engine import Status, Survey
from ...errors import DatumError
from ...export import Exported
from ...progress import ignore_progress
from ...settings.sheet import SheetSettings
from ...volumes.grids import survey_grid
from ...volumes.ground import open_ground
from ...volumes.products import Product
from ..translation import tr
from . import dialogs
from .export_layers import why_not_write
from .pages import WARNING_STYLE, button, note, show_text
from .volume_form import VolumeForm

_KINDS = {".pdf": "PDF", ".csv": tr("Table"), ".dxf": tr("CAD drawing")}


class MeasureBox(QWidget):
    """A subclass lays out the buttons and `warningLabel`, and shows each result."""

    failed = pyqtSignal(str)
    saved = pyqtSignal(str)

    def __init__(self, dock: Any, form: VolumeForm, product: Product, verb: str, tip: str) -> None:
        super().__init__()
        self.form, self.result = form, None
        self._dock, self._controller, self._product = dock, dock.controller, product
        self._made_of: object = None
        self.measureButton = button(verb, tip, "mActionCalculateField.svg")
        self.saveButton = button(
            tr("Save…"),
            tr("Measure again, and save the result for the client."),
            "mActionSaveAsPDF.svg",
        )
        self.warningLabel = note()
        self.warningLabel.setStyleSheet(f"{WARNING_STYLE}; padding: 3px")
        self.warningLabel.hide()
        self.measureButton.clicked.connect(lambda: self.measure())
        self.saveButton.clicked.connect(self._save)
        for signal in (self._controller.changed, self._controller.updated, form.followed):
            signal.connect(self._refresh)
        self._controller.restarted.connect(lambda: self._show(None))

    def show_result(self, result: Any) -> None:
        """`result` is None if there is none, or if it is outdated."""
        raise NotImplementedError

    def measure(self, path: Path | None = None) -> None:
        settings, problem = self.form.checked()
        self.failed.emit(problem)
        if settings is None:
            return
        self.form.store_in_job()
        made_of, found = self._inputs(), list[Any]()
        name, title = survey_name(self._controller), QgsProject.instance().title()
        quays = self._dock.export_form.value("open_shore")

        def work(survey: Survey, _: Status) -> Exported:
            try:
                with open_ground(survey_grid(survey, name, settings, quays), settings) as ground:
                    found.append(self._product.measure(ground, ignore_progress))
                    if path:
                        self._product.write(
                            ground, found[0], path, SheetSettings(title=title[:160])
                        )
            except DatumError as error:
                found.append(error)
            return Exported([], [], (), is_whole=False)

        def done(exported: Exported) -> None:
            if isinstance(found[0], DatumError):
                self._ask_for_the_datum(found[0], path)
                return
            self._made_of = made_of
            self._show(found[0], exported.warnings)
            if path:
                self.saved.emit(str(path))
            if path and path.suffix.lower() == ".pdf":
                QDesktopServices.openUrl(QUrl.fromLocalFile(str(path)))

        self._dock.exports.of_survey(work, done)

    def _ask_for_the_datum(self, error: DatumError, path: Path | None) -> None:
        same, other = tr("They are the same"), tr("Give a shift")
        if (answer := dialogs.ask(self, str(error), same, other)) == same:
            shift = self.form.shown_length(error.same_shift_m)
            self.form.fill({"against_shift": shift})
            self.measure(path)
        elif answer == other:
            self._dock.show_page(field := self.form.widget("against_shift"))
            field.focusNextChild()

    def _inputs(self) -> object:
        """A result stays while a live survey grows, but not after a setting or an edit changes."""
        settings, controller = self.form.checked()[0], self._controller
        values = [getattr(settings, name, None) for name in self._product.settings]
        return values, controller.has_surface, controller.section("edits")

    def _refresh(self, *_: object) -> None:
        controller, status = self._controller, self._controller.status
        is_busy = self._dock.exports.is_busy or controller.is_rebuilding
        is_floor = controller.has_surface and not (status and status.is_volume)
        for each in (self.measureButton, self.saveButton):
            each.setEnabled(is_floor and not is_busy)
        if self.result is not None and self._made_of != self._inputs():
            self._show(None)

    def _show(self, result: Any, more: Sequence[str] = ()) -> None:
        self.result = result
        show_text(self.warningLabel, "\n".join([*result.warnings, *more]) if result else "")
        self.show_result(result)

    def _save(self) -> None:
        kinds = {f"{_KINDS[each]} (*{each})": each[1:] for each in self._product.suffixes}
        if path := dialogs.choose_target(self, tr("Save the result"), kinds):
            settings = self.form.checked()[0]
            if problem := why_not_write(
                path, self._controller, None, settings.files if settings else ()
            ):
                self.failed.emit(problem)
            else:
                self.measure(path)


def survey_name(controller: Any) -> str:
    names = controller.survey_project.names
    return ", ".join(names) if 0 < len(names) < 3 else tr("This survey")
