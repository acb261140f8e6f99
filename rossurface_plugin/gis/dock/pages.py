"""What the dock's pages share: forms, icons and colours."""

from typing import Any

from qgis.core import QgsApplication
from qgis.PyQt import uic
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QColor, QIcon, QPainter, QPen
from qgis.PyQt.QtWidgets import QFrame, QScrollArea

from .. import UI_FOLDER
from ..translation import without_flags

# Each style also sets the colour of its text, for QGIS's dark themes.
GOOD_STYLE = "background: #c9efd2; color: #0b4d1e"
WARNING_STYLE = "background: #ffe9c2; color: #5c2e00"
FAULT_STYLE = "background: #ffd9d9; color: #7a0c1a"

# The colours of a bar that shows a share.
ENOUGH, SHORT, EMPTY, EDGE = "#74d48a", "#ffb454", "#f1f1f1", "#8a8a8a"
PALE = {ENOUGH: "#c9efd2", SHORT: "#ffe2b8"}


def load_form(name: str, widget: Any, **icons: str) -> None:
    """`icons` maps the names of buttons to icons of QGIS's theme."""
    uic.loadUi(str(UI_FOLDER / f"{name}.ui"), widget)
    for button, icon in icons.items():
        getattr(widget, button).setIcon(QgsApplication.getThemeIcon(f"/{icon}"))


def show_text(label: Any, text: str) -> None:
    label.setText(without_flags(text))
    label.setVisible(bool(text))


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
