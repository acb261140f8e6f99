"""Applies edited settings, and asks before a surface is discarded."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from qgis.PyQt.QtCore import QObject, pyqtSignal

from ...errors import RosSurfaceError, SettingError
from ...sensors import PointStatus
from ...session.sections import MARKS
from ...settings import SPECS, Settings
from ...settings.attachments import keeping_lost_files
from ...sources.reference import check_reference
from ...sources.topics import rooted
from ...water import check_files
from ..tasks.controller import Controller
from ..translation import tr, translated
from . import dialogs
from .job_site import LastSite, at_site, site_of
from .settings_form import SettingsForm

_DISCARD, _KEEP, _REBUILD = tr("Discard the surface"), tr("Add to it"), tr("Rebuild it")


class SettingsChanges(QObject):
    problem_changed = pyqtSignal(str)
    offered = pyqtSignal(str, str, object)  # the arguments of MessageBarNotifier.offer

    def __init__(self, controller: Controller, form: SettingsForm, dock: Any) -> None:
        super().__init__(dock)
        self._controller, self._form, self._dock = controller, form, dock
        self._is_asking = False
        self._own: Settings | None = None  # the user's, during a simulation, a replay or a job
        self.last_site = LastSite(controller)
        form.edited.connect(self.apply)
        controller.refused.connect(self._show_active_settings)
        with suppress(SettingError):  # stored by another release; Start shows the error
            controller.apply(form.values())
        self.last_site.note_remembered()

    def apply(self) -> bool:
        """Returns whether the settings in the form are now in force."""
        if self._is_asking:  # the question takes the focus, which ends the edit again
            return False
        controller = self._controller
        try:
            settings: Settings = keeping_lost_files(self._form.values(), controller.settings)
            changed = settings.differences(controller.settings)
            if "reference" in changed:
                check_reference(settings.reference)
            if changed:
                check_files(settings)
        except RosSurfaceError as error:
            self.problem_changed.emit(str(error))
            return False
        self.problem_changed.emit("")
        if not (answer := self._ask_about(changed, settings)):
            self._show_active_settings()
            return False
        if self._own is None:
            self._remember(settings)
        elif not self._dock.simulation.is_on:  # a job and a recording hold no addresses
            links = {name: getattr(settings, name) for name in changed if SPECS[name].live_only}
            self._own = replace(self._own, **links)
            self._remember(self._own)
        if answer == _DISCARD:
            controller.clear(settings)
        elif answer == _REBUILD:
            controller.correct(settings, controller.survey_project.correctable(changed))
        elif changed:
            controller.apply(settings)
        return True

    def correct(self, values: Mapping[str, Any], is_of_the_vessel: bool = False) -> None:
        """Rebuilds the surface with these settings. The vessel's are also stored as the user's."""
        controller = self._controller
        controller.correct(replace(controller.settings, **values), set(values))
        self._show_active_settings()
        if is_of_the_vessel and not self._dock.simulation.is_on:
            self._own = self._own and replace(self._own, **values)
            self._remember(self.own)

    def may_discard(self, reason: str) -> bool:
        return bool(self._ask(reason, _DISCARD))

    def amend(self, values: Mapping[str, Any]) -> None:
        """Changes settings that the user chose outside the form."""
        if values:
            self._controller.apply(replace(self._controller.settings, **values))
            self._show_active_settings()

    def use_temporarily(self, settings: Settings) -> None:
        """Starts a new surface with temporary settings, which are not stored."""
        self._own = self.own
        self._controller.clear(settings)
        self.last_site.forget()
        self._show_active_settings()

    def adopt(self, settings: Settings) -> None:
        """Starts a new surface, and stores these settings as the user's own."""
        self._own = None
        self._controller.clear(settings)
        self.last_site.forget()
        self._remember(settings)
        self._show_active_settings()

    @property
    def own(self) -> Settings:
        """The user's own settings for the next job, without the site of the current or last job."""
        now, used = self._controller.settings, self.last_site.used()
        typed = {name: each for name, each in site_of(now).items() if name not in used}
        return at_site(self._own or now, (site_of(self._own) if self._own else {}) | typed)

    def begin_job(self, site: Mapping[str, Any] | None = None) -> None:
        """Starts a new surface with the user's own settings, or with those at this `site`."""
        settings = self.own if site is None else at_site(self.own, site)
        self._own = None
        self._controller.clear(settings)
        self.last_site.forget()
        self._show_active_settings()

    def leave_site(self) -> None:
        """Begins a job, and tells the user which of the last job's settings it does not have."""
        used = {} if self._dock.simulation.is_on else self.last_site.used()
        self.begin_job()
        if texts := {name: SPECS[name].show(each) for name, each in used.items()}:
            labels = ", ".join(translated(SPECS[name].label) for name in texts)
            text = tr("These settings belonged to the last job, and are now empty: {names}.")
            self.offered.emit(
                text.format(names=labels), tr("Use them again"), lambda: self._form.fill(texts)
            )

    def clear(self) -> None:
        """After a live survey with the user's own settings, the next one is at the same site."""
        if self._controller.is_live and self._own is None:
            self._controller.clear()
            self._controller.forget_sections([MARKS])  # they were made during that survey
        else:
            self.leave_site()

    def _remember(self, settings: Settings) -> None:
        self._form.remember(at_site(settings, {}))

    def _show_active_settings(self) -> None:
        self._form.show(self._controller.settings.as_text())
        self._form.values()  # clears the marks of invalid fields

    def _ask_about(self, changed: set[str], settings: Settings) -> str:
        controller = self._controller
        has_failed = controller.survey_project.files and not controller.has_surface
        if (
            has_failed
            and not controller.is_running
            and controller.survey_project.correctable(changed)
        ):
            return _REBUILD  # the files stay listed, and are tried again
        if controller.can_rebuild and controller.status and changed & {*controller.status.unknown}:
            return _REBUILD  # no sounding so far is right without that value
        held = [spec for name, spec in SPECS.items() if name in changed and spec.shapes_surface]
        if held:
            reason = tr("Changing {setting} needs a new surface.")
            return self._ask_to_reshape(reason.format(setting=translated(held[0].label)))
        topic, read = settings.topic, controller.topic
        if "topic" in changed and topic and rooted(topic) != rooted(read):
            return self._ask(tr("This surface was made from another topic."), _KEEP, _DISCARD)
        return _KEEP

    def _ask_to_reshape(self, reason: str) -> str:
        controller = self._controller
        is_coming = controller.is_rebuilding or (controller.is_running and not controller.is_live)
        if status := controller.status:  # soundings that only wait for their heights
            is_coming |= bool(
                status.points[PointStatus.NO_TIDE] or status.points[PointStatus.NO_RTK]
            )
        if not (controller.can_rebuild and (controller.has_surface or is_coming)):
            return self._ask(reason, _DISCARD)
        if not (recordings := controller.survey_project.recordings):
            return _REBUILD  # files are only read again, so nothing is lost
        reason += " " + tr("Rebuilding also corrects the recording {recording}.").format(
            recording=recordings[-1].folder.name
        )
        return self._ask(reason, _REBUILD, _DISCARD)

    def _ask(self, reason: str, *answers: str) -> str:
        if not self._controller.has_surface:
            return answers[0]
        is_unsaved, job = self._controller.is_unsaved, self._controller.survey_project.job_path
        stake = (
            tr("The surface has soundings that were not exported.")
            if is_unsaved
            else tr("The surface has been exported.")
        )
        if job and _REBUILD not in answers:
            stake += " " + tr("Its job stays in {name}.").format(name=job.name)
        self._is_asking = True
        try:
            return dialogs.ask(self._dock, f"{reason} {stake}", *answers)
        finally:
            self._is_asking = False
