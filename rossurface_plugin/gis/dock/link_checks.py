"""The buttons that ask the vehicle before a survey: the check of its links, and its topics."""

from collections.abc import Callable
from typing import Any

from qgis.PyQt.QtCore import QObject, pyqtSignal

from ..tasks.controller import Controller
from ..tasks.topic_lister import TopicLister
from .doctor_dialog import DoctorDialog
from .settings_form import SettingsForm


class LinkChecks(QObject):
    failed = pyqtSignal(str)

    def __init__(
        self,
        controller: Controller,
        form: SettingsForm,
        check_button: Any,
        has_settings: Callable[[], bool],
        parent: Any,
    ) -> None:
        """`has_settings` applies the typed settings, and returns whether they are valid."""
        super().__init__(parent)
        self._controller, self._form, self._has_settings = controller, form, has_settings
        self.topics, self.doctor = TopicLister(self), DoctorDialog(parent)
        check_button.clicked.connect(self._check)
        form.topic.refresh_button.clicked.connect(self._list_topics)
        self.topics.listed.connect(self._offer_topics)
        self.topics.failed.connect(self.failed)
        controller.updated.connect(lambda update: form.topic.offer(update.status.topics))

    def close(self) -> None:
        self.doctor.reject()
        self.topics.close()

    def _check(self) -> None:
        if self._has_settings():
            self.doctor.check(self._controller.settings)

    def _list_topics(self) -> None:
        if self._has_settings():
            self.topics.ask(self._controller.settings)

    def _offer_topics(self, types: dict[str, str]) -> None:
        topic = self._form.topic
        topic.offer(types)
        if len(types) > 1:
            topic.box.showPopup()
        elif not topic.text():
            self._form.fill({"topic": next(iter(types))})
