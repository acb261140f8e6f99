"""The units, the CRS and the datum of all that is delivered, with a site grid's residuals."""

from qgis.PyQt.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from ..translation import tr, without_flags
from .job_form import ExportForm
from .pages import FAULT_STYLE, WARNING_STYLE, column, note

_MOST_ROWS = 6  # that are seen without scrolling


class CoordinatesBox(QWidget):
    def __init__(self, form: ExportForm) -> None:
        super().__init__()
        self._form = form
        self.problemLabel, self.fitLabel, self.warningLabel = note(), note(), note()
        self.problemLabel.setStyleSheet(FAULT_STYLE)
        self.warningLabel.setStyleSheet(WARNING_STYLE)
        self.residualList = QTreeWidget()
        self.residualList.setRootIsDecorated(False)
        self.residualList.setToolTip(
            tr("The residuals: each point's site coordinates, minus where the fit puts it.")
        )
        self.residualList.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        rows = form.rows("units", "out_crs", "site_grid", "vertical_crs", "crs_tolerance_m")
        column(self, rows, self.problemLabel, self.fitLabel, self.residualList, self.warningLabel)
        form.followed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        choices, problem = self._form.checked()
        grid, residuals = choices.fitted_grid if choices else None, self.residualList
        texts = problem, grid.summary if grid else "", " ".join(grid.warnings) if grid else ""
        labels = self.problemLabel, self.fitLabel, self.warningLabel
        for label, text in zip(labels, texts, strict=True):
            label.setText(without_flags(text))
            label.setVisible(bool(text))
        residuals.clear()
        residuals.setVisible(grid is not None)
        if grid:
            residuals.setHeaderLabels([tr("Point"), *(f"Δ{a} ({grid.unit.symbol})" for a in "xyz")])
            residuals.setColumnHidden(3, grid.height_shift_m is None)
            residuals.addTopLevelItems([QTreeWidgetItem(row) for row in grid.residual_rows()])
            rows = min(len(grid.residuals), _MOST_ROWS) * residuals.sizeHintForRow(0)
            residuals.setFixedHeight(rows + residuals.header().sizeHint().height() + 4)
