"""A small plan of a table's soundings, coloured by their depth."""

from typing import Any

import numpy as np
from qgis.PyQt.QtCore import QPointF, QRectF, Qt
from qgis.PyQt.QtGui import QColor, QPainter, QPen, QPolygonF
from qgis.PyQt.QtWidgets import QWidget

from ...kernel import Floats
from ..shown_unit import shown_unit
from ..translation import tr

_SHALLOW_TO_DEEP = ("#e8a020", "#9bbf30", "#2fb37a", "#1f94a8", "#2b62b0", "#30307f")
_MARGIN = 8


class TrackPlot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.track: Floats = np.zeros((0, 3))
        self.setMinimumSize(260, 170)

    def show_track(self, track: Floats) -> None:
        """Each row holds metres east, north and down."""
        self.track = track
        self.update()

    def paintEvent(self, _: Any) -> None:
        box, flags = QRectF(self.rect()), Qt.AlignmentFlag
        with QPainter(self) as painter:
            painter.fillRect(box, QColor("white"))
            painter.setPen(QColor("#8a8a8a"))
            painter.drawRect(box.adjusted(0, 0, -1, -1))
            painter.setPen(QColor("#444444"))
            if not len(self.track):
                painter.drawText(box, flags.AlignCenter, tr("No track yet"))
                return
            # A wild fix must not shrink the survey to a dot.
            least, most = np.percentile(self.track, [0.5, 99.5], axis=0)
            size = np.maximum(most - least, 0.01)
            text = tr("{width:,.0f} × {height}, north up").format(
                width=shown_unit().length(size[0]), height=shown_unit().length_text(size[1], 0)
            )
            painter.drawText(box.adjusted(5, 2, -5, -2), flags.AlignLeft | flags.AlignBottom, text)
            box.adjust(0, 0, 0, -painter.fontMetrics().height())
            scale = min((np.array([box.width(), box.height()]) - 2 * _MARGIN) / size[:2])
            places = (self.track[:, :2] - (least + most)[:2] / 2) * (scale, -scale)
            count = len(_SHALLOW_TO_DEEP)
            shades = np.clip((self.track[:, 2] - least[2]) / size[2] * count, 0, count - 1)
            painter.translate(box.center())
            for shade, name in enumerate(_SHALLOW_TO_DEEP):
                painter.setPen(QPen(QColor(name), 2 if len(places) > 500 else 4))
                own = places[shades.astype(int) == shade].tolist()
                painter.drawPoints(QPolygonF([QPointF(x, y) for x, y in own]))
