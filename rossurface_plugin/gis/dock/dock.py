"""The dock, which holds the pages and connects their buttons to the survey."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QDockWidget, QLineEdit

from ...errors import SettingError
from ...settings import Settings, View
from ...settings.given_names import names_given_in
from ...survey.coverage.shares import overall
from ..planning.planning import Planning
from ..quality.watch import QualityWatch
from ..shown_unit import unit_signals
from ..tasks.controller import Controller
from ..tasks.exports import Exports
from ..tasks.session import folder_of_recordings
from ..tasks.topic_lister import TopicLister
from ..translation import tr
from .doctor_dialog import DoctorDialog
from .fold import folds_around
from .form import Form
from .job_button import JobButton
from .job_facts import JobFacts
from .job_keeper import JobKeeper
from .job_opener import JobOpener
from .map_bar import MapBar
from .page import Page
from .page_contents import PageContents
from .pages import icon, load_form
from .project_job import ProjectJob
from .recording_button import RecordingButton
from .settings_changes import SettingsChanges
from .settings_form import SettingsForm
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
        self.topics, self.job_keeper = TopicLister(self), JobKeeper(controller, self)
        self.job_opener = JobOpener(controller, self.changes, self.job_keeper, self)
        self.project_job = ProjectJob(controller, self.job_keeper, self.job_opener, self)
        self.openJobButton = self.start_page.add(JobButton(self, only_opens=True))
        self.recordingButton = self.start_page.add(RecordingButton(controller, self.launcher))
        self.doctor = DoctorDialog(self)
        self.pages = PageContents(self)
        self.value_questions = ValueQuestions(self)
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
        self.doctor.reject()
        for part in (*self.pages, self.topics, self.project_job, self.job_keeper):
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
        controller, topic, pages, start = (
            self.controller,
            self.form.topic,
            self.pages,
            self.start_page,
        )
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
        self.simulation.wanted.connect(self._ask_to_simulate)
        self.simulation.began.connect(self._survey_simulation)
        self.simulation.end_wanted.connect(self._end_simulation)
        self.simulation.changed.connect(self._refresh)
        self.launcher.replacing.connect(self._leave_simulation)
        self.view_form.edited.connect(self.apply_view)
        self.form.edited.connect(self._refresh)
        self.status_banner.light_changed.connect(
            lambda dot: self.toggleViewAction().setIcon(icon(dot))
        )
        self.startButton.clicked.connect(lambda: self._with_settings(self.launcher.start))
        self.openButton.clicked.connect(lambda: self.launcher.choose_files())
        self.stopButton.clicked.connect(controller.stop)
        self.clearButton.clicked.connect(self._clear)
        self.form.edited.connect(self.job_keeper.autosave_soon)
        self.job_opener.opened.connect(lambda: self.show_page(self.tabs.currentWidget()))
        self.project_job.closed.connect(self._close_job)
        controller.cleared.connect(lambda: self.show_problem(""))
        for part in (self.changes, self.project_job, self.simulation):
            part.offered.connect(self.offered)
        for part in (self.topics, self.job_keeper, self.job_opener):
            part.failed.connect(self.show_problem)
        pages.links.checkButton.clicked.connect(lambda: self._with_settings(self._check_links))
        topic.refresh_button.clicked.connect(lambda: self._with_settings(self._list_topics))
        self.topics.listed.connect(self._offer_topics)
        controller.changed.connect(self._follow_the_run)
        controller.updated.connect(lambda update: topic.offer(update.status.topics))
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
        self._refresh()

    def _show_facts(self, facts: JobFacts) -> None:
        if facts != self.facts:
            self.facts = facts
            for page in self.pages:
                page.show_for(facts)

    def _show_setting(self, widget: Any) -> None:
        self.pages.links.reveal(widget)
        self.show_page(widget)
        (widget.findChild(QLineEdit) or widget).setFocus()

    def _with_settings(self, action: Callable[[], None]) -> None:
        if self.changes.apply():
            action()

    def _check_links(self) -> None:
        self.doctor.check(self.controller.settings)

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

    def _close_job(self, is_whole: bool) -> None:
        """Otherwise it keeps what was typed for the next job."""
        if self.simulation.is_on or self.simulation.is_starting:
            if not is_whole:
                return
            self.simulation.end()
            self.pages.route.forget_the_vehicle()
        if is_whole:
            self.job_keeper.release()
            self.changes.begin_job(site={})
            self.controller.forget_sections()
            self._show_start_page()
        elif self.changes.last_site.is_left_over:
            self.changes.leave_site()

    def _ask_to_simulate(self, label: str) -> None:
        if self.controller.is_running:
            self.show_problem(tr("Stop the survey first."))
        elif self.changes.may_discard(tr("The simulation will replace this surface.")):
            self.job_keeper.release()
            self.controller.clear()
            self._begin_job(self.pages.survey, is_live=True)
            self.simulation.begin(label)

    def _survey_simulation(self, settings: Settings) -> None:
        if self.controller.is_running or self.controller.has_surface:  # a survey began meanwhile
            self.simulation.end()
            return
        folder = folder_of_recordings(self.changes.own)
        self.changes.use_temporarily(self.simulation.recorded_in(folder, settings))
        self.controller.start()

    def _end_simulation(self) -> None:
        if self.changes.may_discard(tr("Ending the simulation discards its surface.")):
            self.controller.stop()
            self.simulation.end()
            self.pages.route.forget_the_vehicle()
            self.changes.begin_job()
            self._show_start_page()
            self.simulation.offer_to_delete()

    def _leave_simulation(self, paths: Sequence[Path]) -> None:
        """Other files end a simulation, and its own recordings do not."""
        simulation = self.simulation
        if (simulation.is_on or simulation.is_starting) and not all(map(simulation.holds, paths)):
            simulation.end()
            self.pages.route.forget_the_vehicle()
            simulation.offer_to_delete()

    def _list_topics(self) -> None:
        self.topics.ask(self.controller.settings)

    def _offer_topics(self, types: dict[str, str]) -> None:
        topic = self.form.topic
        topic.offer(types)
        if len(types) > 1:
            topic.box.showPopup()
        elif not topic.text():
            self.form.fill({"topic": next(iter(types))})

    def _refresh(self, *_: object) -> None:
        controller, simulation = self.controller, self.simulation
        running, has_surface = controller.is_running, controller.has_surface
        self._show_facts(self.facts.updated(controller.settings, controller.status))
        self.homeButton.setVisible(not (simulation.is_on or simulation.is_starting))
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
