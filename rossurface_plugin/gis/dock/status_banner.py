"""The top of the dock: the state, the counters, and the list of messages."""

from dataclasses import dataclass
from typing import Any

from qgis.PyQt.QtCore import Qt, QTimer, pyqtSignal
from qgis.PyQt.QtWidgets import QFrame, QLabel, QScrollArea, QSizePolicy, QToolButton, QWidget

from ...engine import State
from ...engine.diagnostics.link_delay import DELAY_WARNINGS
from ..shown_unit import shown_unit
from ..tasks.controller import Controller
from ..translation import tr, translated
from .elided_label import ElidedLabel
from .pages import FAULT_STYLE, WARNING_STYLE, column, note, row, show_text
from .status_text import rich

_GOOD, _WAITING, _BAD, _IDLE = "#1b7837", "#b35806", "#b2182b", "#4d5761"
_LIGHTS = {_GOOD: "#5dff7f", _WAITING: "#ffc857", _BAD: "#ffffff", _IDLE: "#9aa4ad"}
_FIRST_STEPS = {
    "both": tr("On the Set up page, enter the links and the lever arm. Then press Start."),
    "mavlink": tr("On the Set up page, enter the MAVLink address. Then press Start."),
    "ros": tr(
        "On the Set up page, enter the rosbridge address and the lever arm. Then press Start."
    ),
    "nmea": tr("On the Set up page, choose the NMEA ports and enter the draft. Then press Start."),
    "ping": tr(
        "On the Set up page, enter the addresses of the sonar and of MAVLink. Then press Start."
    ),
    "ping-nmea": tr(
        "On the Set up page, enter the sonar's address and the NMEA ports. Then press Start."
    ),
}
_OPEN_FILES = tr("Press Open files, and choose all the files of the survey.")
_BLINK_MS = 500
_MESSAGE_LINES, _MOST_MESSAGE_LINES = 3, 16


@dataclass(frozen=True)
class _Banner:
    colour: str
    state: str
    advice: str = ""
    blinks: bool = False


