"""The dock, which holds the pages and connects their buttons to the survey."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtGui import QIcon
from qgis.PyQt.QtWidgets import QDockWidget

from ...errors import SettingError
from ...settings import Settings, View
from ...sources.readers import file_filter
from ...survey.coverage.shares import overall
from .. import UI_FOLDER
from ..planning.planning import Planning
from ..quality.watch import QualityWatch
from ..tasks.controller import Controller
from ..tasks.exports import Exports
from ..translation import tr
from . import dialogs
from .doctor_dialog import DoctorDialog
from .export import Exporter
from .form import Form
from .mount_page import MountPage
from .pages import icon, load_form, scrolling
from .plan_page import PlanPage
from .project_recordings import ProjectRecordings
from .quality_page import QualityPage
from .replay_page import ReplayPage
from .scope_page import ScopePage
from .settings_changes import SettingsChanges
from .settings_form import SettingsForm
from .settings_page import SettingsPage
from .simulation_button import SimulationButton
from .status_banner import StatusBanner
from .status_text import area_lines
from .survey_launcher import SurveyLauncher
from .survey_page import SurveyPage
from .view_page import ViewPage

_TAB_STYLE = """
    QTabBar::tab { min-width: 0; padding: 5px 2px 3px; border-bottom: 3px solid palette(mid) }
    QTabBar::tab:selected { background: palette(base); border-bottom-color: palette(highlight) }
