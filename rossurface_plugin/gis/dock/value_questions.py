"""Asks for a value that the heights depend on, and that the data do not give."""

from functools import partial
from typing import Any

from qgis.PyQt.QtCore import QObject, Qt

from ...errors import RosSurfaceError, UnknownValueError
from ...settings import SPECS
from ..translation import tr, translated
from . import dialogs
from .sound_speed_dialog import SoundSpeedDialog


class ValueQuestions(QObject):
    """A running survey gets only an offer in the message bar. An export gets the question."""

    def __init__(self, dock: Any) -> None:
        super().__init__(dock)
        self._dock, self._offered = dock, set[str]()
        dock.controller.updated.connect(self._offer)
        dock.controller.cleared.connect(self._forget)
        dock.exports.questioned.connect(self._ask_about, Qt.ConnectionType.QueuedConnection)

    def ask(self, setting: str) -> None:
        """An answer rebuilds the surface."""
        if text := self._sound_speed() if setting == "sound_speed" else self._tide_unit():
            self._dock.form.fill({setting: text})

    def _forget(self) -> None:
        self._offered.clear()

    def _offer(self, update: Any) -> None:
        for setting in [each for each in update.status.unknown if each not in self._offered][:1]:
            self._offered.add(setting)
            text = tr("The depths may be wrong until you give the {setting}.")
            text = text.format(setting=translated(SPECS[setting].label))
            self._dock.offered.emit(text, tr("Give it…"), partial(self.ask, setting))

    def _ask_about(self, error: RosSurfaceError) -> None:
        if isinstance(error, UnknownValueError):
            self.ask(error.setting)

    def _sound_speed(self) -> str:
        dialog = SoundSpeedDialog(self._dock)
        text = dialog.speedEdit.text().strip() if dialog.exec() else ""
        dialog.deleteLater()
        return text

    def _tide_unit(self) -> str:
        units = {tr("Metres"): "m", tr("Feet"): "ft"}
        question = tr("The tide file gives no unit. Which unit are its levels in?")
        return units.get(dialogs.ask(self._dock, question, *units), "")
