"""Shows changes of state and new warnings in QGIS's message bar."""

import html
import math
import time
from collections.abc import Callable
from typing import Any

from qgis.core import Qgis
from qgis.gui import QgsMessageBarItem
from qgis.PyQt import sip
from qgis.PyQt.QtWidgets import QApplication, QPushButton, QTextBrowser

from ..engine import State
from ..engine.diagnostics.clearance import ALARM
from ..survey.missions.transfer import TransferResult
from . import NAME
from .tasks.controller import Controller
from .translation import tr, translated, without_flags

_Level = Qgis.MessageLevel
_REPEAT_AFTER_S = 60.0
_MOST_LINES = 5
_SETTLE_S = 1.5  # a survey passes through shorter states while it starts


class MessageBarNotifier:
    def __init__(self, iface: Any, controller: Controller) -> None:
        self._iface, self._controller = iface, controller
        self._state: State | None = None
        self._due_s = math.inf  # when to announce that state
        self._state_item: Any = None
        self._alarm_item: Any = None
        self._offer_item: Any = None
        self._items: list[Any] = []  # all that may still be shown
        self._warned_s: dict[str, float] = {}  # when each kind of warning was last active

    def say(self, text: str, level: Any, seconds: int) -> Any:
        """With 0 seconds, the message stays until it is closed."""
        item = QgsMessageBarItem(
            NAME, html.escape(without_flags(text), quote=False), level, seconds
        )
        _show_all_lines(item)
        self._iface.messageBar().pushItem(item)
        self._items = [*(each for each in self._items if not sip.isdeleted(each)), item]
        return item

    def offer(self, text: str, label: str, action: Callable[[], None]) -> None:
        """Shows a message with a button, until that is pressed or the offer is withdrawn."""
        self.withdraw_offer()
        self._offer_item = item = self.say(text, _Level.Info, 0)
        item.setWidget(button := QPushButton(label, item))  # setWidget does not take ownership
        button.clicked.connect(self.withdraw_offer)
        button.clicked.connect(lambda: action())

    def withdraw_offer(self) -> None:
        self._pop(self._offer_item)
        self._offer_item = None

    def wrote(self, paths: str) -> None:
        self.say(tr("Wrote {paths}").format(paths=paths), _Level.Success, 8)

    def hint(self, text: str) -> None:
        self.say(text, _Level.Info, 8)

    def transferred(self, outcome: TransferResult, is_upload: bool) -> None:
        if outcome.succeeded:
            self.say(outcome.text, _Level.Success, 8)
        else:
            self.say(outcome.text, *((_Level.Critical, 0) if is_upload else (_Level.Warning, 8)))

    def aborted(self, problem: str) -> None:
        self.refresh()
        self._raise_alarm(tr("The survey has ended. {problem}").format(problem=problem))

    def refresh(self, *_: object) -> None:
        controller = self._controller
        if controller.is_rebuilding:
            return
        status = controller.status if controller.is_live else None
        warnings = status.active_warnings if status else {}
        if not controller.is_running:  # earlier warnings were shown during the survey
            warnings = {kind: text for kind, text in warnings.items() if kind not in self._warned_s}
        alarm = status.alarm if status and controller.is_running else ""
        if not alarm:
            self._pop(self._alarm_item)
            self._alarm_item = None
        elif self._alarm_item is None:
            self._alarm_item = self.say(alarm, _Level.Critical, 0)
            self._ring()
        for kind, warning in warnings.items():
            inactive_s = time.monotonic() - self._warned_s.get(kind, -math.inf)
            if kind != ALARM and inactive_s > _REPEAT_AFTER_S:
                self.say(warning, _Level.Warning, 8)
            self._warned_s[kind] = time.monotonic()
        state = status.state if status and controller.is_running else None
        if state is not self._state:
            self._state, self._due_s = state, time.monotonic()
            if state is not State.ACCUMULATING and not controller.has_stalled:
                self._due_s += _SETTLE_S
            self._withdraw()
        if status is None or state is None or time.monotonic() < self._due_s:
            return
        self._due_s = math.inf
        text = f"{translated(state.value)}: {status.advice}"
        if state is State.ACCUMULATING:
            text = tr("Accumulating {topic}").format(topic=controller.topic)
            self._state_item = self.say(text, _Level.Success, 4)
        elif controller.has_stalled:
            self._raise_alarm(tr("No more data is being added. {cause}").format(cause=text))
        else:
            level = _Level.Info if state is State.CONNECTING else _Level.Warning
            self._state_item = self.say(text, level, 8)

    def close(self) -> None:
        """A message that stayed would keep all of the unloaded plugin's modules in memory."""
        for item in self._items:
            self._pop(item)

    def _withdraw(self) -> None:
        self._pop(self._state_item)
        self._state_item = None

    def _pop(self, item: Any) -> None:
        if item is not None and not sip.isdeleted(item):
            self._iface.messageBar().popWidget(item)

    def _raise_alarm(self, text: str) -> None:
        self._state_item = self.say(text, _Level.Critical, 0)
        self._ring()

    def _ring(self) -> None:
        QApplication.beep()
        QApplication.alert(self._iface.mainWindow())


def _show_all_lines(item: Any) -> None:
    """QGIS gives a message one line, and cuts the second in half."""
    if text := item.findChild(QTextBrowser):
        line = text.fontMetrics().lineSpacing()
        text.document().documentLayout().documentSizeChanged.connect(
            lambda size: text.setFixedHeight(int(min(size.height(), _MOST_LINES * line) + line / 2))
        )
