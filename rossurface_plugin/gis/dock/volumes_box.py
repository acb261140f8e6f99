"""The section Volumes, and the line that says how much is still above grade."""

from html import escape
from typing import Any

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QHeaderView, QLabel, QTreeWidget, QTreeWidgetItem

from ...formatting import share_text
from ...volumes.products import VOLUMES
from ...volumes.settings import VolumeSettings
from ...volumes.tables import ResultTable, volume_text
from ..shown_unit import shown_unit
from ..translation import tr
from ..volumes.grade_watch import GradeWatch
from .fold import Fold
from .job_facts import JobFacts
from .measure_box import MeasureBox
from .pages import GOOD_STYLE, WARNING_STYLE, column, note, row, show_text
from .volume_form import VolumeForm

_LIST_HEIGHT = 230


class VolumesBox(MeasureBox):
    def __init__(self, dock: Any, form: VolumeForm) -> None:
        tip = tr("Compare with the design or the earlier survey, or else with each area's toe.")
        super().__init__(dock, form, VOLUMES, tr("Measure"), tip)
        self.hinted = form.hinted
        form.failed.connect(self.failed)
        self.resultList = QTreeWidget()
        self.resultList.setColumnCount(2)
        self.resultList.setHeaderHidden(True)
        self.resultList.setIndentation(10)
        self.resultList.setFixedHeight(_LIST_HEIGHT)
        self.resultList.header().setStretchLastSection(False)
        self.resultList.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.resultList.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.resultList.hide()
        usual = form.rows("area", "against", "depth", "level", "design", "overdredge")
        rest = form.rows(
            *("width", "side_slope", "design_units", "stockpile"),
            *("against_shift", "uncertainty", "against_uncertainty"),
        )
        more = Fold(tr("Channel, stockpile and datum"), rest)
        more.set_minor(True)
        buttons = row(self.measureButton, self.saveButton)
        self.pileLabel = note(
            tr("For a stockpile, draw its outline in Areas, just outside its toe, and measure.")
        )
        column(self, self.pileLabel, usual, more, buttons, self.resultList, self.warningLabel)
        self._refresh()

    def close(self) -> None:
        self.form.close()

    def show_for(self, facts: JobFacts) -> None:
        self.pileLabel.setVisible(facts.is_land)
        self.form.hide_unused(["depth", "overdredge"], facts.is_land)

    def show_result(self, result: Any) -> None:
        self.resultList.clear()
        self.resultList.setVisible(result is not None)
        for table in VOLUMES.tables(result) if result else ():
            self._add(table)

    def _add(self, table: ResultTable) -> None:
        """The total comes first. Each area of several is folded under it."""
        top = QTreeWidgetItem(self.resultList, [table.title])
        top.setFirstColumnSpanned(True)
        top.setToolTip(0, f"<p>{escape(table.title)}</p>{escape(table.note)}")
        font = top.font(0)
        font.setBold(True)
        top.setFont(0, font)
        *areas, total = table.rows
        for cells in (total, *areas):
            parent = top if cells is total else QTreeWidgetItem(top, [cells[0]])
            for head, cell in zip(table.heads[1:], cells[1:], strict=True):
                QTreeWidgetItem(parent, [head, cell]).setTextAlignment(
                    1, Qt.AlignmentFlag.AlignRight
                )
        top.setExpanded(True)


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
