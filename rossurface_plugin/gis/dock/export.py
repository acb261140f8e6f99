"""The buttons that export the surface, and the messages after an export."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from qgis.core import Qgis
from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QWidget

from ...export import Exported
from ...export.geopackage import check_no_layer_is_lost, contours_beside
from ...export.writers import CAVE, FLOOR, GEOTIFF, SOUNDINGS
from ...settings.export import ExportSettings
from ...survey.areas import Area
from ..planning.chosen_areas import ChosenAreas
from ..tasks.controller import Controller
from ..tasks.exports import Exports
from ..tasks.job import attempt
from ..translation import tr
from . import dialogs
from .export_dialog import ExportDialog, ExportKind, export_kinds
from .export_layers import add_layers, name_for, remove_layers, why_not_write
from .pages import button, column, row

_Level = Qgis.MessageLevel


class Exporter(QWidget):
    said = pyqtSignal(str, object, int)  # the arguments of MessageBarNotifier.say
    failed = pyqtSignal(str)

    def __init__(
        self, dock: Any, controller: Controller, exports: Exports, chosen: ChosenAreas
    ) -> None:
        super().__init__()
        self._dock, self._controller, self._chosen = dock, controller, chosen
        self._exports, self._form = exports, dock.export_form
        self.dialog = ExportDialog(dock, self._form)
        self.exportButton = button(
            tr("Export…"),
            tr("Save the surface as a GeoTIFF, or in another format. The survey continues."),
            "mActionFileSave.svg",
        )
        self.moreButton = button(
            tr("More exports…"),
            tr("Export a lake map, the selected soundings, or every georeferenced point."),
        )
        column(self, row(self.exportButton, self.moreButton))
        self.exportButton.clicked.connect(self._export)
        self.moreButton.clicked.connect(self._ask)
        controller.changed.connect(self._refresh)
        controller.updated.connect(self._refresh)
        exports.done.connect(self._announce_result)
        exports.rebuilding.connect(self._announce_rebuild)
        self._refresh()

    @property
    def _kinds(self) -> Sequence[ExportKind]:
        status = self._controller.status
        return export_kinds(CAVE if status and status.is_volume else FLOOR, self._dock.facts)

    def _refresh(self, *_: object) -> None:
        controller = self._controller
        is_busy = self._exports.is_busy or controller.is_rebuilding
        for each in (self.exportButton, self.moreButton):
            each.setEnabled(controller.has_surface and not is_busy)

    def _export(self) -> None:
        """A job with a Shore is exported as its lake map."""
        if (shore := self._shore()) is None or not (choices := self._choices(bool(shore))):
            return
        title = tr("Export the lake map") if shore else tr("Export the surface")
        if path := self._choose(title, self._kinds, choices):
            self._write_surface(path, replace(choices, exported_points="cells"), shore)

    def _shore(self) -> Sequence[Area] | None:
        """Returns None if the job's Shore cannot be read."""
        shore, problem = self._dock.volume_form.read_shore(self._dock.planning.display)
        self.failed.emit(problem)
        return None if problem else shore

    def _choices(self, is_lake: bool) -> ExportSettings | None:
        choices, problem = self._form.to_use(is_lake)
        self.failed.emit(problem)
        return choices

    def _ask(self) -> None:
        if (own_shore := self._shore()) is None:
            return
        controller, dialog, shore = self._controller, self.dialog, own_shore or self._chosen.areas
        status, no_lake, no_points = controller.status, "", ""
        if self._dock.facts.is_land or (status and not status.can_cover):
            no_lake = tr("A lake map needs a georeferenced floor.")
        elif not shore:
            no_lake = tr("A lake map needs the Shore. Give it under Reservoir.")
        if not controller.can_rebuild:
            no_points = tr("Exporting points needs a complete recording.")
            no_points += f" {controller.survey_project.why_unrecorded}"
        kinds = (*self._kinds, *export_kinds(SOUNDINGS, self._dock.facts))
        dialog.show_for(self._dock.facts)
        if own_shore:
            dialog.lakeBox.setChecked(True)
        if not dialog.ask(kinds, shore, no_lake, no_points):
            return
        shore = shore if dialog.lakeBox.isChecked() else ()
        if (choices := self._choices(bool(shore))) is None:
            return
        title = tr("Export: {kind}").format(kind=dialog.kind.label)
        if (path := self._choose(title, [dialog.kind], choices)) is None:
            return
        if dialog.kind.result is SOUNDINGS:
            self._exports.points(path, choices)
        else:
            self._write_surface(path, choices, shore)

    def _write_surface(self, path: Path, choices: ExportSettings, shore: Sequence[Area]) -> None:
        has_contours = shore and path.suffix.lower() in GEOTIFF.suffixes
        remove_layers([path, contours_beside(path)] if has_contours else [path])
        self._exports.surface(path, choices, shore)

    def _choose(
        self, title: str, kinds: Sequence[ExportKind], choices: ExportSettings
    ) -> Path | None:
        name = name_for(self._controller, "points" if kinds[0].result is SOUNDINGS else "surface")
        path = dialogs.choose_target(self._dock, title, {k.filter: k.suffix for k in kinds}, name)
        if path is None:
            return None
        if not (
            problem := why_not_write(path, self._controller, self._chosen.layer, choices.files)
        ):
            _, problem = attempt(lambda: check_no_layer_is_lost(path))
        self.failed.emit(problem)
        return None if problem else path

    def _announce_rebuild(self) -> None:
        text = tr("The live surface is thinned, so the export is rebuilt from the recording.")
        if (status := self._controller.status) and status.has_quick_ground:
            text = tr("The export is rebuilt from the recording, with the full ground filter.")
        self.said.emit(text, _Level.Info, 12)

    def _announce_result(self, exported: Exported) -> None:
        paths = ", ".join(map(str, exported.paths))
        wrote, more = tr("Wrote {paths}").format(paths=paths), [*exported.lake, *exported.remarks]
        text = f"{wrote}. {' '.join(more)}" if more else wrote
        self.said.emit(text, _Level.Success, 30 if more else 8)
        if exported.lake:
            add_layers(exported.paths, " ".join([*exported.lake, *exported.warnings]))
        if exported.warnings:
            self.said.emit(" ".join(exported.warnings), _Level.Warning, 12)
