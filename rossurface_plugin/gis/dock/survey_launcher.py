"""Starts a survey: live, after a crash, or from files and recordings."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from qgis.PyQt.QtCore import QObject, pyqtSignal

from ...errors import RosSurfaceError
from ...job import SUFFIX, is_job
from ...recording.folder import Recording, last_interrupted
from ...session import SurveyProject
from ...sources.readers import file_filter
from ..tasks.controller import Controller
from ..tasks.session import folder_of_recordings
from ..translation import tr
from . import dialogs
from .job_keeper import sections_kept_for
from .job_site import site_of
from .settings_changes import SettingsChanges
from .table_questions import confirm_tables

_RESUME, _NEW = tr("Resume it"), tr("Start a new one")
_ALL, _LAST = tr("All soundings"), tr("Only those after the last Clear")


class SurveyLauncher(QObject):
    failed = pyqtSignal(str)
    replacing = pyqtSignal(object)  # the paths that begin a new job

    def __init__(self, controller: Controller, changes: SettingsChanges, dock: Any) -> None:
        super().__init__(dock)
        self._controller, self._changes, self._dock = controller, changes, dock

    def interrupted(self) -> Recording | None:
        return last_interrupted(folder_of_recordings(self._controller.settings))

    def start(self) -> None:
        controller, site = self._controller, self._changes.last_site
        was_live = controller.is_live if controller.has_job else site.was_live
        if not (controller.has_surface or was_live) and site.is_left_over:
            self._changes.leave_site()
        if controller.has_surface or (recording := self.interrupted()) is None:
            controller.start()
            return
        question = tr("The survey {name} was interrupted. Its recording is kept.")
        question = question.format(name=recording.folder.name)
        answer = dialogs.ask(self._dock, question, _RESUME, _NEW)
        if answer == _NEW:
            recording.close()
            controller.start()
        elif answer == _RESUME:
            try:
                (project := SurveyProject()).resume(recording.folder)
                project.sections = sections_kept_for(recording.folder)
                self._changes.adopt(project.resumed_settings(controller.settings, {}))
            except RosSurfaceError as error:
                self.failed.emit(str(error))
            else:
                controller.start(project)

    def choose_files(self, adds: bool = False) -> None:
        if self._changes.apply():
            title, kinds = tr("Choose the files of a survey"), file_filter(tr("All survey files"))
            kinds += "" if adds else f";;{tr('Jobs')} (*{SUFFIX})"
            if paths := dialogs.choose_files(self._dock, title, kinds, several=True):
                self.open(paths, adds)

    def open(self, paths: Sequence[Path], adds: bool = False) -> None:
        """Opens files or recordings. A recording's settings apply until its surface is cleared."""
        if jobs := list(filter(is_job, paths)):
            if adds or len(paths) > 1:
                self.failed.emit(tr("Open a job by itself, and then add files to it."))
            else:
                self._dock.job_opener.ask_to_open(jobs[0])
            return
        project = self._controller.survey_project.copy() if adds else SurveyProject()
        self._open(project, [path for path in paths if path not in project.files], adds)

    def remove(self, path: Path) -> None:
        """Builds the surface without this file or recording, which stays on the disk."""
        project = self._controller.survey_project.copy()
        project.remove(path)
        self._open(project, [], adds=True)

    def _open(self, project: SurveyProject, paths: Sequence[Path], adds: bool) -> None:
        controller, changes = self._controller, self._changes
        if controller.is_running:
            self.failed.emit(tr("Stop the survey first."))
            return
        if not changes.apply():
            return
        try:
            project.add(paths)
            own = controller.settings if adds else changes.own
            settings = project.settings(own)
            files = [path for path in paths if path in project.files]  # and no recording's journal
            of_tables = confirm_tables(self._dock, files, settings, adds)
            if of_tables is None or not (adds or self._is_confirmed(project)):
                return
        except RosSurfaceError as error:
            self.failed.emit(str(error))
            return
        if project.recordings:
            changes.use_temporarily(replace(settings, **of_tables))
        else:
            if not adds and set(paths) & set(controller.survey_project.files):
                changes.begin_job(site_of(controller.settings))  # the same files are tried again
            elif not adds:
                changes.leave_site()
            changes.amend(of_tables)
            project.correct(controller.settings.as_text())  # all files are read as the form says
        if not adds:
            self.replacing.emit(paths)
        controller.open(project)

    def _is_confirmed(self, project: SurveyProject) -> bool:
        if not self._changes.may_discard(tr("The opened survey will replace this surface.")):
            return False
        if not project.has_cleared_soundings():
            return True
        question = tr("The surface was cleared during that survey. Which soundings do you want?")
        if (answer := dialogs.ask(self._dock, question, _LAST, _ALL)) == _ALL:
            project.keep_cleared_soundings()
        return bool(answer)
