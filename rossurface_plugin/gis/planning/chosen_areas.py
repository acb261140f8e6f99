"""Reads the areas of the chosen layer again whenever it is edited."""

from functools import partial
from typing import Any

from qgis.core import QgsProject
from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal

from ...survey.areas import Area
from ..tasks.job import attempt
from ..translation import tr
from ..worker import LatestWorker
from .area_layers import Outline, areas_of, outlines_of

_CHANGE_SIGNALS = (
    "afterCommitChanges",
    "afterRollBack",
    "attributeValueChanged",
    "crsChanged",
    "dataChanged",
    "featureAdded",
    "featureDeleted",
    "geometryChanged",
    "selectionChanged",
    "subsetStringChanged",
)


class ChosenAreas(QObject):
    changed = pyqtSignal()
    unchanged = pyqtSignal()  # the layer was read again, and is the same

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.areas: tuple[Area, ...] = ()
        self.problem = ""
        self._layer_id, self._only_selected = "", False
        self._links: list[Any] = []
        self._outlines: list[Outline] | None = None
        self._read_problem = ""  # why the outlines could not be read
        self._reader = LatestWorker("areas", self)
        self._reader.done.connect(self._handle_result)
        self._soon = QTimer(self)  # one edit may send many signals
        self._soon.setSingleShot(True)
        self._soon.timeout.connect(self._read_layer)

    @property
    def layer(self) -> Any:
        return QgsProject.instance().mapLayer(self._layer_id)

    @property
    def is_busy(self) -> bool:
        return bool(self._soon.isActive()) or self._reader.is_busy

    def choose(self, layer: Any, only_selected: bool) -> None:
        self._disconnect()
        self._layer_id, self._only_selected = "" if layer is None else layer.id(), only_selected
        if layer is not None:
            self._links = [getattr(layer, name).connect(self._note) for name in _CHANGE_SIGNALS]
            self._links.append(layer.willBeDeleted.connect(lambda: self.choose(None, False)))
        self._note()

    def close(self) -> None:
        self._disconnect()
        self._soon.stop()
        self._reader.close()

    def _disconnect(self) -> None:
        while self._links:
            QObject.disconnect(self._links.pop())

    def _note(self, *_: object) -> None:
        self._soon.start(0)

    def _read_layer(self) -> None:
        outlines: list[Outline] | None = []
        problem = ""
        if (layer := self.layer) is not None:
            outlines, problem = attempt(partial(outlines_of, layer, self._only_selected))
            if not (outlines or problem) and self._only_selected:
                problem = tr("Nothing is selected in {layer}.").format(layer=layer.name())
        if (outlines, problem) != (self._outlines, self._read_problem):
            self._outlines, self._read_problem = outlines, problem
            self._reader.ask(partial(areas_of, outlines or []))
        else:
            self.unchanged.emit()

    def _handle_result(self, areas: list[Area] | None, problem: str) -> None:
        self.areas, self.problem = tuple(areas or ()), self._read_problem or problem
        self.changed.emit()
