"""What the plugin adds to QGIS, and takes back."""

import html
import time
from typing import Any

from qgis.core import Qgis, QgsMessageLog, QgsSettings
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QIcon

from ..engine import Survey
from ..errors import ExportError
from ..export import write_geotiff
from . import NAME, UI_FOLDER
from .controller import Controller
from .display import Display
from .dock import Dock
from .folders import own_folder

_RESCUE_KEY = "rossurface/rescue_note"


class Plugin:
    def __init__(self, iface: Any) -> None:
        self._iface = iface

    def initGui(self) -> None:
        iface = self._iface
        self.controller = Controller()
        self.display = Display(iface)
        self.dock = Dock(self.controller, iface.mainWindow())
        self.controller.updated.connect(self.display.show)
        self.controller.cleared.connect(self.display.clear)
        self.controller.files_read.connect(self.display.zoom_to_surface)
        self.controller.exported.connect(self._announce_export)
        self.dock.viewButton.clicked.connect(self.display.open_3d_view)
        iface.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.dock)
        self._action = self.dock.toggleViewAction()
        self._action.setIcon(QIcon(str(UI_FOLDER / "icon.svg")))
        iface.addToolBarIcon(self._action)
        iface.addPluginToMenu(NAME, self._action)
        if note := QgsSettings().value(_RESCUE_KEY, ""):
            QgsSettings().remove(_RESCUE_KEY)
            self._announce(note, Qgis.MessageLevel.Warning, seconds=0)

    def unload(self) -> None:
        iface = self._iface
        if unsaved := self.controller.shut_down():
            _rescue(unsaved)
        self.display.close()
        self.dock.form.remember()
        iface.removePluginMenu(NAME, self._action)
        iface.removeToolBarIcon(self._action)
        iface.removeDockWidget(self.dock)
        self.dock.deleteLater()
        self.controller.deleteLater()

    def _announce_export(self, paths: str) -> None:
        self._announce(f"Wrote {paths}", Qgis.MessageLevel.Success, seconds=8)

    def _announce(self, text: str, level: Any, seconds: int) -> None:
        self._iface.messageBar().pushMessage(NAME, html.escape(text), level, seconds)


def _rescue(survey: Survey) -> None:
    """Unloading cannot be refused, and must not cost a day on the water."""
    name = time.strftime("unexported-%Y%m%d-%H%M%S.tif")
    try:
        path = write_geotiff(survey.without_reference(), own_folder() / name)[0]
        note = f"The last surface was never exported, so it was saved as {path}"
    except (ExportError, OSError) as error:
        note = f"The last surface was never exported, and could not be saved. {error}"
    QgsMessageLog.logMessage(note, NAME, Qgis.MessageLevel.Warning)
    QgsSettings().setValue(_RESCUE_KEY, note)
