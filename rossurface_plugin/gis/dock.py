"""The dock: the state at a glance, the buttons, and the settings."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from qgis.core import QgsApplication, QgsSettings
from qgis.PyQt import uic
from qgis.PyQt.QtWidgets import QDockWidget, QFileDialog, QMessageBox

from ..engine import State, Status
from ..errors import SettingError
from ..settings import Settings
from . import NAME, UI_FOLDER
from .controller import Controller
from .settings_form import SettingsForm
from .updates import Update

_GOOD, _WAITING, _BAD, _IDLE = "#1b7837", "#b35806", "#b2182b", "#4d5761"
_FOLDER_KEY = "rossurface/last_folder"
_ICONS = {
    "startButton": "mActionPlay.svg",
    "stopButton": "mActionStop.svg",
    "exportButton": "mActionFileSave.svg",
    "viewButton": "3d.svg",
    "openButton": "mActionFileOpen.svg",
    "clearButton": "mActionDeleteSelected.svg",
}


class Dock(QDockWidget):
    def __init__(self, controller: Controller, parent: Any) -> None:
        super().__init__(parent)
        uic.loadUi(str(UI_FOLDER / "dock.ui"), self)
        self._controller = controller
        self._status: Status | None = None
        self._problem = ""
        self.form = SettingsForm(self.settingsLayout)
        for button, icon in _ICONS.items():
            getattr(self, button).setIcon(QgsApplication.getThemeIcon(f"/{icon}"))
        self.warningLabel.setStyleSheet(f"color: {_WAITING}")

        self.startButton.clicked.connect(lambda: self._with_settings(controller.start))
        self.stopButton.clicked.connect(controller.stop)
        self.exportButton.clicked.connect(self._export)
        self.openButton.clicked.connect(lambda: self._with_settings(self._open_files))
        self.clearButton.clicked.connect(self._clear)
        self.form.refresh_button.clicked.connect(
            lambda: self._with_settings(controller.list_topics)
        )
        controller.changed.connect(self._refresh)
        controller.updated.connect(self._show_update)
        controller.cleared.connect(self._reset)
        controller.failed.connect(self._show_problem)
        controller.topics_listed.connect(self._offer_topics)
        self._refresh()

    def _with_settings(self, action: Callable[[Settings], None]) -> None:
        try:
            settings = self.form.settings()
        except SettingError as error:
            self._show_problem(str(error))
            return
        self.form.remember()
        self._show_problem("")
        action(settings)

    def _export(self) -> None:
        dialog = QFileDialog(self, "Export the surface", _last_folder(), "GeoTIFF (*.tif *.tiff)")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("tif")
        if paths := _chosen(dialog):
            self._show_problem("")
            self._controller.export(paths[0])

    def _open_files(self, settings: Settings) -> None:
        kinds = "Bags and logs (*.bag *.mcap *.db3 metadata.yaml *.tlog);;All files (*)"
        dialog = QFileDialog(self, "Choose the bags and their .tlog", _last_folder(), kinds)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
        if (paths := _chosen(dialog)) and self._clear():
            self._controller.open_files(paths, settings)

    def _clear(self) -> bool:
        if self._controller.is_unsaved:
            buttons = QMessageBox.StandardButton
            question = "The surface has soundings that were never exported. Discard it?"
            answer = QMessageBox.warning(
                self, NAME, question, buttons.Discard | buttons.Cancel, buttons.Cancel
            )
            if answer != buttons.Discard:
                return False
        self._controller.clear()
        return True

    def _offer_topics(self, topics: dict[str, str]) -> None:
        self.form.offer_topics(topics)
        if len(topics) > 1:
            self.form.widget("topic").showPopup()

    def _reset(self) -> None:
        self._status, self._problem = None, ""

    def _show_update(self, update: Update) -> None:
        self._status = update.status
        self.form.offer_topics(update.status.topics)
        self._show_status()

    def _show_problem(self, problem: str) -> None:
        self._problem = problem
        self._show_status()

    def _refresh(self) -> None:
        controller = self._controller
        running, has_surface = controller.is_running, controller.has_surface
        self.startButton.setText("Resume" if has_surface and not running else "Start")
        self.startButton.setEnabled(not running)
        self.openButton.setEnabled(not running)
        self.stopButton.setEnabled(running)
        self.exportButton.setEnabled(has_surface and not controller.is_exporting)
        self.viewButton.setEnabled(has_surface)
        self.clearButton.setEnabled(has_surface and not running)
        self.form.lock(running, has_surface)
        self._show_status()

    def _show_status(self) -> None:
        colour, state, advice = self._banner()
        style = f"QFrame {{ background: {colour}; color: white; border-radius: 4px }}"
        if style != self.banner.styleSheet():
            self.banner.setStyleSheet(style)
        status = self._status
        for label, text in (
            (self.stateLabel, state),
            (self.adviceLabel, advice),
            (self.countLabel, status.headline if status and status.cells else ""),
            (self.warningLabel, "\n".join(status.warnings) if status else ""),
            (self.detailsLabel, "\n".join(status.totals()) if status else ""),
        ):
            label.setText(text)
            label.setVisible(bool(text))

    def _banner(self) -> tuple[str, str, str]:
        controller, status = self._controller, self._status
        if self._problem:
            return _BAD, "That did not work", self._problem
        if not controller.is_running:
            if not controller.has_surface:
                return (
                    _IDLE,
                    "Ready",
                    "Give both links, pick a topic and a profile, and press Start.",
                )
            saved = "not exported yet" if controller.is_unsaved else "exported"
            return _IDLE, "Stopped", f"The surface is kept, and {saved}."
        if not controller.is_live:
            return _GOOD, "Reading the files", ""
        if status is None:
            return _WAITING, "Starting", "The very first start takes some seconds longer."
        return (
            (_GOOD if status.state is State.ACCUMULATING else _WAITING),
            status.state.value,
            status.advice,
        )


def _last_folder() -> str:
    return str(QgsSettings().value(_FOLDER_KEY, str(Path.home())))


def _chosen(dialog: Any) -> list[Path]:
    paths = [Path(name) for name in dialog.selectedFiles()] if dialog.exec() else []
    dialog.deleteLater()
    if paths:
        QgsSettings().setValue(_FOLDER_KEY, str(paths[0].parent))
    return paths
