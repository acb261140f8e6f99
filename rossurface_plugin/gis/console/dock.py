"""The dock: its buttons and pages, and what an edit or a click sets going."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QDockWidget, QVBoxLayout, QWidget

from ...errors import RosSurfaceError, SettingError
from ...settings import SPECS, Settings, View
from ...sources.reference import check_reference
from ..controller import Controller
from . import dialogs
from .form import Form
from .mount_page import MountPage
from .pages import load_form, scrolling
from .scope_page import ScopePage
from .settings_form import SettingsForm
from .strip import Strip
from .survey_page import SurveyPage
from .view_page import ViewPage

_ON_OTHER_PAGES = ("Survey", "Mount", "Reference")
_TAB_STYLE = """
    QTabBar::tab { padding: 5px 3px 3px; border: none; border-bottom: 3px solid palette(mid) }
    QTabBar::tab:selected { background: palette(base); border-bottom-color: palette(highlight) }
"""
_DISCARD, _KEEP = "Discard the surface", "Add to it"


class Dock(QDockWidget):
    view_changed = pyqtSignal(object)  # a View

    def __init__(self, controller: Controller, parent: Any) -> None:
        super().__init__(parent)
        icons = {"startButton": "mActionPlay.svg", "stopButton": "mActionStop.svg"}
        load_form("dock", self, exportButton="mActionFileSave.svg", **icons)
        self._controller = controller
        self._drawn = ""
        self._areas: Sequence[str] = ()
        self._is_asking = False
        self.form, self.view_form = SettingsForm(self), Form(View, "view_v1", self)
        self.strip = Strip(controller, self.view_form)
        self.stripLayout.addWidget(self.strip)
        self.survey_page = self.add_page("Survey", SurveyPage(self.form))
        self.mount_page = self.add_page("Mount", MountPage(controller, self.form))
        self.add_page("Settings", self._settings_page())
        self.view_page = self.add_page("View", ViewPage(self.view_form, self.form))
        self.scope_page = self.add_page("Scope", ScopePage(controller))
        self.tabs.tabBar().setStyleSheet(_TAB_STYLE)
        self.tabs.tabBar().setExpanding(True)
        self._connect()
        with suppress(SettingError):  # remembered by another release; Start will say
            controller.apply(self.form.values())
        self._refresh()

    def add_page(self, title: str, page: Any, index: int = -1) -> Any:
        self.tabs.insertTab(index, scrolling(page), title)
        return page

    def show_page(self, page: Any) -> None:
        self.tabs.setCurrentWidget(page.parent().parent())

    def show_drawn(self, line: str) -> None:
        self._drawn = line
        self._show_status()

    def show_areas(self, lines: Sequence[str], note: str = "") -> None:
        """A status line for each planned area, and a few words for the strip."""
        self._areas, self.strip.notes = lines, [note] if note else []
        self._show_status()

    def apply_view(self) -> None:
        try:
            view = self.view_form.values()
        except SettingError as error:
            self.strip.show_problem(str(error))
        else:
            self.strip.show_problem("")
            self.view_form.remember(view)
            self.view_changed.emit(view)

    def _settings_page(self) -> Any:
        page = QWidget()
        layout = QVBoxLayout(page)
        layout.setContentsMargins(2, 6, 2, 0)
        groups = dict.fromkeys(spec.group for spec in SPECS.values())
        self.form.add_folded(layout, [each for each in groups if each not in _ON_OTHER_PAGES])
        layout.addStretch()
        return page

    def _connect(self) -> None:
        controller, topic = self._controller, self.form.topic
        self.form.edited.connect(self._apply)
        self.view_form.edited.connect(self.apply_view)
        self.startButton.clicked.connect(lambda: self._with_settings(controller.start))
        self.stopButton.clicked.connect(controller.stop)
        self.exportButton.clicked.connect(self._export)
        self.survey_page.openButton.clicked.connect(lambda: self._with_settings(self._open_files))
        self.strip.clearButton.clicked.connect(self._clear)
        topic.refresh_button.clicked.connect(lambda: self._with_settings(controller.list_topics))
        controller.topics_listed.connect(self._offer_topics)
        controller.changed.connect(self._refresh)
        controller.updated.connect(lambda update: topic.offer(update.status.topics))
        controller.updated.connect(self._show_status)
        controller.refused.connect(lambda: self.form.show(controller.settings.as_text()))
        for source in (controller, self.survey_page, self.view_page):
            source.failed.connect(self.strip.show_problem)

    def _with_settings(self, action: Callable[[], None]) -> None:
        if self._apply():
            action()

    def _apply(self) -> bool:
        """Returns whether the settings in the form are now in force."""
        if self._is_asking:  # the question took the focus, which ends the edit a second time
            return False
        controller = self._controller
        try:
            settings: Settings = self.form.values()
            changed = settings.differences(controller.settings)
            if "reference" in changed:
                check_reference(settings.reference)
        except RosSurfaceError as error:
            self.strip.show_problem(str(error))
            return False
        self.strip.show_problem("")
        answer = self._ask_about(changed, settings)
        if not answer:
            self.form.show(controller.settings.as_text())
            return False
        self.form.remember(settings)
        if answer == _DISCARD:
            controller.clear(settings)
        elif changed:
            controller.apply(settings)
        return True

    def _ask_about(self, changed: set[str], settings: Settings) -> str:
        held = [
            spec.label for name, spec in SPECS.items() if name in changed and spec.shapes_surface
        ]
        if held:
            return self._ask(f"One surface cannot hold two values of {held[0]}.", _DISCARD)
        if "topic" in changed and settings.topic != self._controller.topic:
            return self._ask("The surface is of another topic.", _KEEP, _DISCARD)
        return _KEEP

    def _ask(self, reason: str, *answers: str) -> str:
        """With no surface at stake, the first answer stands unasked."""
        if not self._controller.has_surface:
            return answers[0]
        is_unsaved = self._controller.is_unsaved
        stake = "It has soundings that were never exported." if is_unsaved else "It is exported."
        self._is_asking = True
        try:
            return dialogs.ask(self, f"{reason} {stake}", *answers)
        finally:
            self._is_asking = False

    def _clear(self) -> None:
        if self._ask("Clearing discards the surface.", _DISCARD):
            self._controller.clear()

    def _export(self) -> None:
        kinds = "GeoTIFF (*.tif *.tiff)"
        if path := dialogs.choose_target(self, "Export the surface", kinds, "tif"):
            self.strip.show_problem("")
            self._controller.export(path)

    def _open_files(self) -> None:
        kinds = "Bags and logs (*.bag *.mcap *.db3 metadata.yaml *.tlog)"
        paths = dialogs.choose_files(self, "Choose the bags and their .tlog", kinds, several=True)
        if paths and self._ask("The files will take the place of this surface.", _DISCARD):
            self._controller.clear()
            self._controller.open_files(paths)

    def _offer_topics(self, types: dict[str, str]) -> None:
        topic = self.form.topic
        topic.offer(types)
        if len(types) > 1:
            topic.box.showPopup()
        elif not topic.text():
            self.form.fill({"topic": next(iter(types))})

    def _refresh(self) -> None:
        controller = self._controller
        running, has_surface = controller.is_running, controller.has_surface
        self.startButton.setText("Resume" if has_surface and not running else "Start")
        self.startButton.setEnabled(not running)
        self.survey_page.openButton.setEnabled(not running)
        self.stopButton.setEnabled(running)
        self.exportButton.setEnabled(has_surface and not controller.is_exporting)
        self._show_status()

    def _show_status(self) -> None:
        self.strip.refresh()
        status, is_running = self._controller.status, self._controller.is_running
        self.survey_page.show_status(status, self._drawn, self._areas, is_running)
