"""The check points: their table, their residuals, and the offer to remove their bias."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from qgis.PyQt.QtCore import QTimer, pyqtSignal
from qgis.PyQt.QtWidgets import QWidget

from ...engine import Survey
from ...errors import InputError
from ...georeference.height_correction import SECTION, HeightCorrection
from ...quality.check_points import CheckResult, check_surface
from ...quality.check_points.bias import Bias
from ...quality.check_points.files import write_residuals
from ...settings import Settings
from ...settings.checking import JOB_SECTION, TABLE_PATTERNS, CheckSettings
from ...settings.export import ExportSettings
from ...volumes.grids import SurveyGrid
from ..quality.point_layer import PointLayer
from ..shown_unit import shown_unit
from ..tasks.job import attempt
from ..tasks.survey_work import SurveyWork, settled_surface
from ..translation import tr
from . import dialogs
from .fold import Fold
from .job_facts import JobFacts
from .job_form import JobForm
from .pages import button, column, note, row, show_text

_LAYOUT_MS = 150  # until wrapped text has its room


@dataclass(frozen=True)
class _Checked:
    result: CheckResult
    in_force: HeightCorrection
    offer: HeightCorrection | None  # None if there is no bias to remove
    advice: str


class CheckPointsBox(QWidget):
    failed = pyqtSignal(str)
    saved = pyqtSignal(str)

    def __init__(self, dock: Any) -> None:
        super().__init__()
        self._dock, self._controller = dock, dock.controller
        self.form = JobForm(CheckSettings, JOB_SECTION, (), self._controller, self)
        self.layer = PointLayer(dock.planning.display.group, tr("Check points"))
        self.checked: _Checked | None = None
        self._problem, self._hint, self._asked = "", "", object()
        self._is_awaited, self._scroller = False, QTimer(self)
        self._scroller.setSingleShot(True)
        self._scroller.timeout.connect(self._scroll_to_the_result)
        self._work = SurveyWork("check", self._controller, self)
        self.openButton = button(
            tr("Open a table…"), tr("Compare the surface with points that you surveyed.")
        )
        self.saveButton = button(tr("Save the residuals…"), tr("Write them as CSV or GeoJSON."))
        self.biasButton = button(
            tr("Remove the bias"),
            tr("Shift all heights, so that the bias is 0. The job and every export keep this."),
        )
        self.undoButton = button(tr("Undo the shift"), tr("Go back to the heights as measured."))
        self.resultLabel = note()
        rows = row(self.openButton, self.saveButton), row(self.biasButton, self.undoButton)
        options = Fold(tr("Options"), self.form.rows(*self.form.unplaced("Check points")))
        column(self, *rows, self.resultLabel, options)
        self.openButton.clicked.connect(self._open)
        self.saveButton.clicked.connect(self._save)
        self.biasButton.clicked.connect(self._remove_bias)
        self.undoButton.clicked.connect(lambda: self._controller.set_section(SECTION, {}))
        self._work.done.connect(self._show)
        for signal in (self._controller.cleared, self._controller.restarted):
            signal.connect(self._forget)
        for signal in (self._controller.changed, self._controller.updated, self.form.followed):
            signal.connect(self._follow)
        self._follow()

    def close(self) -> None:
        self._work.close()

    def show_for(self, facts: JobFacts) -> None:
        self._hint = tr("Give points on the ground, or pole soundings.")
        if facts.is_land:
            self._hint = tr("Give points that you surveyed on the ground.")
        self._refresh()

    def _open(self) -> None:
        kinds = f"{tr('Tables')} ({TABLE_PATTERNS})"
        for path in dialogs.choose_files(self, tr("Check points"), kinds):
            self._forget()  # the same file may have been mended
            self._is_awaited = True
            self.form.fill({"check_points": str(path)})

    def _save(self) -> None:
        kinds = {"CSV (*.csv)": "csv", "GeoJSON (*.geojson)": "geojson"}
        path = dialogs.choose_target(self, tr("Save the residuals"), kinds)
        if path and self.checked:
            write = partial(write_residuals, self.checked.result, shown_unit(), path)
            self.failed.emit(problem := attempt(write)[1])
            if not problem:
                self.saved.emit(str(path))

    def _remove_bias(self) -> None:
        if self.checked and self.checked.offer:
            self._is_awaited = True
            self._controller.set_section(SECTION, self.checked.offer.as_section())

    def _forget(self) -> None:
        self._asked = object()
        self._show(None, "")

    def _follow(self, *_: object) -> None:
        """Checks again whenever the surface has stopped changing."""
        wanted, problem = self.form.checked()
        choices = self._dock.export_form.checked()[0] or ExportSettings()
        surface = settled_surface(self._controller)
        if (request := (wanted, choices, surface)) != self._asked:
            self._asked = request
            if surface and wanted and wanted.check_points:
                self._work.ask(partial(_check, wanted, choices, self._controller.settings))
            else:
                self._work.forget()
                self._show(None, problem)
        self._refresh()

    def _show(self, checked: _Checked | None, problem: str) -> None:
        self.checked, self._problem = checked, problem
        if checked is None:
            self.layer.remove()
        else:
            unit = shown_unit()
            field = f"residual_{unit.symbol}"
            classes = (
                (tr("Surface too high"), f"{field} >= 0", "equilateral_triangle", "#b2182b"),
                (tr("Surface too low"), f"{field} < 0", "circle", "#2166ac"),
                (tr("Off the surface"), "ELSE", "cross_fill", "#52616f"),
            )
            signed = f"if({field} >= 0, '+', '') || format_number({field}, 3, 'en')"
            label = f"name || coalesce(': ' || {signed}, '')"
            self.layer.show(checked.result.rows(unit), checked.result.crs, classes, label)
        self._refresh()
        if (checked or problem) and self._is_awaited:
            self._is_awaited = False
            self._scroller.start(_LAYOUT_MS)

    def _scroll_to_the_result(self) -> None:
        if self.isVisible():
            self._dock.pages.clean.ensureWidgetVisible(self, 0, 0)

    def _refresh(self) -> None:
        controller, checked = self._controller, self.checked
        can_change = controller.can_rebuild and not (controller.is_running or self._work.is_busy)
        self.saveButton.setEnabled(checked is not None)
        self.biasButton.setEnabled(bool(checked and checked.offer) and can_change)
        self.undoButton.setEnabled(bool(controller.section(SECTION)) and can_change)
        show_text(self.resultLabel, "\n".join(filter(None, self._lines())))

    def _lines(self) -> list[str]:
        controller, checked = self._controller, self.checked
        if checked is None:
            has_table = self.form.value("check_points")
            if self._problem or not has_table:
                return [self._problem or self._hint]
            if controller.is_rebuilding or (controller.is_running and not controller.is_live):
                return [tr("They are checked when the surface is built.")]
            return [tr("Checking…") if self._work.is_busy else tr("They are checked after Stop.")]
        result, in_force = checked.result, checked.in_force
        corrected = (
            tr("Corrected: {shift}.").format(shift=in_force.text) if in_force.shift_m else ""
        )
        if result.is_corrected_by_these:
            corrected += " " + tr("To prove the heights, open a table of other points.")
        lines = [checked.advice, corrected, *result.lines(shown_unit()), in_force.warning]
        if checked.offer and not controller.can_rebuild:
            lines.append(tr("Removing the bias needs a complete recording."))
        return [*lines, *result.warnings, result.remark]


def _check(
    wanted: CheckSettings, choices: ExportSettings, settings: Settings, survey: Survey
) -> _Checked:
    result, offer = check_surface(SurveyGrid(survey, ""), wanted, choices), None
    try:
        bias = Bias.of(result)
        advice = bias.line if bias.is_significant else tr("The points show no clear bias.")
        offer = bias.correction(survey, settings) if bias.is_significant else None
    except InputError as error:
        advice = str(error)
    return _Checked(result, survey.height_correction, offer, advice)
