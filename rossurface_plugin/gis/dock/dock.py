"""The dock, which holds the pages and connects their buttons to the survey."""

from dataclasses import replace
from typing import Any

from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QDockWidget, QLineEdit

from ...errors import SettingError
from ...settings import View
from ...settings.given_names import names_given_in
from ...survey.coverage.shares import overall
from ..planning.planning import Planning
from ..quality.watch import QualityWatch
from ..shown_unit import unit_signals
from ..tasks.controller import Controller
from ..tasks.exports import Exports
from ..translation import tr
from .fold import folds_around
from .form import Form
from .job_button import JobButton
from .job_facts import JobFacts
from .job_keeper import JobKeeper
from .job_opener import JobOpener
from .link_checks import LinkChecks
from .map_bar import MapBar
from .page import Page
from .page_contents import PageContents
from .pages import icon, load_form
from .project_job import ProjectJob
from .recording_button import RecordingButton
from .settings_changes import SettingsChanges
from .settings_form import SettingsForm
from .shift_questions import ShiftQuestions
from .simulated_job import SimulatedJob
from .simulation_button import SimulationButton
from .start_page import StartPage
from .status_banner import StatusBanner
from .status_text import area_lines
from .survey_launcher import SurveyLauncher
from .value_questions import ValueQuestions

_TAB_STYLE = """
    QTabBar::tab { min-width: 0; padding: 5px 2px 3px; border-bottom: 3px solid palette(mid) }
    QTabBar::tab:selected { background: palette(base); border-bottom-color: palette(highlight) }
"""
_ICONS = {
    "homeButton": "mIconFolderHome.svg",
    "startButton": "mActionPlay.svg",
    "openButton": "mActionFileOpen.svg",
    "stopButton": "mActionStop.svg",
    "clearButton": "mActionDeleteSelected.svg",
}


