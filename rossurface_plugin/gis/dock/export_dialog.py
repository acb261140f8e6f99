"""The dialog that asks for the kind of an export."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from qgis.PyQt.QtWidgets import QCheckBox, QComboBox, QDialog, QDialogButtonBox

from ...export.writers import FLOOR, SOUNDINGS, ResultKind, Writer, writers_of
from ...survey.areas import Area
from ..translation import marked, tr, translated
from .form import Form, row_label
from .job_facts import JobFacts
from .pages import FAULT_STYLE, column, note, row, show_text

_WIDTH = 460
_ON_LAND = {
    (FLOOR, ".gpkg"): marked("Contours and spot heights as GeoPackage"),
    (FLOOR, ".dxf"): marked("Contours and spot heights as DXF"),
    (FLOOR, ".shp"): marked("Contours and spot heights as shapefiles"),
}
_OF_BARE_GROUND = {(SOUNDINGS, ".laz"): marked("Classified points as LAZ")}


class ExportKind(NamedTuple):
    writer: Writer
    result: ResultKind
    label: str

    @property
    def suffix(self) -> str:
        return self.writer.suffixes[0].removeprefix(".")

    @property
    def filter(self) -> str:
        return self.writer.file_filter(self.label)


def export_kinds(result: ResultKind, facts: JobFacts) -> list[ExportKind]:
    """On land they have a land surveyor's names, and BAG is left out, as it is for a bed."""
    names = _ON_LAND if facts.is_land else {}
    if facts.is_land and facts.is_bare_ground:
        names = names | _OF_BARE_GROUND
    kinds = []
    for writer in writers_of(result):
        label = names.get((result, writer.suffixes[0]), writer.labels[result])
        if not (facts.is_land and ".bag" in writer.suffixes):
            kinds.append(ExportKind(writer, result, translated(label)))
    return kinds


class ExportDialog(QDialog):
    def __init__(self, parent: Any, form: Form) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Export"))
        self.setMinimumWidth(_WIDTH)
        self._kinds: Sequence[ExportKind] = ()
        self._has_shore, self._no_points = False, ""
        self.kindBox, self.lakeLabel, self.problemLabel = QComboBox(), note(), note()
        self.kindBox.setMaxVisibleItems(20)
        self.lakeBox = QCheckBox(tr("Lake map, with contours and volume"))
        self.problemLabel.setStyleSheet(FAULT_STYLE)
        self._point_rows = form.rows("exported_points")
        kinds = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
        self.exportButton = self.buttons.button(kinds.Ok)
        self.exportButton.setText(tr("Export…"))
        lake = self.lakeBox, self.lakeLabel
        format_row = row(row_label(tr("Format"), ""), self.kindBox)
        layout = column(self, format_row, self._point_rows, *lake, self.problemLabel, self.buttons)
        layout.setContentsMargins(10, 10, 10, 10)
        layout.setSpacing(8)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.kindBox.currentIndexChanged.connect(self._refresh)
        self.lakeBox.toggled.connect(self._refresh)

    @property
    def kind(self) -> ExportKind:
        return self._kinds[self.kindBox.currentIndex()]

    def show_for(self, facts: JobFacts) -> None:
        for each in (self.lakeBox, self.lakeLabel):
            each.setVisible(not facts.is_land)

    def ask(
        self, kinds: Sequence[ExportKind], shore: Sequence[Area], no_lake: str, no_points: str
    ) -> bool:
        """`no_lake` and `no_points` are the reasons why those exports are unavailable, or ""."""
        if kinds != self._kinds:
            self._kinds = kinds
            self.kindBox.clear()
            self.kindBox.addItems([kind.label for kind in kinds])
        self._has_shore, self._no_points = not no_lake, no_points
        if len(shore) == 1:
            how = tr("Interpolates between the survey lines, with depth 0 at the edge of {area}.")
            how = how.format(area=shore[0].name)
        else:
            how = tr(
                "Interpolates between the survey lines, with depth 0 at the edges of {n} areas."
            )
            how = how.format(n=len(shore))
        self.lakeLabel.setText(no_lake or how)
        self._refresh()
        return bool(self.exec())

    def _refresh(self, *_: object) -> None:
        if not self.kindBox.count():
            return
        writer, result = self.kind.writer, self.kind.result
        problem = self._no_points if result is SOUNDINGS else ""
        self.lakeBox.setEnabled(self._has_shore and result is not SOUNDINGS)
        self.lakeLabel.setEnabled(result is not SOUNDINGS)
        if not self.lakeBox.isEnabled():
            self.lakeBox.setChecked(False)
        self._point_rows.setEnabled(result is FLOOR and SOUNDINGS in writer.labels)
        show_text(self.problemLabel, problem)
        self.exportButton.setEnabled(not problem)
        self.layout().activate()
        self.resize(self.width(), self.heightForWidth(self.width()))  # the labels wrap
