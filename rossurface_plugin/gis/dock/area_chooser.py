"""Lets the user choose, draw or open the survey areas. The project stores the choice."""

from functools import partial
from typing import Any

from qgis.core import Qgis, QgsProject, QgsReferencedRectangle
from qgis.gui import QgsMapLayerComboBox
from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal

from ...survey.area_files import SUFFIXES, read_areas
from ..layer_group import is_live_layer
from ..planning import area_layers
from ..planning.chosen_areas import ChosenAreas
from ..tasks.job import attempt
from ..translation import tr
from . import dialogs, project_entries

_HOW = tr("Click the corners, and right-click to finish.")


class AreaChooser(QObject):
    failed = pyqtSignal(str)
    hinted = pyqtSignal(str)
    added = pyqtSignal(object, bool)  # the file's extent, and whether it is the first layer

    def __init__(self, iface: Any, page: Any, chosen: ChosenAreas) -> None:
        super().__init__(page)
        self._iface, self._page, self._chosen = iface, page, chosen
        self._drawing_id = ""
        self.box = box = QgsMapLayerComboBox()
        box.setAllowEmptyLayer(True, tr("Choose a polygon layer"))
        box.setFilters(Qgis.LayerFilter.PolygonLayer)
        box.setSizeAdjustPolicy(box.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.setToolTip(
            tr("The polygons of this layer are the areas to survey. A hole is an island.")
        )
        box.wheelEvent = lambda event: event.ignore()  # scrolling the dock must not change it
        page.areaLayout.insertWidget(0, box, stretch=1)
        box.activated.connect(lambda: self.choose(box.currentLayer()))
        page.selectedBox.clicked.connect(lambda: self.choose(chosen.layer))
        page.drawButton.clicked.connect(self._draw)
        page.openButton.clicked.connect(self._open)
        project = QgsProject.instance()
        project.readProject.connect(self.recall)
        project.layersAdded.connect(self._list)
        project.layersRemoved.connect(self._list)
        self.recall()

    def choose(self, layer: Any) -> None:
        only_selected = self._page.selectedBox.isChecked()
        self._chosen.choose(layer, only_selected)
        layer_id = "" if layer is None else layer.id()
        switch = "on" if only_selected else ""
        project_entries.write({"area_layer": layer_id, "only_selected": switch})
        self._list()

    def recall(self, *_: object) -> None:
        entries = project_entries.read(["area_layer", "only_selected"])
        self._page.selectedBox.setChecked(bool(entries["only_selected"]))
        layer = QgsProject.instance().mapLayer(entries["area_layer"])
        self._chosen.choose(layer, bool(entries["only_selected"]))
        self._list()

    def close(self) -> None:
        project = QgsProject.instance()
        project.readProject.disconnect(self.recall)
        project.layersAdded.disconnect(self._list)
        project.layersRemoved.disconnect(self._list)

    def _list(self, *_: object) -> None:
        """Also resets the choice, because the box picks another layer when one is removed."""
        layers = QgsProject.instance().mapLayers().values()
        own = [each for each in layers if each.type() == Qgis.LayerType.Vector]
        self.box.setExceptedLayerList([each for each in own if is_live_layer(each)])
        self.box.setLayer(self._chosen.layer)

    def _draw(self) -> None:
        iface, layer = self._iface, self._chosen.layer
        if not area_layers.is_ours(layer):
            crs = QgsProject.instance().crs()
            layer, problem = attempt(partial(area_layers.add_layer, tr("Survey area"), crs))
            if problem:
                self.failed.emit(problem)
                return
        self._page.selectedBox.setChecked(False)
        self.choose(layer)
        iface.setActiveLayer(layer)
        if not layer.isEditable():
            layer.startEditing()
        if self._drawing_id != layer.id():
            self._drawing_id = layer.id()
            layer.featureAdded.connect(self._note_polygon)
        iface.actionAddFeature().trigger()
        self.hinted.emit(_HOW)

    def _note_polygon(self, _: int) -> None:
        self.sender().featureAdded.disconnect(self._note_polygon)
        QTimer.singleShot(0, self._finish_drawing)  # QGIS is still in the middle of the edit

    def _finish_drawing(self) -> None:
        layer_id, self._drawing_id = self._drawing_id, ""
        if (layer := QgsProject.instance().mapLayer(layer_id)) is not None:
            layer.commitChanges()
            self._iface.actionPan().trigger()

    def _open(self) -> None:
        kinds = f"{tr('Areas')} ({' '.join(f'*{suffix}' for suffix in SUFFIXES)})"
        for path in dialogs.choose_files(self._page, tr("Open an area"), kinds):
            is_first = not QgsProject.instance().count()
            areas, problem = attempt(partial(read_areas, path))
            if areas:
                layer, problem = attempt(partial(area_layers.add_layer, path.stem, None, areas))
            self.failed.emit(problem or " ".join(area_layers.repairs_of(areas)))
            if not problem:
                self._page.selectedBox.setChecked(False)
                self.choose(layer)
                extent = QgsReferencedRectangle(layer.extent().scaled(1.2), layer.crs())
                self.added.emit(extent, is_first)
