"""Adds the plugin to QGIS, connects its parts, and removes them on unloading."""

import time
from dataclasses import replace
from typing import Any

from qgis.core import Qgis, QgsApplication, QgsMessageLog, QgsSettings
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QIcon

from ..engine import Survey
from ..errors import ExportError
from ..export import Exported, write_survey
from . import NAME, UI_FOLDER, own_folder
from .display.display import Display
from .dock.dock import Dock
from .dock.job_keeper import take_unsaved_job
from .memory_release import MemoryRelease
from .message_bar import MessageBarNotifier
from .pinning import Pinning
from .planning.planning import Planning
from .precompilation import Precompilation
from .processing.provider import Provider
from .quality.watch import QualityWatch
from .tasks.controller import Controller
from .tasks.exports import Exports
from .translation import tr

_RESCUE_KEY = "rossurface/rescue_note"


class Plugin:
    def __init__(self, iface: Any) -> None:
        self._iface = iface
        self._provider: Provider | None = None

    def initProcessing(self) -> None:
        """`qgis_process` calls only this, and has no iface."""
        if self._provider is None:
            self._provider = Provider()
            QgsApplication.processingRegistry().addProvider(self._provider)

    def initGui(self) -> None:
        iface = self._iface
        self.initProcessing()
        self.controller = controller = Controller()
        self.display = display = Display(iface)
        self.planning = Planning(controller, display)
        quality = QualityWatch(controller, self.planning.chosen, display.group)
        self.exports = Exports(controller)
        self._memory = MemoryRelease(controller, self.exports)
        self.dock = dock = Dock(iface, controller, self.exports, self.planning, quality)
        self.pinning = Pinning(iface, dock.form, display)
        self._notifier = notifier = MessageBarNotifier(iface, controller)
        controller.updated.connect(display.show)
        controller.cleared.connect(display.clear)
        controller.restarted.connect(display.restart)
        controller.files_read.connect(display.zoom_to_surface)
        controller.updated.connect(notifier.refresh)
        controller.changed.connect(notifier.refresh)
        controller.aborted.connect(notifier.aborted)
        dock.pages.exporter.said.connect(notifier.say)
        dock.offered.connect(notifier.offer)
        dock.project_job.warned.connect(
            lambda text: notifier.say(text, Qgis.MessageLevel.Warning, 0)
        )
        dock.job_opener.opened.connect(notifier.withdraw_offer)
        controller.job_ending.connect(notifier.withdraw_offer)
        for page in dock.pages:
            page.saved.connect(notifier.wrote)
            page.hinted.connect(notifier.hint)
        dock.pages.route.transferred.connect(notifier.transferred)
        dock.pages.route.chooser.added.connect(display.show_background)
        dock.pages.objects.visited.connect(display.visit)
        self.exports.done.connect(self._uncover_lake_map)
        for signal in (dock.tabs.currentChanged, dock.view_changed, controller.cleared):
            signal.connect(lambda *_: display.group.set_hidden(False))
        controller.updated.connect(self._show_running_survey)
        dock.view_changed.connect(display.set_view)
        dock.view_changed.connect(lambda view: controller.set_display_mode(view.look))
        dock.pages.display.added.connect(display.show_background)
        dock.map_bar.viewButton.clicked.connect(display.open_3d_view)
        display.legend_changed.connect(dock.map_bar.legend.show_legend)
        display.drawn_changed.connect(dock.show_drawn)
        dock.apply_view()
        iface.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.dock)
        self._action = self.dock.toggleViewAction()
        self._action.setIcon(QIcon(str(UI_FOLDER / "icon.svg")))
        iface.addToolBarIcon(self._action)
        iface.pluginMenu().addAction(self._action)  # QGIS never frees a submenu that it made
        self.precompilation = Precompilation(iface.messageBar())
        self.precompilation.start_if_needed()
        if dock.launcher.interrupted():
            dock.show_page(dock.pages.setup)
            offer = tr("A survey was interrupted. Press Start to resume it.")
            notifier.say(offer, Qgis.MessageLevel.Warning, 0)
        if job := take_unsaved_job():
            kept = tr("Your last edits were kept as the job {name}.").format(name=job.stem)
            notifier.offer(kept, tr("Open the job"), lambda: dock.job_opener.ask_to_open(job))
        if note := QgsSettings().value(_RESCUE_KEY, ""):
            QgsSettings().remove(_RESCUE_KEY)
            notifier.say(note, Qgis.MessageLevel.Warning, seconds=0)

    def _uncover_lake_map(self, exported: Exported) -> None:
        """The shore is also the planned area, so its gaps and its lines would cover the map."""
        has_layer = any(
            path.suffix.lower() in (".tif", ".tiff", ".gpkg") for path in exported.paths
        )
        if exported.lake and has_layer and not self.controller.is_running:
            self.display.group.set_hidden(True)

    def _show_running_survey(self, _: object) -> None:
        if self.controller.is_running:
            self.display.group.set_hidden(False)

    def unload(self) -> None:
        if self._provider:
            QgsApplication.processingRegistry().removeProvider(self._provider)
            self._provider = None
        if not (iface := self._iface):
            return
        self.precompilation.close()
        self.dock.close()
        self.planning.close()
        controller = self.controller
        has_job = self.dock.job_keeper.path and controller.can_rebuild and not controller.is_running
        unsaved = controller.shut_down()  # first, as an export may wait for the engine
        self.exports.close()
        if unsaved and not has_job:
            _rescue(unsaved, self.controller.survey_project.is_whole)
        self.dock.simulation.end()
        self.display.close()
        self.pinning.close()
        self._notifier.close()
        iface.pluginMenu().removeAction(self._action)
        iface.removeToolBarIcon(self._action)
        iface.removeDockWidget(self.dock)
        self._memory.close()
        self.dock.deleteLater()
        self.planning.deleteLater()
        self.controller.deleteLater()


def _rescue(survey: Survey, is_recorded: bool) -> None:
    """Saves a surface that was not exported, because a plugin cannot refuse to be unloaded."""
    name = time.strftime("unexported-%Y%m%d-%H%M%S") + (".ply" if survey.shells else ".tif")
    try:
        survey = replace(survey.as_spare(), is_unrecorded=not is_recorded)
        path = write_survey(survey, own_folder() / name)[0]
        note = tr("The last surface was not exported, so it was saved as {path}").format(path=path)
    except (ExportError, OSError) as error:
        note = tr("The last surface was not exported, and could not be saved. {problem}")
        note = note.format(problem=error)
    QgsMessageLog.logMessage(note, NAME, Qgis.MessageLevel.Warning)
    QgsSettings().setValue(_RESCUE_KEY, note)
