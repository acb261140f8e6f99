"""The section Volumes, and the line that says how much is still above grade."""

from typing import Any

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QLabel

from ...formatting import share_text
from ...volumes.products import VOLUMES
from ...volumes.settings import VolumeSettings
from ...volumes.tables import volume_text
from ..shown_unit import shown_unit
from ..translation import tr
from ..volumes.grade_watch import GradeWatch
from ..volumes.outline_layer import OutlineLayer
from .fold import Fold
from .job_facts import JobFacts
from .measure_box import MeasureBox
from .pages import GOOD_STYLE, WARNING_STYLE, column, note, row, show_text
from .result_list import ResultList
from .volume_form import VolumeForm


class VolumesBox(MeasureBox):
    def __init__(self, dock: Any, form: VolumeForm) -> None:
        tip = tr("Compare with the design or the earlier survey, or else with each area's toe.")
        super().__init__(dock, form, VOLUMES, tr("Measure"), tip)
        self.hinted = form.hinted
        form.failed.connect(self.failed)
        self.resultList, self.outlines = ResultList(), OutlineLayer(dock.planning.display)
        self._shift_row = form.rows("against_shift")
        bases = form.rows("area", "against"), self._shift_row, form.rows("design", "depth", "level")
        channel = form.rows("width", "side_slope", "overdredge", "design_units")
        rest = form.rows(
            "stockpile", "uncertainty", "against_uncertainty", "raster_unit", "crs_tolerance_m"
        )
        folds = (
            Fold(tr("Channel and overdredge"), channel),
            Fold(tr("Stockpile and uncertainty"), rest),
        )
        for fold in folds:
            fold.set_minor(True)
        buttons = row(self.measureButton, self.saveButton)
        self.pileLabel = note(
            tr("For a stockpile, draw its outline in Areas, just outside its toe, and measure.")
        )
        results = self.summaryLabel, self.warningLabel, self.resultList
        column(self, self.pileLabel, *bases, *folds, buttons, *results)
        for each in (form, dock.export_form):
            each.followed.connect(self._follow_the_forms)
        self._follow_the_forms()
        self._refresh()

    def close(self) -> None:
        self.outlines.close()
        self.form.close()

    def show_for(self, facts: JobFacts) -> None:
        self.pileLabel.setVisible(facts.is_land)
        self.form.hide_unused(["depth", "overdredge"], facts.is_land)

    def show_result(self, result: Any) -> None:
        self.resultList.show_by_name(VOLUMES.tables(result) if result else [])

    def _follow_the_forms(self) -> None:
        if settings := self.form.checked()[0]:
            self._shift_row.setVisible(bool(settings.against) or settings.against_shift is not None)
            self.outlines.follow(settings, self._dock.export_form.dams.text().strip())


class GradeLine(QLabel):
    """It is hidden while there is no design."""

    def __init__(self, dock: Any, form: VolumeForm) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        self.watch, self._form = GradeWatch(dock.controller, dock.planning.display), form
        self.watch.changed.connect(self._refresh)
        form.followed.connect(self._follow)
        self._refresh()

    def close(self) -> None:
        self.watch.close()

    def showEvent(self, _: Any) -> None:
        self._refresh()

    def _follow(self) -> None:
        self.watch.follow(self._form.checked()[0] or VolumeSettings())
        self._refresh()

    def _refresh(self) -> None:
        count, unit, text = self.watch.count, shown_unit(), self.watch.problem
        if count:
            volume = f"{volume_text(count.above, unit.volume)} {unit.volume_symbol}"
            text = tr("Above grade: {volume}, over {area}.")
            text = text.format(volume=volume, area=unit.area_text(max(count.above_m2, 0)))
            if count.surveyed is None:
                text += " " + tr("Only the surveyed ground is counted.")
            else:
                share = share_text(count.surveyed)
                text += " " + tr("{share} of the design is surveyed.").format(share=share)
        is_clear = count is not None and count.above_m2 < 1e-6 and count.surveyed == 1
        self.setStyleSheet(f"{GOOD_STYLE if is_clear else WARNING_STYLE}; padding: 4px")
        show_text(self, text)
