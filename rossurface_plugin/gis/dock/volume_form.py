"""The job's settings of volumes and sections. Their lengths follow the dock's unit."""

from dataclasses import replace
from functools import partial
from typing import Any

from qgis.PyQt.QtCore import pyqtSignal

from ...survey.areas import Area
from ...units import METRE
from ...volumes.settings import JOB_SECTION, LENGTHS, VolumeSettings
from ...volumes.shapes import read_volume_areas
from ..display.display import Display
from ..setting_labels import label_of
from ..shown_unit import shown_unit, unit_signals
from ..tasks.controller import Controller
from ..tasks.job import attempt
from .fields import Field
from .job_form import JobForm
from .shapes_field import LINE, POLYGON, ShapesField

_KINDS = {"area": (POLYGON,), "shore": (POLYGON,), "design": (LINE, POLYGON), "line": (LINE,)}


class VolumeForm(JobForm):
    hinted = pyqtSignal(str)
    failed = pyqtSignal(str)

    def __init__(self, controller: Controller, canvas: Any, parent: Any) -> None:
        self._canvas = canvas
        self.shapes: dict[str, ShapesField] = {}
        super().__init__(VolumeSettings, JOB_SECTION, (), controller, parent)
        self._design = ""
        for field in self.shapes.values():
            field.hinted.connect(self.hinted)
            field.failed.connect(self.failed)
        controller.job_replaced.connect(self._follow_unit)
        unit_signals.changed.connect(self._follow_unit)
        self._follow_unit()

    def rows(self, *names: str) -> Any:
        rows = super().rows(*names)
        self._relabel()
        return rows

    def read_shore(self, display: Display) -> tuple[list[Area], str]:
        """Returns the areas of the Shore, if there is one, or else why they cannot be read."""
        if not ((source := self.shapes["shore"].text().strip()) and display.layers):
            return [], ""
        areas, problem = attempt(partial(read_volume_areas, source, display.layers.update.crs_wkt))
        return areas or [], problem

    def shown_length(self, length_m: float) -> str:
        return f"{shown_unit().length(length_m):z.3f}"

    def close(self) -> None:
        unit_signals.changed.disconnect(self._follow_unit)
        for field in self.shapes.values():
            field.close()

    def _follow_unit(self) -> None:
        if (settings := self.checked()[0]) is None:
            return
        unit, self._design = shown_unit(), settings.design or ""
        converted = settings.in_units(unit.key)
        self.show(replace(converted, units=None if unit == METRE else unit.key).as_text())
        self.followed.emit()

    def _handle_edit(self, name: str) -> None:
        if name == "design" and (design := self.shapes[name].text()) != self._design:
            self._design = design
            self.show({"design_units": ""})  # that was the unit of the last design
        super()._handle_edit(name)

    def _relabel(self) -> None:
        for name, label in self._labels.items():
            spec = replace(self.specs[name], unit="m") if name in LENGTHS else self.specs[name]
            label.setText(label_of(spec, shown_unit()))

    def _field_for(self, name: str) -> Field:
        if name not in _KINDS:
            return super()._field_for(name)
        self.shapes[name] = ShapesField(self.specs[name], self._canvas, _KINDS[name])
        return self.shapes[name]
