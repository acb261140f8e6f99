"""The areas, the route and its mission, the coverage and the infill."""

import html
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from qgis.core import QgsProject
from qgis.PyQt.QtCore import QTimer, pyqtSignal
from qgis.PyQt.QtWidgets import QWidget

from ...errors import SettingError
from ...export.mission import write_mission
from ...sources.links.mission_client import VehicleLocation
from ...survey.missions.download import Download
from ...survey.missions.transfer import TransferResult
from ...survey.missions.upload import Upload
from ...survey.planning.fence import Fence, fence_around
from ...survey.planning.plan import Plan
from ..planning.area_layers import repairs_of
from ..planning.planning import Planning, PlanRequest
from ..planning.transfers import Transfers
from ..shown_unit import unit_signals
from ..tasks.controller import Controller
from ..tasks.job import attempt
from ..translation import tr
from . import dialogs
from .area_chooser import AreaChooser
from .basemap_button import BasemapButton
from .pages import FAULT_STYLE, WARNING_STYLE, load_form, show_text
from .plan_form import PlanForm
from .status_text import area_lines

_MISSIONS = {
    "Mission Planner (*.waypoints)": "waypoints",
    "QGroundControl (*.plan)": "plan",
    f"{tr('GPX for a helmsman')} (*.gpx)": "gpx",
}
_NO_AREA = tr("Draw an area, open a file, or choose a polygon layer.")
_BEFORE_UPLOAD = tr("The vehicle will wait until you start the mission in your ground station.")
_NO_CROSS_LINES = tr(
    "The route has no cross-lines. They let the report check the survey lines, and they help the "
    "adjustment of a plain GPS."
)
_MOST_WARNINGS = 6


