"""The legend of the display mode, for both the map and the 3D view."""

from typing import Any

from qgis.PyQt.QtCore import QRectF, Qt
from qgis.PyQt.QtGui import QLinearGradient, QPainter
from qgis.PyQt.QtWidgets import QWidget

from ...render.legend import Legend
from ..painting.colours import ramp_of
from ..translation import tr, translated, without_flags

_BAR = 9


class LegendBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.texts = ("", "", "")  # at the left, in the middle and at the right
        self._legend: Legend | None = None
        self.setFixedHeight(_BAR + self.fontMetrics().height() + 1)
        self.setToolTip(tr("Pale cells are interpolated, not measured."))
        self.hide()

    def show_legend(self, legend: Legend | None, missing_reason: str) -> None:
        self._legend, self.texts = legend, ("", without_flags(missing_reason), "")
        if legend:
            low, high = map(legend.label, legend.limits)
            if legend.quantity == "rough":
                low, high = f"≤ {low}", f"≥ {high}"
            self.texts = translated(low), translated(legend.title), translated(high)
        self.setVisible(any(self.texts))
        self.update()

    def paintEvent(self, _: Any) -> None:
        flags = Qt.AlignmentFlag
        with QPainter(self) as painter:
            if self._legend and self._legend.classes:
                self._paint_classes(painter, self._legend)
                return
            if self._legend:
                colours, gradient = ramp_of(self._legend), QLinearGradient(0, 0, self.width(), 0)
                for index, colour in enumerate(colours):
                    gradient.setColorAt(index / (len(colours) - 1), colour)
                painter.fillRect(0, 0, self.width(), _BAR, gradient)
            sides = (flags.AlignLeft, flags.AlignHCenter, flags.AlignRight)
            for text, side in zip(self.texts, sides, strict=True):
                painter.drawText(QRectF(self.rect()), side | flags.AlignBottom, text)

    def _paint_classes(self, painter: Any, legend: Legend) -> None:
        names = [translated(name) for name in legend.classes]
        widths = [self.fontMetrics().horizontalAdvance(name) for name in names]
        left, spare = 0.0, (self.width() - sum(widths)) / len(widths)
        for name, colour, width in zip(names, ramp_of(legend), widths, strict=True):
            box = QRectF(left, 0, width + spare, self.height())
            painter.fillRect(QRectF(left, 0, box.width(), _BAR), colour)
            painter.drawText(
                box, Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom, name
            )
            left = box.right()
