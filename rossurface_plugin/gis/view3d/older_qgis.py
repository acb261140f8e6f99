"""Where the 3D view of QGIS 3.40 differs from later ones."""

from typing import Any

from qgis.core import Qgis, QgsVector3D
from qgis.PyQt.QtWidgets import QApplication, QToolBar, QToolButton

_HAS_Y_UP = Qgis.versionInt() < 34200


def world_direction(east: float, north: float, up: float) -> Any:
    return QgsVector3D(east, up, -north) if _HAS_Y_UP else QgsVector3D(east, north, up)


def dock_the_window(title: str) -> None:
    """QGIS 3.40 always opens a new view as a window. The toolbar's last button docks it."""
    for window in QApplication.topLevelWidgets() if _HAS_Y_UP else ():
        if window.windowTitle() == title and (bar := window.findChild(QToolBar)):
            button = [each for each in bar.findChildren(QToolButton) if each.isCheckable()][-1]
            if not button.isChecked():
                button.click()
