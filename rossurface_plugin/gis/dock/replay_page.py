"""The Replay page, which opens, joins and plays recordings, and rejects soundings."""

import html
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from qgis.PyQt.QtCore import QDateTime, pyqtSignal
from qgis.PyQt.QtWidgets import QDialog, QLabel, QMenu, QWidget

from ...errors import InputError
from ...recording.edits import Rejection
from ...recording.folder import recording_at, recordings_in
from ..polygon_tool import PolygonTool
from ..tasks.controller import Controller
from ..tasks.session import folder_of_recordings
from ..translation import tr
from . import dialogs
from .form import Form
from .pages import load_form, show_text

_SPEEDS = {tr("Full speed"): 0, "×1": 1, "×5": 5, "×20": 20, "×100": 100}
_RECENT = 12
_DEFAULT_REJECTION_S = 60


class ReplayPage(QWidget):
    chosen = pyqtSignal(list, bool)  # the folders of recordings, and whether to add them
    failed = pyqtSignal(str)
    hinted = pyqtSignal(str)

    def __init__(self, canvas: Any, controller: Controller, form: Form) -> None:
        super().__init__()
        icons = {"openButton": "mActionFileOpen.svg", "addButton": "symbologyAdd.svg"}
        icons |= {"playButton": "mActionRefresh.svg", "undoButton": "mActionUndo.svg"}
        load_form("replay_page", self, pauseButton="temporal_navigation/pause.svg", **icons)
        self._controller = controller
        self.tool = PolygonTool(canvas)
        form.add_rows(self.recordingLayout, "Recording")
        self.diskLabel = QLabel()
        self.recordingLayout.addRow(self.diskLabel)
        self.speedBox.addItems(_SPEEDS)
        for button, adds in ((self.openButton, False), (self.addButton, True)):
            button.setMenu(menu := QMenu(self))
            menu.aboutToShow.connect(lambda menu=menu, adds=adds: self._list(menu, adds))
        self._connect()
        self._refresh()

    def close(self) -> None:
        self.tool.close()

    def _connect(self) -> None:
        controller, playback = self._controller, self._controller.playback
        self.speedBox.currentTextChanged.connect(
            lambda text: setattr(playback, "speed", _SPEEDS[text])
        )
        self.pauseButton.toggled.connect(lambda is_on: setattr(playback, "is_paused", is_on))
        self.playButton.clicked.connect(controller.play)
        self.polygonButton.clicked.connect(self._draw)
        self.timeButton.clicked.connect(self._ask_for_a_time)
        self.undoButton.clicked.connect(self._undo)
        self.tool.drawn.connect(lambda wkt: self._reject(lambda: Rejection(0, time.time(), wkt)))
        controller.changed.connect(self._refresh)
        controller.updated.connect(self._refresh)

    def _list(self, menu: Any, adds: bool) -> None:
        menu.clear()
        for folder in recordings_in(folder_of_recordings(self._controller.settings))[:_RECENT]:
            name = folder.name.replace("&", "&&")
            menu.addAction(name, lambda folder=folder: self.chosen.emit([folder], adds))
        menu.addSeparator()
        menu.addAction(tr("Another folder…"), lambda: self._browse(adds))

    def _browse(self, adds: bool) -> None:
        folder: Path | None = dialogs.choose_folder(self, tr("Choose a recording's folder"))
        if folder and recording_at(folder):
            self.chosen.emit([folder], adds)
        elif folder:
            problem = tr("{folder} is not a recording, because it has no journal.jsonl.")
            self.failed.emit(problem.format(folder=folder))

    def _draw(self) -> None:
        self.tool.begin()
        self.hinted.emit(tr("Click the corners, and right-click to reject."))

    def _ask_for_a_time(self) -> None:
        dialog, end_s = QDialog(self), int(self._controller.time_s) + 1
        load_form("time_dialog", dialog)
        dialog.startEdit.setDateTime(QDateTime.fromSecsSinceEpoch(end_s - _DEFAULT_REJECTION_S))
        dialog.endEdit.setDateTime(QDateTime.fromSecsSinceEpoch(end_s))
        dialog.buttons.accepted.connect(dialog.accept)
        dialog.buttons.rejected.connect(dialog.reject)
        if dialog.exec():
            times = [
                each.dateTime().toSecsSinceEpoch() for each in (dialog.startEdit, dialog.endEdit)
            ]
            self._reject(lambda: Rejection(*times))
        dialog.deleteLater()

    def _reject(self, make: Callable[[], Rejection]) -> None:
        try:
            self._controller.set_rejections([*self._controller.rejections, make()])
            self.failed.emit("")
        except InputError as error:
            self.failed.emit(str(error))

    def _undo(self) -> None:
        rejections, rows = list(self._controller.rejections), self.rejectionList.selectedIndexes()
        del rejections[rows[0].row() if rows else -1]
        self._controller.set_rejections(rejections)

    def _refresh(self, *_: object) -> None:
        controller, project = self._controller, self._controller.survey_project
        is_playing = controller.is_running and not controller.is_live
        names, can_rebuild = ", ".join(project.names), controller.can_rebuild
        made_of = tr("<b>Made from</b> {names}.").format(names=html.escape(names)) if names else ""
        sources = f"{made_of} {project.why_unrecorded}".strip()
        show_text(self.sourcesLabel, sources or tr("There is no surface yet."))
        show_text(self.diskLabel, controller.recording_line.partition(" · ")[2])
        self.openButton.setEnabled(not controller.is_running)
        self.addButton.setEnabled(can_rebuild and not controller.is_running)
        self.playButton.setEnabled(can_rebuild and not controller.is_running)
        self.pauseButton.setEnabled(is_playing)
        self.pauseButton.setChecked(is_playing and controller.playback.is_paused)
        self.progressBar.setVisible(is_playing or controller.is_rebuilding)
        self.progressBar.setValue(round(100 * project.progress))
        when = QDateTime.fromSecsSinceEpoch(int(controller.time_s)).toString("yyyy-MM-dd HH:mm:ss")
        self.progressBar.setFormat(f"{when} · %p %" if controller.time_s else "%p %")
        is_georeferenced = bool(controller.status and controller.status.is_georeferenced)
        self.polygonButton.setEnabled(can_rebuild and is_georeferenced)
        self.timeButton.setEnabled(can_rebuild)
        labels, shown = [each.label for each in controller.rejections], self.rejectionList
        self.undoButton.setEnabled(can_rebuild and bool(labels))
        if labels != [shown.item(row).text() for row in range(shown.count())]:
            shown.clear()
            shown.addItems(labels)
        shown.setVisible(bool(labels))
