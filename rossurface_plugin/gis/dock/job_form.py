"""A form whose values belong to the job, and the form of the exports."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from qgis.core import QgsCoordinateReferenceSystem, QgsProject, QgsSettings
from qgis.PyQt.QtCore import pyqtSignal

from ...batch.job_choices import as_section
from ...errors import RosSurfaceError
from ...settings.export import ExportSettings
from ...settings.sheet import LONGEST_TEXT, SheetSettings
from ...settings.spec import Declared
from ..extents import point_in_crs
from ..shown_unit import set_shown_unit, shown_unit
from ..tasks.controller import Controller
from ..translation import translated
from .crs_field import CrsField
from .fields import Field
from .form import Form
from .shapes_field import LINE, POLYGON, ShapesField


class JobForm(Form):
    """The `usual` settings are also remembered, and a new job starts with them."""

    followed = pyqtSignal()  # the values were edited, or are those of another job

    def __init__(
        self,
        declared: type[Declared],
        section: str,
        usual: Collection[str],
        controller: Controller,
        parent: Any,
    ) -> None:
        super().__init__(declared, f"{section}_v1", parent)
        self._section, self._usual, self._controller = section, usual, controller
        self.edited.connect(self.store_in_job)
        self.edited.connect(self.followed)
        controller.job_replaced.connect(self._read_job)

    def checked(self) -> tuple[Any, str]:
        """Returns the settings and "", or None and what is wrong with them."""
        try:
            return self.values(), ""
        except RosSurfaceError as error:
            return None, str(error)

    def store_in_job(self) -> None:
        """Also call this when the values are used, as a job may have started with them."""
        if (values := self.checked()[0]) is None:
            return
        texts = values.as_text()
        for name in self._usual:
            QgsSettings().setValue(f"{self._store}/{name}", texts[name])
        self._controller.set_section(self._section, as_section(values))

    def _read_job(self) -> None:
        stored, texts = self._controller.section(self._section), self._declared().as_text()
        if stored:
            texts |= {name: str(stored[name]) for name in texts if name in stored}
        else:
            remembered = QgsSettings()
            for name in self._usual:
                texts[name] = str(remembered.value(f"{self._store}/{name}", texts[name]))
        self.show(texts)
        self.followed.emit()


class SheetForm(JobForm):
    """Its title block also heads the PDFs of volumes, and its title the report."""

    def __init__(self, controller: Controller, parent: Any) -> None:
        usual = "surveyor", "equipment", "paper"
        super().__init__(SheetSettings, "sheet", usual, controller, parent)

    def titled(self) -> tuple[Any, str]:
        """Like `checked`, for a document. The project's title stands in for an empty one."""
        self.store_in_job()
        block, problem = self.checked()
        if block and not block.title:
            block = replace(block, title=QgsProject.instance().title()[:LONGEST_TEXT])
        return block, problem


class ExportForm(JobForm):
    """Its units are also those of the whole dock."""

    def __init__(self, controller: Controller, dock: Any) -> None:
        usual, self._dock = ("units", "contours", "sounding_spacing_mm"), dock
        super().__init__(ExportSettings, "export", usual, controller, dock)
        self.followed.connect(self._show_unit)
        self._show_unit()

    def values(self) -> Any:
        choices = super().values()
        choices.fitted_grid  # noqa: B018 (it raises if the control points do not fit)
        return choices

    def to_use(self, is_lake: bool) -> tuple[Any, str]:
        """Like `checked`, for an export that is about to start."""
        self.store_in_job()
        choices, problem = self.checked()
        return (replace(choices, open_shore=None) if choices and not is_lake else choices), problem

    def _show_unit(self) -> None:
        if (choices := self.checked()[0]) and choices.unit != shown_unit():
            set_shown_unit(choices.unit)
            self._controller.changed.emit()  # so that every figure is shown again

    def _field_for(self, name: str) -> Field:
        if name in ("out_crs", "vertical_crs"):
            unset = translated(self.specs[name].unset)
            return CrsField(unset, name == "vertical_crs", self._place)
        if name == "open_shore":
            canvas = self._dock.iface.mapCanvas()
            self.dams = ShapesField(self.specs[name], canvas, (LINE, POLYGON), adds_lines=True)
            return self.dams
        return super()._field_for(name)

    def _place(self) -> tuple[float, float] | None:
        layers = self._dock.planning.display.layers
        if not (layers and layers.rendered and layers.rendered.heights):
            return None
        middle, degrees = layers.area().center(), QgsCoordinateReferenceSystem("EPSG:4326")
        point = point_in_crs(middle.x(), middle.y(), layers.crs, degrees)
        return None if point is None else (point.x(), point.y())
