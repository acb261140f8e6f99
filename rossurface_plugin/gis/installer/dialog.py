"""Lists the missing packages, asks for consent, and shows the installation's progress."""

from __future__ import annotations

import platform
import sys
from typing import Any

from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QDialog, QTreeWidgetItem

from ...dependencies.folder import PackageFolder
from ...dependencies.pip_steps import QGIS_OWN
from ...dependencies.requirements import OLDEST_PYTHON, Requirement, unmet
from ..dock.pages import load_form
from ..translation import tr
from .installation import Installation

_ALARM = "background: #ffd9d9; color: black; padding: 6px"


class InstallDialog(QDialog):
    ready = pyqtSignal()

    def __init__(self, parent: Any, packages: PackageFolder, failure: str) -> None:
        super().__init__(parent)
        load_form("install_dialog", self)
        self.installation = installation = Installation(self, packages)
        installation.said.connect(self.logText.appendPlainText)
        installation.advanced.connect(self._show_progress)
        installation.failed.connect(self._show_failure)
        installation.done.connect(self._finish)
        self.installButton.clicked.connect(self._install)
        self.closeButton.clicked.connect(self.reject)
        self.folderEdit.setText(str(packages.path))
        self.progressBar.hide()
        missing = unmet() if sys.version_info >= OLDEST_PYTHON else []
        for need in missing:
            QTreeWidgetItem(self.packageList, [need.name, need.versions, need.found or tr("none")])
        self.packageList.setColumnWidth(0, 200)
        if obstacle := _obstacle(missing):
            self._say(obstacle, is_alarm=True)
            self.installButton.setEnabled(False)
        elif failure:
            self.logText.setPlainText(failure)
            self._show_failure(tr("An installed package cannot be loaded. See the Details tab."))

    def reject(self) -> None:
        if self.installation.is_running:
            self.installation.stop()
            self._show_idle()
            self._say(tr("The installation was stopped. Nothing was changed."))
        super().reject()

    def _install(self) -> None:
        self.logText.clear()
        self.installButton.setEnabled(False)
        self.closeButton.setText(tr("Cancel"))
        self.progressBar.show()
        self.installation.start()

    def _show_progress(self, text: str, done: int, steps: int) -> None:
        self._say(text)
        self.progressBar.setRange(0, steps)
        self.progressBar.setValue(done)

    def _show_failure(self, problem: str) -> None:
        self._show_idle()
        self._say(tr("{problem} Nothing was changed.").format(problem=problem), is_alarm=True)
        self.installButton.setText(tr("Try again"))
        self.tabs.setCurrentWidget(self.logPage)

    def _finish(self, is_usable: bool) -> None:
        self._show_idle()
        self.installButton.setEnabled(False)
        self._say(
            tr("Installed.") if is_usable else tr("Installed. Restart QGIS to use the packages.")
        )
        if is_usable:
            self.ready.emit()

    def _show_idle(self) -> None:
        self.progressBar.hide()
        self.installButton.setEnabled(True)
        self.closeButton.setText(tr("Close"))

    def _say(self, text: str, is_alarm: bool = False) -> None:
        self.stateLabel.setText(text)
        self.stateLabel.setStyleSheet(_ALARM if is_alarm else "")


def _obstacle(missing: list[Requirement]) -> str:
    """Returns a problem that installing packages cannot solve, or ""."""
    text = tr("This QGIS has {name} {found}, but ROS Surface needs {wanted}. Install a newer QGIS.")
    if sys.version_info < OLDEST_PYTHON:
        wanted = ">={}.{}".format(*OLDEST_PYTHON)
        return text.format(name="Python", found=platform.python_version(), wanted=wanted)
    for need in missing:
        if need.name in QGIS_OWN:
            return text.format(name=need.name, found=need.found or "-", wanted=need.versions)
    return ""
