"""What the sections Volumes, Sections and Reservoir share: measuring, saving and the results."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from qgis.PyQt.QtCore import QUrl, pyqtSignal
from qgis.PyQt.QtGui import QDesktopServices
from qgis.PyQt.QtWidgets import QWidget

from ...engine import Status, Survey
from ...errors import DatumError
from ...export import Exported
from ...progress import ignore_progress
from ...volumes.grids import survey_grid
from ...volumes.ground import open_ground
from ...volumes.products import Product
from ..translation import tr
from . import dialogs
from .export_layers import name_for, why_not_write
from .pages import WARNING_STYLE, button, note, show_text
from .scrolling import bring_into_view
from .volume_form import VolumeForm

_KINDS = {".csv": tr("Only the table"), ".dxf": tr("Only the CAD drawing")}


class MeasureBox(QWidget):
    """A subclass lays out the buttons and the labels, and shows each result."""

    failed = pyqtSignal(str)
    saved = pyqtSignal(str)

    def __init__(self, dock: Any, form: VolumeForm, product: Product, verb: str, tip: str) -> None:
        super().__init__()
        self.form, self.result = form, None
        self._dock, self._controller, self._product = dock, dock.controller, product
        self._made_of: object = None
        self._is_measuring, self._verb = False, verb
        self.measureButton = button(verb, tip, "mActionCalculateField.svg")
        self.saveButton = button(
            tr("Save…"),
            tr("Measure again, and save the result for the client."),
            "mActionSaveAsPDF.svg",
        )
        self.summaryLabel, self.warningLabel = note(), note()
        self.summaryLabel.setStyleSheet("font-weight: bold")
        self.summaryLabel.hide()
        self.warningLabel.setStyleSheet(f"{WARNING_STYLE}; padding: 3px")
        self.warningLabel.hide()
        self.measureButton.clicked.connect(lambda: self.measure())
        self.saveButton.clicked.connect(self._save)
        followed = form.followed, dock.export_form.followed
        for signal in (self._controller.changed, self._controller.updated, *followed):
            signal.connect(self._refresh)
        self._controller.restarted.connect(lambda: self._show(None))

    def show_result(self, result: Any) -> None:
        """`result` is None if there is none, or if it is outdated."""
        raise NotImplementedError

    def measure(self, paths: Sequence[Path] = ()) -> None:
        (settings, problem), (block, fault) = self.form.checked(), self._dock.sheet_form.titled()
        self.failed.emit(problem or fault)
        if problem or fault:
            return
        self.form.store_in_job()
        made_of, found = self._inputs(), list[Any]()
        name = survey_name(self._controller)
        quays, datum = map(self._dock.export_form.value, ("open_shore", "vertical_crs"))

        def work(survey: Survey, _: Status) -> Exported:
            try:
                grid = survey_grid(survey, name, settings, quays, datum)
                with open_ground(grid, settings) as ground:
                    found.append(self._product.measure(ground, ignore_progress))
                    for path in paths:
                        self._product.write(ground, found[0], path, block)
            except DatumError as error:
                found.append(error)
            return Exported([], [], (), is_whole=False)

        def done(exported: Exported) -> None:
            if isinstance(found[0], DatumError):
                self._ask_for_the_datum(found[0], paths)
                return
            self._made_of = made_of
            self._show(found[0], exported.warnings)
            if not paths:
                bring_into_view(self.measureButton, self)
                return
            self.saved.emit(", ".join(map(str, paths)))
            if paths[0].suffix.lower() == ".pdf":
                QDesktopServices.openUrl(QUrl.fromLocalFile(str(paths[0])))

        self._dock.exports.of_survey(work, done)
        self._is_measuring = True
        self._refresh()

    def _ask_for_the_datum(self, error: DatumError, paths: Sequence[Path]) -> None:
        same, other = tr("They are the same"), tr("Give a shift")
        if (answer := dialogs.ask(self, str(error), same, other)) == same:
            shift = self.form.shown_length(error.same_shift_m)
            self.form.fill({"against_shift": shift})
            self.measure(paths)
        elif answer == other:
            self._dock.show_page(field := self.form.widget("against_shift"))
            field.focusNextChild()

    def _inputs(self) -> object:
        """A result stays while a live survey grows, but not after a setting or an edit changes."""
        settings, controller = self.form.checked()[0], self._controller
        values = [getattr(settings, name, None) for name in self._product.settings]
        quays = self._dock.export_form.dams.text()
        return values, quays, controller.has_surface, controller.section("edits")

    def _refresh(self, *_: object) -> None:
        controller, status = self._controller, self._controller.status
        is_busy = self._dock.exports.is_busy or controller.is_rebuilding
        is_floor = controller.has_surface and not (status and status.is_volume)
        for each in (self.measureButton, self.saveButton):
            each.setEnabled(is_floor and not is_busy)
        self._is_measuring &= self._dock.exports.is_busy
        self.measureButton.setText(tr("Measuring…") if self._is_measuring else self._verb)
        if self.result is not None and self._made_of != self._inputs():
            self._show(None)

    def _show(self, result: Any, more: Sequence[str] = ()) -> None:
        self.result = result
        show_text(self.summaryLabel, "\n".join(self._product.summary(result)) if result else "")
        show_text(self.warningLabel, "\n".join([*result.warnings, *more]) if result else "")
        self.show_result(result)

    def _save(self) -> None:
        """A PDF comes with the other formats, which the client needs too."""
        _, *others = self._product.suffixes
        whole = tr("PDF, table and CAD drawing") if ".dxf" in others else tr("PDF and table")
        kinds = {f"{whole} (*.pdf)": "pdf"} | {f"{_KINDS[s]} (*{s})": s[1:] for s in others}
        name = name_for(self._controller, self._product.name)
        if not (path := dialogs.choose_target(self, tr("Save the result"), kinds, name)):
            return
        settings = self.form.checked()[0]
        read = settings.files if settings else ()
        if problem := why_not_write(path, self._controller, None, read):
            self.failed.emit(problem)
            return
        beside = map(path.with_suffix, others if path.suffix.lower() == ".pdf" else ())
        free = (each for each in beside if not why_not_write(each, self._controller, None, read))
        self.measure([path, *(each for each in free if dialogs.may_replace(self, each))])


def survey_name(controller: Any) -> str:
    names = controller.survey_project.names
    return ", ".join(names) if 0 < len(names) < 3 else tr("This survey")
