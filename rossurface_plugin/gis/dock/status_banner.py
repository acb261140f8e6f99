"""The top of the dock: the state, the counters, the warnings and the display mode."""

from collections.abc import Sequence
from dataclasses import dataclass

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import QTimer, pyqtSignal
from qgis.PyQt.QtWidgets import QPushButton, QSizePolicy, QWidget

from ...engine import State
from ...settings import SPECS
from ..tasks.controller import Controller
from ..translation import tr, translated
from .banner_bars import CoverageBar, LegendBar
from .form import Form
from .pages import FAULT_STYLE, WARNING_STYLE, load_form, show_text

_GOOD, _WAITING, _BAD, _IDLE = "#1b7837", "#b35806", "#b2182b", "#4d5761"
_LIGHTS = {_GOOD: "#5dff7f", _WAITING: "#ffc857", _BAD: "#ffffff", _IDLE: "#9aa4ad"}
_FIRST_STEPS = {
    "both": tr("Enter the links and the lever arm, then press Start."),
    "mavlink": tr("Enter the MAVLink address, then press Start."),
    "ros": tr("Enter the rosbridge address and the lever arm, then press Start."),
}
_BLINK_MS = 500
_WARNING_LINES = 4


@dataclass(frozen=True)
class _Banner:
    colour: str
    state: str
    advice: str = ""
    blinks: bool = False


class StatusBanner(QWidget):
    light_changed = pyqtSignal(str)  # the colour, or "" while no survey runs

    def __init__(self, controller: Controller, view_form: Form) -> None:
        super().__init__()
        load_form(
            "status_banner", self, viewButton="3d.svg", clearButton="mActionDeleteSelected.svg"
        )
        self.is_simulated = False
        self._controller = controller
        self._is_lit, self._colour = True, _IDLE
        self.coverage, self.legend = CoverageBar(), LegendBar()
        self.pageLayout.insertWidget(1, self.coverage)
        self.pageLayout.addWidget(self.legend)
        self.modeLayout.insertWidget(0, view_form.widget("look"), stretch=1)
        self.modeLayout.insertWidget(1, view_form.widget("shown"))
        for button in (self.viewButton, self.clearButton):
            button.setFixedWidth(button.fontMetrics().horizontalAdvance(button.text()) + 36)
        self.rebuildButton = QPushButton(QgsApplication.getThemeIcon("/mActionRefresh.svg"), "")
        self.rebuildButton.setToolTip(tr("Process all soundings again with the new settings."))
        self.rebuildButton.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.rebuildButton.clicked.connect(
            lambda: controller.correct(controller.settings, set(controller.uncorrected))
        )
        self.pageLayout.insertWidget(self.pageLayout.indexOf(self.modeLayout), self.rebuildButton)
        self.problemLabel.setStyleSheet(f"{FAULT_STYLE}; border-radius: 4px")
        self.warningLabel.setStyleSheet(WARNING_STYLE)
        self.show_problem("")
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._blink)
        self._timer.start(_BLINK_MS)

    def show_problem(self, problem: str) -> None:
        """Shows an error from the user's last action, separately from the survey's state."""
        show_text(self.problemLabel, problem)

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
        counters = [status.headline] if status and has_surface else []
        if self.is_simulated:
            counters.append(tr("simulated"))
        show_text(self.stateLabel, banner.state)
        show_text(self.adviceLabel, banner.advice)
        show_text(self.countLabel, " · ".join(counters))
        alarms = [status.alarm] if status and status.alarm and controller.is_running else []
        self._show_warnings([*alarms, *(status.warnings if status else ())])
        changed = [_in_a_sentence(SPECS[name].label) for name in controller.uncorrected]
        offer = tr("Rebuild with the new settings")
        if len(changed) == 1:
            offer = tr("Rebuild with the new {setting}").format(setting=changed[0])
        self.rebuildButton.setText(offer)
        self.rebuildButton.setVisible(bool(changed) and controller.can_rebuild)
        self.viewButton.setEnabled(has_surface)
        self.clearButton.setEnabled(has_surface)

    def _blink(self) -> None:
        self._is_lit = not self._is_lit
        self.refresh()

    def _show_warnings(self, warnings: Sequence[str]) -> None:
        label = self.warningLabel
        show_text(label, "\n".join(f"▲ {warning}" for warning in warnings))
        most = _WARNING_LINES * label.fontMetrics().lineSpacing() + 2 * label.margin()
        self.warningArea.setFixedHeight(max(min(label.heightForWidth(self.width()), most), 0))
        self.warningArea.setVisible(bool(warnings))

    def _banner(self) -> _Banner:
        controller, status = self._controller, self._controller.status
        if not controller.is_running:
            if not controller.has_surface:
                return _Banner(_IDLE, tr("Ready"), _FIRST_STEPS[controller.settings.links])
            kept = tr("The surface has been exported.")
            if controller.is_unsaved:
                kept = tr("The surface has not been exported yet.")
            return _Banner(_IDLE, tr("Stopped"), kept)
        if not controller.is_live:
            is_paused = controller.playback.is_paused
            state = tr("Paused: {share:.0%}") if is_paused else tr("Playing: {share:.0%}")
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
        is_trying = status.state in (State.CONNECTING, State.NO_ROSBRIDGE)
        return _Banner(_WAITING, state, status.advice, is_trying)


def _in_a_sentence(label: str) -> str:
    """A translation keeps its capitals, which its language may need."""
    return label.lower() if translated(label) == label else translated(label)
