"""A bar that shows how much of the areas is measured, and how much is drawn."""

from typing import Any

from qgis.PyQt.QtCore import QRectF, Qt
from qgis.PyQt.QtGui import QColor, QPainter
from qgis.PyQt.QtWidgets import QWidget

from ...formatting import time_text
from ...survey.coverage.shares import AreaCoverage
from ..translation import tr
from .pages import EDGE, EMPTY, ENOUGH, PALE, SHORT


class CoverageBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.text, self._is_done = "", False
        self._count: AreaCoverage | None = None
        self.setFixedHeight(self.fontMetrics().height() + 5)
        self.setToolTip(
            tr(
                "The coverage of the planned areas. Measured cells have a sounding. Drawn cells "
                "also include filled holes. The bar turns green when no gap is left."
            )
        )
        self.hide()

    def show_count(self, count: AreaCoverage | None) -> None:
        self._is_done = bool(count and count.is_good)
        self._count, self.text = count, count.shares if count else ""
        if count and count.time_left_s:
            self.text += " · " + tr("{time} left").format(time=time_text(count.time_left_s))
        self.setVisible(count is not None)
        self.update()

    def paintEvent(self, _: Any) -> None:
        if (count := self._count) is None:
            return
        strong = ENOUGH if self._is_done else SHORT
        with QPainter(self) as painter:
            for share, colour in (
                (1, EMPTY),
                (count.drawn, PALE[strong]),
                (count.measured, strong),
            ):
                painter.fillRect(QRectF(0, 0, share * self.width(), self.height()), QColor(colour))
            painter.setPen(QColor(EDGE))
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
            painter.setPen(QColor("black"))
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self.text)
