"""What the dock's pages have in common."""

from typing import Any

from qgis.core import QgsApplication
from qgis.PyQt import uic
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QFrame, QScrollArea

from .. import UI_FOLDER


def load_form(name: str, widget: Any, **icons: str) -> None:
    """`icons` gives buttons, by name, icons from QGIS's theme."""
    uic.loadUi(str(UI_FOLDER / f"{name}.ui"), widget)
    for button, icon in icons.items():
        getattr(widget, button).setIcon(QgsApplication.getThemeIcon(f"/{icon}"))


def scrolling(page: Any) -> Any:
    area = QScrollArea()
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidgetResizable(True)
    area.setWidget(page)
    return area