class Dock(QDockWidget):
    view_changed = pyqtSignal(object)  # a View
    offered = pyqtSignal(str, str, object)  # the arguments of MessageBarNotifier.offer

    def __init__(
        self,
        iface: Any,
        controller: Controller,
        exports: Exports,
        planning: Planning,
        quality: QualityWatch,
    ) -> None:
        super().__init__(iface.mainWindow())
        load_form("dock", self, **_ICONS)
        self.iface, self.controller, self.exports = iface, controller, exports
        self.planning, self.quality = planning, quality
        self.facts, self._drawn = JobFacts(), ""
        self.form, self.view_form = SettingsForm(self), Form(View, "view_v1", self)
        self.changes = SettingsChanges(controller, self.form, self)
        self.launcher = SurveyLauncher(controller, self.changes, self)
        self.status_banner = StatusBanner(controller)
        self.map_bar = MapBar(controller, self.view_form)
        self.start_page = StartPage()
        self.simulation = SimulationButton(self.start_page.tryButton, self.endButton)
        self.job_keeper = JobKeeper(controller, self)
        self._simulated = SimulatedJob(self.simulation, controller, self.changes, self.job_keeper)
        self.job_opener = JobOpener(controller, self.changes, self.job_keeper, self)
        self.project_job = ProjectJob(controller, self.job_keeper, self.job_opener, self)
        self.openJobButton = self.start_page.add(JobButton(self, only_opens=True))
        self.recordingButton = self.start_page.add(RecordingButton(controller, self.launcher))
        self.pages = PageContents(self)
        check_button = self.pages.links.checkButton
        self.link_checks = LinkChecks(controller, self.form, check_button, self.changes.apply, self)
        self.value_questions, self.shift_questions = ValueQuestions(self), ShiftQuestions(self)
        unit_signals.given_names = self._given_names
        self._lay_out()
        self._connect()
        self._refresh()

    def show_page(self, widget: Any) -> None:
        """Shows a page, or the page of a widget, and opens the folds around that widget."""
        if self.start_page.isAncestorOf(widget):
            self._show_start_page()
            return
        self.screens.setCurrentWidget(self.workScreen)
        for page in (each for each in self.pages if each.isAncestorOf(widget)):
            self.map_bar.displayButton.setChecked(page is self.pages.view)
            if page is not self.pages.view:
                self.tabs.setCurrentWidget(page)
            for fold in folds_around(widget):
                fold.set_open(True)
            if widget is not page:
                page.scroll_to(widget)

    def show_problem(self, problem: str) -> None:
        self.status_banner.show_problem(problem)
        if problem:
            self.screens.setCurrentWidget(self.workScreen)

    def show_drawn(self, line: str) -> None:
        self._drawn = line
        self._show_status()

    def close(self) -> None:
        unit_signals.given_names = tuple
        for part in (self.link_checks, *self.pages, self.project_job, self.job_keeper):
            part.close()

    def apply_view(self) -> None:
        try:
            view = self.view_form.values()
        except SettingError as error:
            self.show_problem(str(error))
        else:
            self.show_problem("")
            self.view_form.remember(view)
            self.view_changed.emit(view)

    def _given_names(self) -> list[str]:
        paths, areas = self.controller.survey_project.paths, self.planning.chosen.areas
        names = [*map(str, paths), *(each.name for each in paths), *(each.name for each in areas)]
        return [*names, *names_given_in(self.controller.settings)]

    def _lay_out(self) -> None:
        self.workLayout.insertWidget(1, self.status_banner)
        self.workLayout.addWidget(self.map_bar)
        self.workLayout.setStretchFactor(self.middle, 1)
        for page in self.pages.of_the_work:
            self.tabs.addTab(page, page.title)
        self.tabs.tabBar().setStyleSheet(_TAB_STYLE)
        self.tabs.tabBar().setExpanding(True)
        self.middle.addWidget(self.pages.view)
        self.screens.addWidget(self.start_page)
        self.screens.setCurrentWidget(self.start_page)
        self.start_page.backButton.hide()

    def _connect(self) -> None:
        controller, pages, start = self.controller, self.pages, self.start_page
        start.liveButton.clicked.connect(lambda: self._begin_job(pages.setup, is_live=True))
        start.planButton.clicked.connect(lambda: self._begin_job(pages.plan, is_live=True))
        start.filesButton.clicked.connect(self._begin_with_files)
        start.backButton.clicked.connect(lambda: self.screens.setCurrentWidget(self.workScreen))
        self.homeButton.clicked.connect(self._show_start_page)
        self.map_bar.displayButton.toggled.connect(
            lambda is_on: self.middle.setCurrentWidget(pages.view if is_on else self.tabs)
        )
        pages.viewDoneButton.clicked.connect(self.map_bar.displayButton.toggle)
        pages.search.found.connect(self._show_setting)
        self.changes.problem_changed.connect(self.show_problem)
        self._simulated.beginning.connect(lambda: self._begin_job(pages.survey, is_live=True))
        self._simulated.vehicle_gone.connect(pages.route.forget_the_vehicle)
        self._simulated.ended.connect(self._show_start_page)
        self.tabs.currentChanged.connect(self._uncover_surface)
        self.simulation.changed.connect(self._refresh)
        self.launcher.replacing.connect(self._simulated.leave_for)
        self.view_form.edited.connect(self.apply_view)
        self.form.edited.connect(self._refresh)
        self.status_banner.light_changed.connect(
            lambda dot: self.toggleViewAction().setIcon(icon(dot))
        )
        self.startButton.clicked.connect(self._start)
        self.openButton.clicked.connect(lambda: self.launcher.choose_files())
        self.stopButton.clicked.connect(self._stop)
        self.clearButton.clicked.connect(self._clear)
        self.form.edited.connect(self.job_keeper.autosave_soon)
        self.job_opener.opened.connect(lambda: self.show_page(self.tabs.currentWidget()))
        self.project_job.closed.connect(self._close_job)
        controller.cleared.connect(lambda: self.show_problem(""))
        for part in (self.changes, self.project_job, self.simulation):
            part.offered.connect(self.offered)
        for part in (self.link_checks, self._simulated, self.job_keeper, self.job_opener):
            part.failed.connect(self.show_problem)
        controller.changed.connect(self._follow_the_run)
        controller.updated.connect(self._refresh)
        self.planning.changed.connect(self._show_status)
        for part in (controller, *pages, self.simulation, self.launcher, self.recordingButton):
            part.failed.connect(self.show_problem)

    def _show_start_page(self) -> None:
        self.start_page.backButton.setVisible(self.controller.has_surface)
        self.screens.setCurrentWidget(self.start_page)

    def _begin_job(self, page: Page, is_live: bool) -> None:
        is_same_job = self.controller.has_surface or self.controller.is_running
        if not is_same_job and self.controller.survey_project.files:  # they could not be read
            self.changes.leave_site()
        self._show_facts(replace(self.facts if is_same_job else JobFacts(), is_live=is_live))
        self.show_page(page)
        self._refresh()

    def _begin_with_files(self) -> None:
        self._begin_job(self.pages.setup, is_live=False)
        self.launcher.choose_files()

    def _follow_the_run(self) -> None:
        """A survey may also be started by a project, a script or the message bar."""
        controller = self.controller
        if controller.is_running:
            self.screens.setCurrentWidget(self.workScreen)
            is_own_survey = controller.is_live or bool(controller.survey_project.current)
            self._show_facts(replace(self.facts, is_live=is_own_survey))
        self._uncover_surface()
        self._refresh()

    def _uncover_surface(self, *_: object) -> None:
        """After the survey, the route and the track would only hide the result."""
        is_surveying = self.controller.is_running and self.controller.is_live
        is_result = self.tabs.currentWidget() in (self.pages.clean, self.pages.deliver)
        self.planning.display.group.hide_navigation(is_result and not is_surveying)

    def _show_facts(self, facts: JobFacts) -> None:
        if facts != self.facts:
            self.facts = facts
            for page in self.pages:
                page.show_for(facts)

    def _show_setting(self, widget: Any) -> None:
        self.pages.links.reveal(widget)
        self.show_page(widget)
        (widget.findChild(QLineEdit) or widget).setFocus()

    def _start(self) -> None:
        if self.changes.apply():
            self.launcher.start()

    def _stop(self) -> None:
        if self.controller.is_live:
            self.planning.display.show_whole_surface()
        self.controller.stop()

    def _clear(self) -> None:
        if not self.changes.may_discard(tr("Clear discards the surface.")):
            return
        if self.simulation.is_on or (self.controller.is_running and self.controller.is_live):
            self.controller.clear()
        else:
            self.changes.clear()

    def ask_for_new_job(self) -> None:
        if self.controller.is_running:
            self.show_problem(tr("Stop the survey first."))
        elif self.changes.may_discard(tr("A new job begins without this surface.")):
            self._close_job(True)
            self.pages.route.chooser.choose(None)

    def _close_job(self, is_whole: bool) -> None:
        """Otherwise it keeps what was typed for the next job."""
        if self._simulated.is_active:
            if not is_whole:
                return
            self._simulated.end()
        if is_whole:
            self.job_keeper.release()
            self.changes.begin_job(site={})
            self.controller.forget_sections()
            self._show_start_page()
        elif self.changes.last_site.is_left_over:
            self.changes.leave_site()

    def _refresh(self, *_: object) -> None:
        controller, simulation = self.controller, self.simulation
        running, has_surface = controller.is_running, controller.has_surface
        files = controller.survey_project.files
        self._show_facts(self.facts.updated(controller.settings, controller.status, files))
        self.homeButton.setVisible(not self._simulated.is_active)
        self.startButton.setText(tr("Resume") if has_surface and not running else tr("Start"))
        self.startButton.setVisible(self.facts.is_live)
        self.openButton.setVisible(not self.facts.is_live)
        for button in (self.homeButton, self.startButton, self.openButton):
            button.setEnabled(not (running or simulation.is_starting))
        self.pages.links.checkButton.setEnabled(not running)
        self.stopButton.setEnabled(running)
        self.clearButton.setEnabled(has_surface)
        self._show_status()

    def _show_status(self) -> None:
        count, banner = self.planning.watch.count, self.status_banner
        banner.is_simulated, banner.is_live_job = self.simulation.is_on, self.facts.is_live
        banner.is_starting_simulator = self.simulation.is_starting
        banner.refresh()
        self.map_bar.coverage.show_count(overall(count.areas) if count.areas else None)
        self.map_bar.refresh()
        self.pages.status.show_status(self.controller, self._drawn, area_lines(count))
