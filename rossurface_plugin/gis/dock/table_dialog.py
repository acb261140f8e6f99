"""Shows how a table will be read, and lets the surveyor confirm or change that."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any

from qgis.core import QgsCoordinateReferenceSystem
from qgis.gui import QgsProjectionSelectionWidget
from qgis.PyQt.QtCore import QSignalBlocker, Qt
from qgis.PyQt.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
)

from ...settings import SPECS, Settings
from ...settings.columns import NO_COLUMN, ROLE_LABELS, column_roles
from ...settings.kinds import Choice
from ...sources.tables.preview import OpenedTable, TablePreview, columns_text
from ..shown_unit import shown_unit
from ..translation import tr, translated
from .crs_field import crs_text
from .pages import FAULT_STYLE, GOOD_STYLE, WARNING_STYLE, note, show_text
from .track_plot import TrackPlot

_SHOWN_ROWS, _MOST_COLUMNS, _LONGEST_CELL, _MOST_WARNINGS = 12, 200, 30, 4
_LEAST_LINES = 6  # the titles, the roles, three rows and a scroll bar
_FIELDS = ("depth_unit", "depth_sign", "no_echo", "position_format", "table_crs", "table_zone")


class TableDialog(QDialog):
    """`choices` holds the texts of the settings that are not automatic, by name."""

    def __init__(
        self,
        parent: Any,
        tables: Sequence[OpenedTable],
        settings: Settings,
        first_choices: Callable[[OpenedTable], Mapping[str, str]],
        other_files: int = 0,
    ) -> None:
        """`tables` are the sheets of one file. `other_files` have the same titles."""
        super().__init__(parent)
        self._tables, self._settings, self._first_choices = tables, settings, first_choices
        self.choices: dict[str, str] = {}
        self.preview = TablePreview({}, {})
        self.setWindowTitle(tr("Read a table"))
        name = tables[0].text.path.name
        heading = tr("Check what each column of {name} holds.").format(name=name)
        if other_files:
            others = tr("Your choices also apply to the other files with these titles: {n}.")
            heading = f"{heading} {others.format(n=other_files)}"
        self.grid, self.plot = QTableWidget(), TrackPlot()
        self.grid.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.grid.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.grid.verticalHeader().hide()
        self.grid.setWordWrap(False)
        self.roleBoxes: list[Any] = []
        self.sheetBox = QComboBox()
        self.sheetBox.addItems([each.text.sheet for each in tables])
        self.fields = {name: self._field(name) for name in _FIELDS}
        self.summaryLabel, self.problemLabel = note(), note()
        standard = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(standard.Open | standard.Cancel | standard.Reset)
        self.openButton, self.resetButton = map(buttons.button, (standard.Open, standard.Reset))
        self.resetButton.setToolTip(tr("Forget the choices for these titles, and guess again."))
        self._lay_out(note(heading), buttons)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.resetButton.clicked.connect(lambda: self._use({}))
        self.sheetBox.activated.connect(self._show_table)
        self._show_table()
        self.resize(1000, 620)

    @property
    def table(self) -> OpenedTable:
        return self._tables[self.sheetBox.currentIndex()]

    def keyPressEvent(self, event: Any) -> None:
        """Enter in a text field shows what the text does, and does not yet open the table."""
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if not (is_enter and isinstance(self.focusWidget(), QLineEdit)):
            super().keyPressEvent(event)

    def accept(self) -> None:
        """On macOS a click on Open leaves the focus in a text field, whose edit has not ended."""
        for name, field in self.fields.items():
            if isinstance(field, QLineEdit):
                self._change(name, field.text().strip())
        if not self.preview.problem:
            super().accept()

    def _field(self, name: str) -> Any:
        spec = SPECS[name]
        if name == "table_crs":
            field = QgsProjectionSelectionWidget()
            field.setOptionVisible(field.CrsOption.CrsNotSet, True)
            field.crsChanged.connect(lambda crs: self._change(name, crs_text(crs)))
        elif isinstance(spec.kind, Choice):
            field = QComboBox()
            for key, label in spec.kind.labels.items():
                field.addItem(translated(label), "" if key == "auto" else key)
            field.activated.connect(lambda _: self._change(name, field.currentData()))
        else:
            field = QLineEdit()
            field.editingFinished.connect(lambda: self._change(name, field.text().strip()))
        field.setToolTip(translated(spec.help))
        return field

    def _lay_out(self, heading: Any, buttons: Any) -> None:
        form = QFormLayout()
        if len(self._tables) > 1:
            form.addRow(translated(SPECS["table_sheet"].label), self.sheetBox)
        for name, field in self.fields.items():
            form.addRow(translated(SPECS[name].label), field)
        middle = QHBoxLayout()
        middle.addLayout(form, 3)
        middle.addWidget(self.plot, 2)
        layout = QVBoxLayout(self)
        layout.addWidget(heading)
        layout.addWidget(self.grid, 1)
        layout.addLayout(middle)
        for widget in (self.summaryLabel, self.problemLabel, buttons):
            layout.addWidget(widget)
        self.summaryLabel.setStyleSheet(f"{GOOD_STYLE}; padding: 4px")

    def _show_table(self, *_: object) -> None:
        sample, grid = self.table.sample, self.grid
        titles, rows = sample.titles[:_MOST_COLUMNS], sample.rows[:_SHOWN_ROWS]
        grid.clear()
        grid.setColumnCount(len(titles))
        grid.setRowCount(1 + len(rows))
        labels = [f"{at}  {title[:_LONGEST_CELL]}".strip() for at, title in enumerate(titles, 1)]
        grid.setHorizontalHeaderLabels(labels)
        self.roleBoxes = [self._role_box(at) for at in range(len(titles))]
        for at, box in enumerate(self.roleBoxes):
            grid.setCellWidget(0, at, box)
        for number, row in enumerate(rows, 1):
            for at, cell in enumerate(row[: len(titles)]):
                grid.setItem(number, at, QTableWidgetItem(cell[:_LONGEST_CELL]))
        grid.resizeRowsToContents()
        grid.setMinimumHeight(_LEAST_LINES * grid.rowHeight(0))
        self._use(self._first_choices(self.table))

    def showEvent(self, event: Any) -> None:
        """In a wide table, the depths must be in sight."""
        super().showEvent(event)
        roles = self.preview.roles
        self.grid.scrollTo(
            self.grid.model().index(0, roles.get("depth", roles.get("elevation", 0)))
        )

    def _fit_columns(self) -> None:
        """A list of roles would make its column as wide as its longest entry."""
        grid, rows = self.grid, range(1, self.grid.rowCount())
        for at, box in enumerate(self.roleBoxes):
            items = filter(None, [grid.horizontalHeaderItem(at), *(grid.item(n, at) for n in rows)])
            widths = [grid.fontMetrics().horizontalAdvance(each.text()) + 16 for each in items]
            own = box.fontMetrics().horizontalAdvance(box.currentText()) + 36
            grid.setColumnWidth(at, max(own, *widths))

    def _role_box(self, at: int) -> Any:
        box = QComboBox()
        box.addItem(tr("Not used"), "")
        for role, label in ROLE_LABELS.items():
            box.addItem(translated(label), role)
        box.setMaxVisibleItems(box.count())
        box.view().setMinimumWidth(box.sizeHint().width())
        box.activated.connect(partial(self._change_role, at))
        return box

    def _change_role(self, at: int, _: int) -> None:
        """A role that is taken from a column is ruled out, or the titles would give it again."""
        before, role = self.preview.roles, self.roleBoxes[at].currentData()
        rival = {"depth": "elevation", "elevation": "depth"}.get(role)
        roles = {each: own for each, own in before.items() if own != at and each != rival}
        roles |= {role: at} if role else {}
        typed = column_roles(self.choices.get("columns", ""))
        ruled_out = [*before, *(each for each, own in typed.items() if own == NO_COLUMN)]
        self._change("columns", columns_text(roles, dict.fromkeys(ruled_out)))

    def _change(self, name: str, text: str) -> None:
        if text != self.choices.get(name, ""):
            self._use(self.choices | {name: text})

    def _use(self, choices: Mapping[str, str]) -> None:
        self.choices = {name: text for name, text in choices.items() if text}
        self.preview = preview = self.table.preview(self._settings, self.choices)
        role_at = {at: role for role, at in preview.roles.items()}
        for at, box in enumerate(self.roleBoxes):
            box.setCurrentIndex(box.findData(role_at.get(at, "")))
            font = box.font()
            font.setBold(at in role_at)
            box.setFont(font)
        self._fit_columns()
        for name, field in self.fields.items():
            with QSignalBlocker(field):
                _show_value(field, name, self.choices.get(name, ""), preview.chosen.get(name, ""))
        self.plot.show_track(preview.track)
        show_text(self.summaryLabel, _summary(preview))
        show_text(
            self.problemLabel, preview.problem or "\n".join(preview.warnings[:_MOST_WARNINGS])
        )
        style = FAULT_STYLE if preview.problem else WARNING_STYLE
        self.problemLabel.setStyleSheet(f"{style}; padding: 4px")
        self.openButton.setEnabled(not preview.problem)
        self.openButton.setDefault(True)


def _show_value(field: Any, name: str, text: str, chosen: str) -> None:
    """An automatic field says what it came to."""
    kind = SPECS[name].kind
    if isinstance(kind, Choice):
        chosen = translated(kind.labels.get(chosen, chosen))
    elif name == "table_crs" and chosen:
        chosen = QgsCoordinateReferenceSystem(chosen).userFriendlyIdentifier()
    has_value = chosen and not text
    automatic = tr("Automatic: {value}").format(value=chosen) if has_value else tr("Automatic")
    if isinstance(kind, Choice):
        field.setItemText(0, automatic)
        field.setCurrentIndex(field.findData(text))
    elif name == "table_crs":
        field.setNotSetText(automatic)
        field.setCrs(QgsCoordinateReferenceSystem(text))
    else:
        field.setPlaceholderText(automatic)
        field.setText(text)


def _summary(preview: TablePreview) -> str:
    if not (facts := preview.facts):
        return ""
    if "depth_m" in facts:
        text = tr("{n:,} soundings, {low:.2f} to {high} deep, near {north:.4f}°, {east:.4f}°.")
    else:
        text = tr("{n:,} elevations, {low:.2f} to {high}, near {north:.4f}°, {east:.4f}°.")
    low_m, high_m = facts.get("depth_m") or facts["elevation_m"]
    low, high = shown_unit().length(low_m), shown_unit().length_text(high_m)
    place = {"north": facts["latitude"], "east": facts["longitude"]}
    sentences = [text.format(n=facts["soundings"], low=low, high=high, **place)]
    if "start_s" in facts:
        start = f"{datetime.fromtimestamp(facts['start_s'], UTC):%Y-%m-%d %H:%M}"
        sentences.append(tr("The first is from {time} UTC.").format(time=start))
    else:
        sentences.append(tr("The rows have no date and time."))
    if preview.is_partial:
        sentences.append(tr("This preview holds only a part of the long table."))
    return " ".join(sentences)
