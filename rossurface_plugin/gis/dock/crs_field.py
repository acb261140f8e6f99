"""A list of the CRSs that are meant for the survey's place, with QGIS's own list behind it."""

from collections.abc import Callable
from typing import Any

from qgis.core import Qgis, QgsCoordinateReferenceSystem
from qgis.gui import QgsCoordinateReferenceSystemProxyModel, QgsProjectionSelectionDialog
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtWidgets import QComboBox

from ...export.local_crs import crs_choices_at
from ..translation import tr
from .fields import Field

_OTHER = "other"
_Filter = QgsCoordinateReferenceSystemProxyModel.Filter


class _OpeningBox(QComboBox):
    opening = pyqtSignal()

    def showPopup(self) -> None:
        self.opening.emit()
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 30)
        super().showPopup()


class CrsField(Field):
    """`place` returns the survey's longitude and latitude, or None."""

    def __init__(
        self, unset: str, is_vertical: bool, place: Callable[[], tuple[float, float] | None]
    ) -> None:
        super().__init__()
        self._unset, self._is_vertical, self._place, self._text = unset, is_vertical, place, ""
        self.widget = self._adopt(_OpeningBox())
        self.widget.setMaxVisibleItems(20)
        self.widget.opening.connect(self._list_local_ones)
        self.widget.activated.connect(self._choose)
        self._list({})

    def text(self) -> str:
        return self._text

    def set_text(self, text: str) -> None:
        self._text = text
        self._list({})

    def _list_local_ones(self) -> None:
        place = self._place()
        self._list(crs_choices_at(*place, self._is_vertical) if place else {})

    def _list(self, names: dict[str, str]) -> None:
        box = self.widget
        if self._text and self._text not in names:
            names = {self._text: _crs_of(self._text).description() or self._text, **names}
        box.clear()
        box.addItem(self._unset, "")
        for code, name in names.items():
            box.addItem(f"{name} · {code}" if code.startswith("EPSG:") else name, code)
        box.addItem(tr("Another CRS…"), _OTHER)
        box.setCurrentIndex(box.findData(self._text))

    def _choose(self, index: int) -> None:
        chosen = self.widget.itemData(index)
        self.set_text(self._ask() if chosen == _OTHER else chosen)
        self.edited.emit()

    def _ask(self) -> str:
        wanted = _Filter.FilterVertical if self._is_vertical else _Filter.FilterHorizontal
        dialog = QgsProjectionSelectionDialog(self.widget, Qt.WindowType.Dialog, wanted)
        dialog.setWindowTitle(tr("Choose a CRS"))
        dialog.setRequireValidSelection()
        if self._text:
            dialog.setCrs(_crs_of(self._text))
        text = crs_text(dialog.crs()) if dialog.exec() else self._text
        dialog.deleteLater()
        return text


def crs_text(crs: Any) -> str:
    if not crs.isValid():
        return ""
    is_known = crs.authid().startswith("EPSG:")  # PROJ has none of QGIS's USER: codes
    return str(crs.authid() if is_known else crs.toWkt(Qgis.CrsWktVariant.Preferred))


def _crs_of(text: str) -> Any:
    crs = QgsCoordinateReferenceSystem()
    crs.createFromUserInput(text)
    return crs
