"""Chooses what the editor's plot shows, and keeps the map in step with it."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ...editor.corridor import Corridor
from ...editor.doubtful_places import DoubtfulPlace
from ...editor.side_view import SideView
from ...editor.slices import slice_of, trace_of
from ...editor.survey_lines import TURNS, SurveyLine
from ..translation import tr, without_flags
from .corridor_tool import place_of
from .editing import SoundingEditing
from .map_marks import MapMarks
from .plot import SidePlot

_DRAG = tr("Drag a box or a corridor on the map, to see its soundings from the side.")
_USUAL_LENGTH_CELLS = 100
_NEAR_PIXELS = 12  # from the mouse on the map to a sounding of the trace


class Browsing(QObject):
    """It shows a slice, or the trace of one single beam, or nothing."""

    shown = pyqtSignal()
    moved = pyqtSignal()  # another slice or trace was asked for
    line_reached = pyqtSignal(object)  # a SurveyLine, by stepping
    narrowed = pyqtSignal()  # the slice had too many soundings

    def __init__(self, canvas: Any, editing: SoundingEditing, plot: SidePlot) -> None:
        super().__init__()
        self.corridor: Corridor | None = None
        self.source = ""  # of the trace
        self.marks = MapMarks(canvas, editing)
        self._canvas, self._editing, self._plot = canvas, editing, plot
        self._line: SurveyLine | None = None  # that the trace is zoomed to
        self._wants_fit = False
        editing.view_read.connect(self._show)
        editing.changed.connect(self._read)
        editing.lines_read.connect(self._resume)
        editing.unavailable.connect(self._withdraw)
        editing.controller.cleared.connect(self._forget)
        plot.pointed.connect(self._mark_sounding)
        plot.moved.connect(self._mark_trace)
        canvas.xyCoordinates.connect(self._follow_mouse)

    def close(self) -> None:
        self._canvas.xyCoordinates.disconnect(self._follow_mouse)
        self.marks.close()

    def show_slice(self, corridor: Corridor, keeps_zoom: bool = False) -> None:
        self.corridor, self.source = corridor, ""
        self._wants_fit |= not (keeps_zoom and self._plot.is_zoomed)
        self.moved.emit()
        self.marks.show_track([])
        self.marks.bring_into_sight(corridor.x, corridor.y)
        self._read()

    def show_trace(self, line: SurveyLine | None = None) -> None:
        """Shows the whole track, or zooms to one line."""
        if (lines := self._editing.lines) and lines.single_beams:
            known = self.source if self.source in lines.single_beams else lines.single_beams[0]
            self.corridor, self.source = None, line.spans[0].source if line else known
            self._line, self._wants_fit = line, True
            self.moved.emit()
            self._read()

    def show_line(self, line: SurveyLine, width_m: float) -> None:
        """Shows a single beam's trace, or a slice across the middle of a swath."""
        lines = self._editing.lines
        assert lines
        parts = [np.column_stack([each["x"], each["y"]]) for each in line.fixes]
        if line.number != TURNS and len(parts[0]):
            x, y = parts[0][len(parts[0]) // 2].tolist()
            self.marks.bring_into_sight(x, y)
            if line.spans[0].source in lines.single_beams:
                self.show_trace(line)
                return
            self.show_across(x, y, width_m)
        self.marks.show_track(parts)

    def show_across(self, x: float, y: float, width_m: float) -> None:
        """Shows a slice at this place, across the nearest track."""
        if lines := self._editing.lines:
            usual_m = _USUAL_LENGTH_CELLS * self._editing.cell_m
            length_m = self.corridor.length_m if self.corridor else usual_m
            angle_rad = lines.course_near(x, y) - math.pi / 2
            self.show_slice(Corridor(x, y, angle_rad, length_m, width_m).west_to_east())

    def show_place(self, place: DoubtfulPlace) -> None:
        if lines := self._editing.lines:
            corridor = place.corridor(lines, self._editing.cell_m)
            self.marks.zoom_in_to(corridor)
            self.show_slice(corridor)

    def change_slice(self, **changes: float) -> None:
        if self.corridor:
            self.show_slice(replace(self.corridor, **changes), keeps_zoom=True)

    def turn(self, angle_deg: float) -> None:
        if self.corridor:
            self.change_slice(angle_rad=self.corridor.angle_rad + math.radians(angle_deg))

    def step(self, steps: int) -> None:
        """Moves a slice by its width, or a trace to another line."""
        if self.corridor:
            self.show_slice(self.corridor.moved(widths=steps), keeps_zoom=True)
        elif self.source and (lines := self._editing.lines):
            own = [
                s for s in lines if s.number != TURNS and s.spans[0].source in lines.single_beams
            ]
            at = own.index(self._line) + steps if self._line in own else 0
            self.line_reached.emit(own[min(max(at, 0), len(own) - 1)])

    def slide(self, steps: int) -> None:
        """Moves to the right by half of what is shown."""
        if self.corridor:
            self.show_slice(self.corridor.moved(lengths=steps / 2), keeps_zoom=True)
        elif self._plot.view:
            self._plot.slide(steps / 2)

    def fit_again(self) -> None:
        """Fits the bed, or all the soundings if the bed is fitted already."""
        before = self._plot.sight
        self.fit()
        if self._plot.sight == before:
            self.fit(with_all=True)

    def fit(self, with_all: bool = False) -> None:
        if not (view := self._plot.view):
            return
        limits_m = (
            0.0,
            view.corridor.length_m if view.corridor else view.dots["along_m"].max(initial=0),
        )
        if not view.corridor and self._line and (lines := self._editing.lines):
            limits_m = tuple(lines.distances_m(self.source, np.array(self._line.spans[0][1:])))
        self._plot.fit(*limits_m, with_all)

    def _read(self) -> None:
        if self.corridor:
            self._editing.read_view(partial(slice_of, corridor=self.corridor))
        elif self.source:
            self._editing.read_view(partial(trace_of, source=self.source))

    def _resume(self) -> None:
        lines = self._editing.lines
        assert lines is not None
        self._line, self._wants_fit = None, not self._plot.is_zoomed
        if self.corridor or self.source in lines.single_beams:
            self._read()
        elif lines.single_beams:
            self.show_trace()
        else:
            self.source = ""
            self._withdraw(_DRAG)

    def _show(self, view: SideView | None, problem: str) -> None:
        if view is None:
            self._withdraw(problem)
            return
        is_narrowed, self.corridor = view.corridor != self.corridor, view.corridor
        self._plot.show_view(view)
        if self._wants_fit:
            self._wants_fit = False
            self.fit()
        self.marks.show_slice(view.corridor)
        self.marks.show_sounding(None)
        self._mark_trace()
        self.shown.emit()
        if is_narrowed:
            self.narrowed.emit()

    def _withdraw(self, reason: str) -> None:
        self._plot.show_message(without_flags(reason))
        self.marks.clear()
        self.shown.emit()

    def _forget(self) -> None:
        self.corridor, self.source, self._line = None, "", None

    def _in_sight(self, view: SideView) -> slice:
        """Returns the rows of a trace that lie between the plot's sides."""
        return slice(*np.searchsorted(view.surface[:, 0], self._plot.sight[:2]).tolist())

    def _mark_trace(self) -> None:
        if (view := self._plot.view) and not view.corridor:
            part = view.dots["xyz"][self._in_sight(view), :2]
            self.marks.show_track([part] if len(part) < len(view.dots) else [])  # all would hide it

    def _mark_sounding(self, row: int) -> None:
        view = self._plot.view
        self.marks.show_sounding(view.dots["xyz"][row, :2].tolist() if view and row >= 0 else None)

    def _follow_mouse(self, point: Any) -> None:
        """Rings the sounding of the trace that the mouse is over on the map."""
        view, canvas = self._plot.view, self._canvas
        if not view or view.corridor or not self._editing.is_open:
            return
        crs, beside = self._editing.crs, point.project(_NEAR_PIXELS * canvas.mapUnitsPerPixel(), 90)
        place, other, rows = (
            place_of(point, canvas, crs),
            place_of(beside, canvas, crs),
            self._in_sight(view),
        )
        if place and other and rows.stop > rows.start:
            apart_m = np.hypot(*(view.dots["xyz"][rows, :2] - place).T)
            is_near = apart_m.min() <= math.dist(place, other)
            self._plot.point_at(rows.start + int(apart_m.argmin()) if is_near else -1)
