"""The paper of the map sheet, and the button that makes the sheet."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from qgis.core import QgsProject
from qgis.PyQt.QtCore import QUrl, pyqtSignal
from qgis.PyQt.QtGui import QDesktopServices
from qgis.PyQt.QtWidgets import QWidget

from ...engine import Status, Survey
from ...export import Exported
from ...export.sheet.files import Sheet, write_sheet_layers
from ...survey.areas import Area
from ..sheet.project_sheets import add_sheet, make_room
from ..tasks.job import attempt
from ..translation import tr
from . import dialogs
from .export_layers import name_for
from .job_facts import JobFacts
from .job_form import ExportForm
from .pages import button, column, row


class SheetBox(QWidget):
    failed = pyqtSignal(str)

    def __init__(self, dock: Any, export_form: ExportForm) -> None:
        super().__init__()
        self._iface, self._controller, self._exports = dock.iface, dock.controller, dock.exports
        self._chosen, self._export_form = dock.planning.chosen, export_form
        self._layout_name = ""
        self.form, self._volume_form = dock.sheet_form, dock.volume_form
        self._display, self._has_shore, self._is_drawing = dock.planning.display, False, False
        self.makeButton = button(
            tr("Map sheet…"),
            tr("Make a print layout of the survey, and save it as a PDF."),
            "mActionSaveAsPDF.svg",
        )
        self.editButton = button(
            tr("Edit the layout"),
            tr("Open the last map sheet in QGIS's layout designer."),
            "mActionNewLayout.svg",
        )
        column(self, self.form.rows("paper", "is_lake_map"), row(self.makeButton, self.editButton))
        self._volume_form.edited.connect(self._follow_shore)
        self._controller.job_replaced.connect(self._note_shore)
        self.makeButton.clicked.connect(self._make)
        self.editButton.clicked.connect(self._edit)
        self._controller.changed.connect(self._refresh)
        self._controller.updated.connect(self._refresh)
        QgsProject.instance().layoutManager().layoutRemoved.connect(self._refresh)
        self._refresh()

    def show_for(self, facts: JobFacts) -> None:
        self.form.hide_unused(["is_lake_map"], facts.is_land)

    @property
    def _layout(self) -> Any:
        return QgsProject.instance().layoutManager().layoutByName(self._layout_name)

    def _note_shore(self) -> None:
        self._has_shore = bool(self._volume_form.value("shore"))

    def _follow_shore(self) -> None:
        """Whoever gives the reservoir a shore wants it on the sheet too."""
        had_shore = self._has_shore
        self._note_shore()
        if self._has_shore != had_shore:
            self.form.fill({"is_lake_map": "on" if self._has_shore else "off"})

    def _refresh(self, *_: object) -> None:
        controller, status = self._controller, self._controller.status
        is_busy = self._exports.is_busy or controller.is_rebuilding
        is_floor = controller.has_surface and not (status and status.is_volume)
        self.makeButton.setEnabled(is_floor and not is_busy)
        self._is_drawing &= self._exports.is_busy
        self.makeButton.setText(tr("Drawing…") if self._is_drawing else tr("Map sheet…"))
        self.editButton.setEnabled(self._layout is not None)

    def _make(self) -> None:
        wanted, problem = self.form.titled()
        shore: Sequence[Area] = ()
        if wanted and wanted.is_lake_map:
            shore, problem = self._volume_form.read_shore(self._display)
            if not ((shore := shore or self._chosen.areas) or problem):
                problem = tr("A lake map needs the Shore. Give it under Reservoir.")
        choices, fault = self._export_form.to_use(is_lake=bool(shore))
        self.failed.emit(fault or problem)
        if fault or problem:
            return
        kinds, name = {"PDF (*.pdf)": "pdf"}, name_for(self._controller, "map")
        if not (pdf := dialogs.choose_target(self, tr("Save the map sheet"), kinds, name)):
            return
        if pdf.suffix.lower() != ".pdf":
            self.failed.emit(tr("The name of a map sheet must end in .pdf."))
            return
        folder = make_room(QgsProject.instance(), pdf)
        wanted = replace(wanted, title=wanted.title or pdf.stem)
        made: list[Sheet] = []

        def write(survey: Survey, status: Status) -> Exported:
            made.append(
                write_sheet_layers(survey, folder, choices, wanted, shore, status.messages > 0)
            )
            return made[0].exported

        self._exports.of_survey(write, partial(self._lay_out, made, pdf))
        self._is_drawing = True
        self._refresh()

    def _lay_out(self, made: list[Sheet], pdf: Path, exported: Exported) -> None:
        layout, problem = attempt(lambda: add_sheet(QgsProject.instance(), made[0], pdf))
        self.failed.emit(problem)
        if layout is not None:
            self._layout_name = layout.name()
            self._exports.done.emit(replace(exported, paths=[pdf]))
            QDesktopServices.openUrl(QUrl.fromLocalFile(str(pdf)))

    def _edit(self) -> None:
        if (layout := self._layout) is not None:
            self._iface.openLayoutDesigner(layout)
