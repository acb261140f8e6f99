"""A list of results that is as tall as its rows, so that only the page scrolls."""

from html import escape

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from ...volumes.tables import ResultTable

_MOST_ROWS = 60  # that are seen without scrolling the list itself
_EVEN_COLUMNS = 3  # more fit only at their own widths
_RIGHT = Qt.AlignmentFlag.AlignRight


class ResultList(QTreeWidget):
    """It is hidden while it is empty."""

    def __init__(self) -> None:
        super().__init__()
        self.setIndentation(10)
        self.header().setStretchLastSection(False)
        self.itemExpanded.connect(self._fit)
        self.itemCollapsed.connect(self._fit)
        self.hide()

    def show_by_name(self, tables: list[ResultTable]) -> None:
        """Gives each figure a row. The total comes first, and each area is folded under it."""
        self.clear()
        self.setColumnCount(2)
        self.setHeaderHidden(True)
        for table in tables:
            self._add_by_name(table)
        self._finish()

    def show_rows(self, table: ResultTable | None) -> None:
        self.clear()
        self.setRootIsDecorated(False)
        if table:
            self.setColumnCount(len(table.heads))
            self.setHeaderLabels([head.replace(" (", "\n(") for head in table.heads])
            for item in (self.headerItem(), *(QTreeWidgetItem(self, row) for row in table.rows)):
                for column in range(1, len(table.heads)):
                    item.setTextAlignment(column, _RIGHT)
        self._finish()
        if table and len(table.heads) <= _EVEN_COLUMNS:
            self.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)

    def _add_by_name(self, table: ResultTable) -> None:
        top = QTreeWidgetItem(self, [table.title])
        top.setFirstColumnSpanned(True)
        top.setToolTip(0, f"<p>{escape(table.title)}</p>{escape(table.note)}")
        font = top.font(0)
        font.setBold(True)
        top.setFont(0, font)
        *areas, total = table.rows
        for cells in (total, *areas):
            parent = top if cells is total else QTreeWidgetItem(top, [cells[0]])
            for head, cell in zip(table.heads[1:], cells[1:], strict=True):
                QTreeWidgetItem(parent, [head, cell]).setTextAlignment(1, _RIGHT)
        top.setExpanded(True)

    def _finish(self) -> None:
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.setVisible(self.topLevelItemCount() > 0)
        self._fit()

    def _fit(self, *_: object) -> None:
        item, rows = self.topLevelItem(0), 0
        while item is not None and rows < _MOST_ROWS:
            item, rows = self.itemBelow(item), rows + 1
        header = 0 if self.isHeaderHidden() else self.header().sizeHint().height()
        self.setFixedHeight(header + rows * self.sizeHintForRow(0) + 2 * self.frameWidth() + 2)