class PlanBox(QWidget):
    failed = pyqtSignal(str)
    saved = pyqtSignal(str)
    hinted = pyqtSignal(str)
    transferred = pyqtSignal(object, bool)  # a TransferResult, and whether it is an upload

    def __init__(
        self,
        iface: Any,
        controller: Controller,
        planning: Planning,
        has_settings: Callable[[], bool],
    ) -> None:
        """`has_settings` applies the typed settings, and returns whether they are valid."""
        super().__init__()
        icons = {"drawButton": "mActionCapturePolygon.svg", "openButton": "mActionFileOpen.svg"}
        load_form("plan_box", self, **icons)
        self._planning, self._has_settings = planning, has_settings
        self._setting_problem = ""
        self._outcome: TransferResult | None = None
        self._sent: Plan | None = None  # the plan that was last uploaded
        self._has_begun = False  # whether the vehicle has run its mission since the last transfer
        self.basemapButton = BasemapButton(self)
        self.resultLayout.insertWidget(0, self.basemapButton)
        self.chooser = AreaChooser(iface, self, planning.chosen)
        self.form = PlanForm(iface.mapCanvas(), self)
        self.transfers = Transfers(controller, self)
        self._timer = QTimer(self)
        self._connect()
        self.form.recall()

    def forget_the_vehicle(self) -> None:
        """Forgets the vehicle's mission, when the site changes or a simulation ends."""
        self._planning.vehicle_mission = self._outcome = self._sent = None
        self._refresh()

    def close(self) -> None:
        QgsProject.instance().cleared.disconnect(self.forget_the_vehicle)
        self._timer.stop()
        for part in (self.transfers, self.chooser, self.form, self.basemapButton):
            part.close()

    def _connect(self) -> None:
        planning, transfers = self._planning, self.transfers
        self.form.edited.connect(self._apply)
        QgsProject.instance().cleared.connect(self.forget_the_vehicle)
        planning.changed.connect(self._refresh)
        transfers.changed.connect(self._refresh)
        unit_signals.changed.connect(self._refresh)
        transfers.ended.connect(self._handle_result)
        for source in (transfers, self.chooser):
            source.failed.connect(self.failed)
        self.chooser.hinted.connect(self.hinted)
        self.saveButton.clicked.connect(self._save)
        self.uploadButton.clicked.connect(self._prepare_upload)
        self.downloadButton.clicked.connect(self._download)
        self.cancelButton.clicked.connect(transfers.cancel)
        self.infillButton.clicked.connect(planning.plan_infill)
        self.linesButton.clicked.connect(planning.plan_lines)
        self._timer.timeout.connect(
            lambda: self.progressBar.setValue(round(100 * transfers.progress))
        )
        self._timer.start(200)

    def _apply(self) -> None:
        before = self._setting_problem
        try:
            self._setting_problem = ""
            self._planning.apply(*self.form.settings())
        except SettingError as error:
            self._setting_problem = str(error)
        if self._setting_problem != before:  # the page may be scrolled past its own list
            self.failed.emit(self._setting_problem)
        self._refresh()

    def _save(self) -> None:
        plan = self._planning.plan
        if plan and (path := dialogs.choose_target(self, tr("Save the mission"), _MISSIONS)):
            _, problem = attempt(partial(write_mission, plan.mission, path))
            self.failed.emit(problem)
            if not problem:
                self.saved.emit(str(path))

    def _download(self) -> None:
        if self._has_settings():
            self.transfers.carry(Download())

    def _prepare_upload(self) -> None:
        """Plans again from the vehicle's position, so that the way to the first line is safe."""
        asked, shown = self._planning.request, self._planning.plan
        if shown and self._has_settings():
            request = asked.with_direction_of(shown)
            self.transfers.find_vehicle(
                Upload(shown.mission),
                partial(_routed, request),
                lambda found: self._confirm(asked, *found),
            )

    def _confirm(
        self,
        asked: PlanRequest,
        plan: Plan,
        where: VehicleLocation,
        fence: Fence | None,
        no_fence: str,
    ) -> None:
        if asked != self._planning.request:
            self.failed.emit(
                tr("Nothing was uploaded, because the plan has changed. Upload it again.")
            )
            return
        self._planning.show_plan(plan)
        parts = [tr("Replace the vehicle's mission?"), f"{plan.headline}\n{plan.detail}"]
        parts += [f"▲ {each}" for each in plan.warnings[:_MOST_WARNINGS]]
        if not (asked.settings.cross_lines or asked.settings.double_grid or asked.gaps):
            parts.append(_NO_CROSS_LINES)
        parts += [_BEFORE_UPLOAD, fence.line if fence else no_fence]
        with_fence = tr("Upload with fence")
        answers = [tr("Upload"), *([with_fence] if fence else [])]
        if answer := dialogs.ask(self, "\n\n".join(parts), *answers):
            self._sent, self._outcome = plan, None  # the last result is not about this plan
            corners = fence.items if fence and answer == with_fence else ()
            self.transfers.carry(Upload(plan.mission, corners, where.position))

    def _handle_result(self, outcome: TransferResult, is_upload: bool) -> None:
        if outcome.succeeded or is_upload:  # a failed upload leaves the mission unknown
            self._outcome, self._has_begun = outcome, False
            if not outcome.is_untouched:
                self._planning.vehicle_mission = outcome.mission
            self._sent = self._sent if is_upload else None
        self.transferred.emit(outcome, is_upload)
        self._refresh()

    def _refresh(self) -> None:
        planning, doing = self._planning, self.transfers.doing
        plan, watch, areas = planning.plan, planning.watch, planning.chosen.areas
        problem = self._setting_problem or planning.chosen.problem or planning.problem
        summary = "" if problem else _NO_AREA
        if planning.is_planning and areas:
            summary = f"<b>{tr('Planning…')}</b><br>"
        elif plan and not self._setting_problem:
            summary = f"<b>{html.escape(plan.headline)}</b><br>{html.escape(plan.detail)}"
        warnings = [*repairs_of(areas), *(plan.warnings if plan else ())]
        warnings = [f"▲ {each}" for each in warnings[:_MOST_WARNINGS]]
        _show(self.routeLabel, [summary])
        _show(self.problemLabel, [problem, watch.problem], FAULT_STYLE)
        _show(self.warningLabel, warnings, WARNING_STYLE)
        self._show_outcome(None if doing else self._outcome)
        lines = area_lines(watch.count)  # the bar has the shares, so the gaps come first here
        _show(self.coverageLabel, ["<br>".join([*lines[-1:], *lines[:-1]])])
        is_ready = bool(plan) and not (planning.is_planning or self._setting_problem)
        self.saveButton.setEnabled(is_ready)
        self.uploadButton.setEnabled(is_ready and not doing)
        self.downloadButton.setEnabled(not doing)
        self.transferRow.setVisible(bool(doing))
        self.progressBar.setFormat(doing)
        self.infillButton.setVisible(bool(watch.count.areas))
        self.infillButton.setEnabled(bool(watch.gaps))
        self.linesButton.setVisible(planning.is_infill)

    def _show_outcome(self, outcome: TransferResult | None) -> None:
        text, plan = outcome.text if outcome else "", self._planning.plan
        if outcome and not outcome.succeeded:
            _show(self.outcomeLabel, [text], FAULT_STYLE)
        elif text and plan and self._sent and plan.mission.items != self._sent.mission.items:
            _show(self.outcomeLabel, [tr("This route has not been uploaded.")])
        elif (progress := self._planning.mission_progress) and not progress.is_complete:
            self._has_begun = True
            running = tr("The vehicle is on its mission, at item {item} of {items}.")
            _show(self.outcomeLabel, [running.format(item=progress.item, items=progress.items)])
        elif progress and self._has_begun:
            _show(self.outcomeLabel, [tr("The vehicle has finished its mission.")])
        else:
            _show(self.outcomeLabel, [text])


def _routed(
    request: PlanRequest, where: VehicleLocation
) -> tuple[Plan, VehicleLocation, Fence | None, str]:
    """Returns the plan from the vehicle's position, and its fence or why it has none."""
    plan = request.plan(where)
    assert plan
    assert where.position
    fence = partial(fence_around, request.areas, plan.mission, where.position, where.home)
    return plan, where, *attempt(fence)


def _show(label: Any, lines: Iterable[str], style: str = "") -> None:
    show_text(label, "\n".join(filter(None, lines)))
    if (style := style and f"{style}; padding: 2px") != label.styleSheet():
        label.setStyleSheet(style)
