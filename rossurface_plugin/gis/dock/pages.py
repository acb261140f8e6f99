"""What the dock's pages have in common."""

from typing import Any

from qgis.core import QgsApplication
from qgis.PyQt import uic
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QColor, QIcon, QPainter, QPen
from qgis.PyQt.QtWidgets import QFrame, QScrollArea

from .. import UI_FOLDER


def load_form(name: str, widget: Any, **icons: str) -> None:
    """`icons` gives buttons, by name, icons from QGIS's theme."""
    uic.loadUi(str(UI_FOLDER / f"{name}.ui"), widget)
    for button, icon in icons.items():
        getattr(widget, button).setIcon(QgsApplication.getThemeIcon(f"/{icon}"))


def icon(dot: str = "") -> Any:
    """The plugin's, with a dot of this colour: it tells the state while the dock is closed."""
    picture = QIcon(str(UI_FOLDER / "icon.svg")).pixmap(64, 64)
    picture.setDevicePixelRatio(picture.width() / 64)
    if dot:
        with QPainter(picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor("white"), 4))
            painter.setBrush(QColor(dot))
            painter.drawEllipse(28, 28, 34, 34)
    return QIcon(picture)


def scrolling(page: Any) -> Any:
    area = QScrollArea()
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidgetResizable(True)
    area.setWidget(page)
    return area
