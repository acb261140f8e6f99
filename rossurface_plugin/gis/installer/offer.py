"""Replaces the plugin while packages are missing, and offers to install them."""

from __future__ import annotations

from functools import partial
from typing import Any

import qgis.utils
from qgis.core import Qgis, QgsMessageLog
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtGui import QIcon
from qgis.PyQt.QtWidgets import QAction, QPushButton

from ...dependencies.folder import PackageFolder
from .. import NAME, UI_FOLDER
from ..translation import tr
from .dialog import InstallDialog

_PLUGIN = __name__.partition(".")[0]


class InstallerPlugin:
    def __init__(self, iface: Any, packages: PackageFolder, failure: str) -> None:
        """`failure` is the traceback of an installed package that cannot be loaded."""
        self._iface, self._packages, self._failure = iface, packages, failure

    def initProcessing(self) -> None:
        text = tr("Python packages are missing. Open the QGIS desktop to install them.")
        QgsMessageLog.logMessage(text, NAME, Qgis.MessageLevel.Warning)

    def initGui(self) -> None:
        iface, bar = self._iface, self._iface.messageBar()
        self.dialog = InstallDialog(iface.mainWindow(), self._packages, self._failure)
        self.dialog.ready.connect(lambda: QTimer.singleShot(0, partial(_reload, iface)))
        self._action = QAction(QIcon(str(UI_FOLDER / "icon.svg")), tr("Set up ROS Surface…"))
        self._action.triggered.connect(self.dialog.show)
        iface.addToolBarIcon(self._action)
        iface.addPluginToMenu(NAME, self._action)
        self._message = bar.createMessage(NAME, tr("The plugin needs more Python packages."))
        self.button = QPushButton(tr("Show them…"))
        self.button.clicked.connect(self.dialog.show)
        self._message.layout().addWidget(self.button)
        bar.pushWidget(self._message, Qgis.MessageLevel.Warning, 0)

    def unload(self) -> None:
        if not hasattr(self, "dialog"):
            return
        self.dialog.reject()
        self.dialog.deleteLater()
        if not sip.isdeleted(self._message):
            self._iface.messageBar().popWidget(self._message)
        self._iface.removePluginMenu(NAME, self._action)
        self._iface.removeToolBarIcon(self._action)


def _reload(iface: Any) -> None:
    text = tr("The plugin is ready.")
    qgis.utils.reloadPlugin(_PLUGIN)
    if hasattr(qgis.utils.plugins.get(_PLUGIN), "dock"):
        iface.messageBar().pushSuccess(NAME, text)
