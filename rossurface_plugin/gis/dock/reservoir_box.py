"""The section Reservoir, with the shore, the capacity curve and its table."""

from typing import Any

from ...volumes.products import CAPACITY
from ..translation import tr
from .measure_box import MeasureBox
from .pages import column, row
from .plot_view import PlotView
from .result_list import ResultList
from .volume_form import VolumeForm

_PLOT_HEIGHT = 230


class ReservoirBox(MeasureBox):
    def __init__(self, dock: Any, form: VolumeForm) -> None:
        tip = tr("Measure the capacity, and the sediment since the earlier survey under Volumes.")
        super().__init__(dock, form, CAPACITY, tr("Measure"), tip)
        self.plot, self.resultList = PlotView(_PLOT_HEIGHT), ResultList()
        self._dams = dock.export_form.dams
        self._dams.hinted.connect(form.hinted)
        self._dams.failed.connect(self.failed)
        shore = form.rows("shore"), dock.export_form.rows("open_shore")
        buttons = row(self.measureButton, self.saveButton)
        results = self.summaryLabel, self.warningLabel, self.plot, self.resultList
        column(self, *shore, form.rows("full_level", "stage_step"), buttons, *results)
        self._show(None)
        self._refresh()

    def close(self) -> None:
        self._dams.close()

    def show_result(self, result: Any) -> None:
        def draw(axes: Any) -> None:
            from ...volumes import plots  # matplotlib is slow to import

            plots.draw_capacity(axes, result)

        self.plot.show_plot(draw if result else None)
        self.resultList.show_rows(CAPACITY.tables(result)[0] if result else None)
