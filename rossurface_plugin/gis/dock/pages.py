"""What the dock's pages share: forms, icons and colours."""

from typing import Any

from qgis.core import QgsApplication
from qgis.PyQt import uic
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QColor, QIcon, QPainter, QPen
from qgis.PyQt.QtWidgets import QFrame, QScrollArea

from .. import UI_FOLDER


def load_form(name: str, widget: Any, **icons: str) -> None:
    """`icons` maps the names of buttons to icons of QGIS's theme."""
    uic.loadUi(str(UI_FOLDER / f"{name}.ui"), widget)
    for button, icon in icons.items():
        getattr(widget, button).setIcon(QgsApplication.getThemeIcon(f"/{icon}"))


def icon(dot: str = "") -> Any:
    """Returns the plugin's icon with a coloured dot, which shows the state on the toolbar."""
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