"""


class Dock(QDockWidget):
    view_changed = pyqtSignal(object)  # a View

    def __init__(
        self,
        iface: Any,
        controller: Controller,
        exports: Exports,
        planning: Planning,
        quality: QualityWatch,
    ) -> None:
        super().__init__(iface.mainWindow())
        icons = {"startButton": "mActionPlay.svg", "stopButton": "mActionStop.svg"}
        load_form("dock", self, exportButton="mActionFileSave.svg", **icons)
        self._controller, self._planning = controller, planning
        self._drawn = ""
        self.form, self.view_form = SettingsForm(self), Form(View, "view_v1", self)
        self.status_banner = StatusBanner(controller, self.view_form)
        self.stripLayout.addWidget(self.status_banner)
        self.survey_page = self._add_page(tr("Survey"), SurveyPage(self.form))
        self._changes = SettingsChanges(controller, self.form, self)
        plan_page = PlanPage(iface, controller, planning, self._changes.apply)
        self.plan_page = self._add_page(tr("Plan"), plan_page)
        self.mount_page = self._add_page(tr("Mount"), MountPage(controller, self.form))
        self.view_page = self._add_page(tr("View"), ViewPage(self.view_form, self.form))
        self.scope_page = self._add_page(tr("Scope"), ScopePage(controller))
        quality_page = QualityPage(
            iface.mapCanvas(), controller, quality, self.form, self.view_form
        )
        self.quality_page = self._add_page(tr("Quality"), quality_page)
        replay_page = ReplayPage(iface.mapCanvas(), controller, self.form)
        self.replay_page = self._add_page(tr("Replay"), replay_page)
        self._add_settings_page()
        self.launcher = SurveyLauncher(controller, self._changes, self)
        self.tabs.tabBar().setStyleSheet(_TAB_STYLE)
        self.tabs.tabBar().setExpanding(True)
        self.simulation = SimulationButton(self.survey_page.tryButton)
        self.recordings = ProjectRecordings(controller, lambda: self.simulation.is_on, self)
        self.exporter = Exporter(self, controller, exports, planning.chosen)
        self.doctor = DoctorDialog(self)
        self._connect()
        self._refresh()

    def show_page(self, page: Any) -> None:
        self.tabs.setCurrentWidget(page.parent().parent())

    def show_drawn(self, line: str) -> None:
        self._drawn = line
        self._show_status()

    def close(self) -> None:
        self.doctor.reject()
        boxes = self.mount_page.patch_test, self.settings_page.response_box
        for part in (self.plan_page, self.replay_page, self.quality_page, self.recordings, *boxes):
            part.close()

    def apply_view(self) -> None:
        try:
            view = self.view_form.values()
        except SettingError as error:
            self.status_banner.show_problem(str(error))
        else:
            self.status_banner.show_problem("")
            self.view_form.remember(view)
            self.view_changed.emit(view)

    def _add_page(self, title: str, page: Any) -> Any:
        self.tabs.addTab(scrolling(page), title)
        return page

    def _add_settings_page(self) -> None:
        """The tab shows an icon, because one more word would not fit on a small screen."""
        self.settings_page = page = SettingsPage(self._controller, self.form)
        page.response_box.failed.connect(self.status_banner.show_problem)
        index = self.tabs.addTab(scrolling(page), QIcon(str(UI_FOLDER / "cog.svg")), "")
        self.tabs.setTabToolTip(index, tr("Settings"))
        self.tabs.tabBar().setAccessibleTabName(index, tr("Settings"))

    def _connect(self) -> None:
        controller, topic = self._controller, self.form.topic
        self._changes.problem_changed.connect(self.status_banner.show_problem)
        self.simulation.wanted.connect(self._ask_to_simulate)
        self.simulation.began.connect(self._survey_simulation)
        self.simulation.end_wanted.connect(self._end_simulation)
        self.view_form.edited.connect(self.apply_view)
        self.status_banner.light_changed.connect(
            lambda dot: self.toggleViewAction().setIcon(icon(dot))
        )
        self.startButton.clicked.connect(lambda: self._with_settings(self.launcher.start))
        self.replay_page.chosen.connect(self._open_recordings)
        self.recordings.chosen.connect(self._open_recordings)
        self.stopButton.clicked.connect(controller.stop)
        self.exporter.problem_changed.connect(self.status_banner.show_problem)
        self.survey_page.openButton.clicked.connect(lambda: self._with_settings(self._open_files))
        self.survey_page.checkButton.clicked.connect(lambda: self._with_settings(self._check_links))
        self.status_banner.clearButton.clicked.connect(self._clear)
        topic.refresh_button.clicked.connect(lambda: self._with_settings(controller.list_topics))
        controller.topics_listed.connect(self._offer_topics)
        controller.changed.connect(self._refresh)
        controller.updated.connect(lambda update: topic.offer(update.status.topics))
        controller.updated.connect(self._refresh)
        self._planning.changed.connect(self._show_status)
        pages = self.survey_page, self.plan_page, self.view_page, self.replay_page
        for source in (controller, *pages, self.quality_page, self.simulation, self.launcher):
            source.failed.connect(self.status_banner.show_problem)

    def _with_settings(self, action: Callable[[], None]) -> None:
        if self._changes.apply():
            action()

    def _check_links(self) -> None:
        self.doctor.check(self._controller.settings)

    def _clear(self) -> None:
        if not self._changes.may_discard(tr("Clear discards the surface.")):
            return
        if self.simulation.is_on or (self._controller.is_running and self._controller.is_live):
            self._controller.clear()
        else:
            self._changes.restore()

    def _ask_to_simulate(self, label: str) -> None:
        if self._controller.is_running:
            self.status_banner.show_problem(tr("Stop the survey first."))
        elif self._changes.may_discard(tr("The simulation will replace this surface.")):
            self._controller.clear()
            self.simulation.begin(label)

    def _survey_simulation(self, settings: Settings) -> None:
        if self._controller.is_running or self._controller.has_surface:  # a survey began meanwhile
            self.simulation.end()
            return
        self._changes.use_temporarily(settings)
        self._controller.start()

    def _end_simulation(self) -> None:
        if self._changes.may_discard(tr("Ending the simulation discards its surface.")):
            self._controller.stop()
            self.simulation.end()
            self.plan_page.forget_the_vehicle()
            self._changes.restore()

    def _open_files(self) -> None:
        kinds = file_filter(tr("All survey files"))
        paths = dialogs.choose_files(self, tr("Choose the files of a survey"), kinds, several=True)
        if paths:
            self.launcher.open(paths)

    def _open_recordings(self, folders: list[Path], adds: bool = False) -> None:
        if self._controller.is_running:
            self.status_banner.show_problem(tr("Stop the survey first."))
        else:
            self._with_settings(lambda: self.launcher.open(folders, adds))

    def _offer_topics(self, types: dict[str, str]) -> None:
        topic = self.form.topic
        topic.offer(types)
        if len(types) > 1:
            topic.box.showPopup()
        elif not topic.text():
            self.form.fill({"topic": next(iter(types))})

    def _refresh(self, *_: object) -> None:
        controller = self._controller
        running, has_surface = controller.is_running, controller.has_surface
        self.startButton.setText(tr("Resume") if has_surface and not running else tr("Start"))
        self.startButton.setEnabled(not running)
        self.survey_page.openButton.setEnabled(not running)
        self.survey_page.checkButton.setEnabled(not running)
        self.stopButton.setEnabled(running)
        self._show_status()

    def _show_status(self) -> None:
        count = self._planning.watch.count
        self.status_banner.is_simulated = self.simulation.is_on
        covered = overall(count.areas) if count.areas else None
        self.status_banner.coverage.show_count(covered)
        self.status_banner.refresh()
        self.survey_page.show_status(self._controller, self._drawn, area_lines(count))