class StatusBanner(QWidget):
    light_changed = pyqtSignal(str)  # the colour, or "" while no survey runs

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.is_simulated = self.is_starting_simulator = False
        self.is_live_job = True
        self._controller = controller
        self._is_lit, self._colour = True, _IDLE
        self.banner, self.light = QFrame(), QLabel()
        self.light.setFixedSize(16, 16)
        self.stateLabel, self.countLabel = ElidedLabel(), ElidedLabel()
        font = self.stateLabel.font()
        font.setBold(True)
        font.setPointSizeF(1.2 * font.pointSizeF())
        self.stateLabel.setFont(font)
        self.tallyButton = QToolButton()  # the list shows only its first lines
        self.tallyButton.setCheckable(True)
        self.tallyButton.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tallyButton.setCursor(Qt.CursorShape.PointingHandCursor)
        self.tallyButton.setStyleSheet("border: none; padding: 0")
        self.tallyButton.setMaximumHeight(self.stateLabel.fontMetrics().height())
        self.tallyButton.clicked.connect(self.refresh)
        heading = row(self.light, self.stateLabel, self.tallyButton)
        heading.setStretch(1, 1)
        lines = column(self.banner, heading, self.countLabel)
        lines.setContentsMargins(6, 2, 6, 2)
        lines.setSpacing(0)
        self.problemLabel, self.adviceLabel, self.warningLabel = note(), note(), note()
        self.messageList = self._list_of(self.problemLabel, self.adviceLabel, self.warningLabel)
        self.problemLabel.setStyleSheet(FAULT_STYLE)
        self.warningLabel.setStyleSheet(WARNING_STYLE)
        column(self, self.banner, self.messageList).setSpacing(2)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.show_problem("")
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._blink)
        self._timer.start(_BLINK_MS)

    def show_problem(self, problem: str) -> None:
        """Shows an error from the user's last action, separately from the survey's state."""
        show_text(self.problemLabel, problem)
        if problem:
            self.messageList.verticalScrollBar().setValue(0)

    def refresh(self) -> None:
        controller, banner = self._controller, self._banner()
        status, has_surface = controller.status, controller.has_surface
        if banner.colour != self._colour:
            self._colour = banner.colour
            self.light_changed.emit("" if banner.colour == _IDLE else banner.colour)
        light = _LIGHTS[banner.colour] if self._is_lit or not banner.blinks else banner.colour
        for widget, style in (
            (self.banner, f"background: {banner.colour}; color: white; border-radius: 4px"),
            (self.light, f"background: {light}; border: 2px solid white; border-radius: 8px"),
        ):
            if style != widget.styleSheet():
                widget.setStyleSheet(style)
        counters = [status.headline_in(shown_unit())] if status and has_surface else []
        if self.is_simulated:
            counters.append(tr("simulated"))
        self.stateLabel.setText(banner.state)
        show_text(self.adviceLabel, banner.advice)
        self.countLabel.setText(" · ".join(counters))
        self._show_warnings(self._warnings())

    def _warnings(self) -> list[str]:
        controller, status = self._controller, self._controller.status
        if status is None:
            return []
        if controller.is_running and not controller.is_building:
            return [*filter(None, [status.alarm]), *status.warnings]
        past = [status.active_warnings.get(kind) for kind in DELAY_WARNINGS.values()]
        return [each for each in status.warnings if each not in past]

    def _show_warnings(self, warnings: list[str]) -> None:
        """The list keeps its height unless the user opens it, so that no message moves a button."""
        show_text(self.warningLabel, "\n".join(f"▲ {warning}" for warning in warnings))
        line, button = self.fontMetrics().lineSpacing(), self.tallyButton
        width = self.messageList.viewport().width()
        least, wanted = _MESSAGE_LINES * line + 6, self.messageList.widget().heightForWidth(width)
        is_cut = wanted > least
        button.setChecked(button.isChecked() and is_cut)
        more = tr("Show less") if button.isChecked() else tr("Show all")
        parts = [f"▲ {len(warnings)}" if warnings else "", more if is_cut else ""]
        button.setText(" · ".join(filter(None, parts)))
        button.setToolTip("".join(f"<p>▲ {rich(warning)}</p>" for warning in warnings))
        whole = min(wanted + 6, _MOST_MESSAGE_LINES * line)
        self.messageList.setFixedHeight(whole if button.isChecked() else least)

    def _blink(self) -> None:
        self._is_lit = not self._is_lit
        self.refresh()

    def _list_of(self, *labels: Any) -> Any:
        area = QScrollArea()
        area.setWidget(QWidget())
        layout = column(area.widget(), *labels)
        layout.setSpacing(0)
        layout.addStretch()
        for label in labels:
            label.setContentsMargins(4, 1, 4, 1)
        area.setWidgetResizable(True)
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        area.setFixedHeight(_MESSAGE_LINES * self.fontMetrics().lineSpacing() + 6)
        return area

    def _banner(self) -> _Banner:
        controller, status = self._controller, self._controller.status
        if self.is_starting_simulator:
            return _Banner(_WAITING, tr("Starting the simulator…"), blinks=True)
        if controller.is_editing:
            return _Banner(_WAITING, tr("Applying the edit…"), blinks=True)
        if not controller.is_running:
            if not controller.has_surface:
                first = _FIRST_STEPS.get(controller.settings.links, _FIRST_STEPS["both"])
                return _Banner(_IDLE, tr("Ready"), first if self.is_live_job else _OPEN_FILES)
            kept = tr("The surface has been exported.")
            if controller.is_unsaved:
                kept = tr("The surface has not been exported yet.")
            project = controller.survey_project
            is_built = project.is_played and project.files and not project.recordings
            return _Banner(_IDLE, tr("Built") if is_built else tr("Stopped"), kept)
        if not controller.is_live:
            state = tr("Playing: {share:.0%}")
            if controller.is_building:
                state = tr("Building the surface: {share:.0%}")
            elif controller.playback.is_paused:
                state = tr("Paused: {share:.0%}")
            return _Banner(_GOOD, state.format(share=controller.survey_project.progress))
        if controller.is_rebuilding:
            state = tr("Rebuilding: {share:.0%}").format(share=controller.survey_project.progress)
            return _Banner(_WAITING, state, tr("Recording continues."))
        if status is None:
            first = tr("The first start takes a few seconds longer.")
            return _Banner(_WAITING, tr("Starting"), first, blinks=True)
        if status.alarm and not controller.has_stalled:
            return _Banner(_BAD, tr("Low clearance"), status.below.line, blinks=True)
        state = translated(status.state.value)
        if status.state is State.ACCUMULATING:
            return _Banner(_GOOD, state)
        if controller.has_stalled:
            return _Banner(_BAD, state, status.advice, blinks=True)
        is_trying = status.state in (
            State.CONNECTING,
            State.NO_ROSBRIDGE,
            State.NO_NMEA,
            State.NO_SONAR,
        )
        return _Banner(_WAITING, state, status.advice, is_trying)
