"""Checks the surface repeatedly while the dock shows its objects or its IHO order."""

import time
from dataclasses import replace
from functools import partial

from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal

from ...engine import Survey
from ...quality import Findings, QualityInputs, assess
from ...quality.inputs import QUALITY_SETTINGS
from ...surface import Surface
from ...survey.areas import Area
from ..layer_group import LayerGroup
from ..planning.chosen_areas import ChosenAreas
from ..tasks.controller import Controller
from ..tasks.job import attempt
from ..tasks.session import SurveySession
from ..worker import Worker
from .object_layer import ObjectLayer

_TICK_MS = 200
_LEAST_REST_S, _REST_TIMES = 5.0, 8  # a check reads the whole surface, so it runs seldom


class QualityWatch(QObject):
    changed = pyqtSignal()
    _copied = pyqtSignal(object, object)  # from the engine's thread: a request and its survey

    def __init__(self, controller: Controller, chosen: ChosenAreas, group: LayerGroup) -> None:
        super().__init__()
        self.findings: Findings | None = None
        self.problem = ""
        self.viewers: set[object] = set()  # the widgets that show the findings now
        self.chosen, self.layer = chosen, ObjectLayer(group)
        self._controller = controller
        self._worker: Worker[tuple[Findings | None, str]] = Worker("quality")
        self._asked: tuple[object, object] | None = None
        self._is_waiting, self._began_s, self._due_s = False, 0.0, 0.0
        self._copied.connect(self._assess)
        controller.cleared.connect(self._forget)
        controller.restarted.connect(self._forget)
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._tick)
        self._timer.start(_TICK_MS)

    @property
    def is_current(self) -> bool:
        return not self._is_waiting and self._asked == self._request()

    def close(self) -> None:
        self._timer.stop()
        self._asked = None
        self._worker.close()

    def _request(self) -> tuple[object, object]:
        settings, status = self._controller.settings, self._controller.status
        values = [getattr(settings, name) for name in (*QUALITY_SETTINGS, "pin")]
        contents = status and status.points_used, self._controller.section("edits")
        return (values, self.chosen.areas), contents

    def _tick(self) -> None:
        controller, now_s = self._controller, time.monotonic()
        is_unfinished = controller.is_building or controller.is_editing
        if not self._worker.is_idle:
            answer = self._worker.take_result()
            if self._worker.is_idle and self._is_waiting:
                self._due_s = now_s + max(_LEAST_REST_S, _REST_TIMES * (now_s - self._began_s))
                self._show(*answer or (None, ""))
        elif self.viewers and controller.has_surface and not (self._is_waiting or is_unfinished):
            request = self._request()
            is_new_choice = self._asked is None or request[0] != self._asked[0]
            is_due = is_new_choice or now_s >= self._due_s or not controller.is_running
            if request != self._asked and is_due:
                self._asked, self._is_waiting, self._began_s = request, True, now_s
                controller.command(partial(self._copy, request))
                self.changed.emit()
        self.layer.show(self.findings)

    def _copy(self, request: object, session: SurveySession) -> None:
        self._copied.emit(request, attempt(session.engine.survey)[0])

    def _assess(self, request: object, survey: Survey | None) -> None:
        if request is not self._asked:
            return
        if survey is None:
            self._show(None, "")
            return
        areas = self.chosen.areas if survey.is_georeferenced else ()
        self._worker.begin(partial(attempt, partial(self._findings, survey, areas)))

    def _findings(self, survey: Survey, areas: tuple[Area, ...]) -> Findings:
        """Returns the findings without the cells, which may take much memory."""
        inputs = QualityInputs.of(survey)
        findings = assess(inputs, areas, cancelled=self._worker.is_closing)
        return replace(findings, inputs=replace(inputs, cells=Surface(survey.surface.cell_m)))

    def _show(self, findings: Findings | None, problem: str) -> None:
        self.findings, self.problem, self._is_waiting = findings, problem, False
        self.changed.emit()

    def _forget(self) -> None:
        self._asked = None
        self._show(None, "")
