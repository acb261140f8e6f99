"""Draws what surrounds the soundings in the editor's plot: the axes, the surface and the legend."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from qgis.PyQt.QtCore import QLineF, QPointF, QRectF, Qt
from qgis.PyQt.QtGui import QColor, QPainter, QPen, QPolygonF

from ...editor.picture import DEPTH_COLOURS, MARK_COLOURS, PlotRange, line_colour
from ...editor.side_view import Mark, SideView
from ...editor.survey_lines import TURNS
from ...kernel import Floats, Integers
from ...render.legend import round_step
from ..shown_unit import shown_unit
from ..translation import tr
from .wording import MARK_NAMES

BACKGROUND, TEXT = "#1b2027", "#e8ecf0"
_GRID, _SURFACE, _SURFACE_RANGE = "#333b45", "#ffffff", "#3f4854"
_TICK_PIXELS = 70, 32  # at least, between two distances and between two heights
_MOST_SURFACE_POINTS, _MOST_LINES_NAMED = 3000, 7
_COMPASS = "E", "NE", "N", "NW", "W", "SW", "S", "SE"
_ALIGN = Qt.AlignmentFlag


def draw_message(painter: Any, box: Any, text: str) -> None:
    painter.setPen(QColor(TEXT))
    painter.drawText(box, int(_ALIGN.AlignCenter) | int(Qt.TextFlag.TextWordWrap), text)


@dataclass
class PlotFrame:
    painter: Any
    box: Any
    sight: PlotRange
    view: SideView

    def draw_axes(self) -> None:
        """The vertical axis gives depths if the water level is known, and otherwise heights."""
        box, sight, unit, level_m = self.box, self.sight, shown_unit(), self.view.water_level_m
        zero_m, sign = (0.0, 1) if level_m is None else (level_m, -1)
        for value, text in _ticks(sight[:2], box.width() / _TICK_PIXELS[0]):
            x = self._point(unit.in_metres(value), 0).x()
            self._line(QLineF(x, box.top(), x, box.bottom()))
            label = f"{text} {unit.symbol}"
            width = self.painter.fontMetrics().horizontalAdvance(label) + 2
            place = QRectF(min(x - width / 2, box.right() - width), box.bottom(), width, 20)
            self._text(place, _ALIGN.AlignCenter, label)
        limits_m = sorted(sign * (each - zero_m) for each in sight[2:])
        for value, text in _ticks(limits_m, box.height() / _TICK_PIXELS[1]):
            y = self._point(0, zero_m + sign * unit.in_metres(value)).y()
            self._line(QLineF(box.left(), y, box.right(), y))
            place = QRectF(0, y - 10, box.left() - 3, 20)
            self._text(place, _ALIGN.AlignRight | _ALIGN.AlignVCenter, text)
        title = tr("Height, {unit}") if level_m is None else tr("Depth, {unit}")
        self._text(
            QRectF(3, 0, 200, box.top()), _ALIGN.AlignVCenter, title.format(unit=unit.symbol)
        )

    def draw_surface_range(self) -> None:
        """Shades the heights that the surface has across the slice."""
        self.painter.setClipRect(self.box)
        self.painter.setPen(QColor(_SURFACE_RANGE))
        self.painter.setBrush(QColor(_SURFACE_RANGE))
        for run in self._surface_runs(2) if self.view.corridor else ():
            self.painter.drawPolygon(self._polygon(np.r_[run[:, [0, 2]], run[::-1, [0, 3]]]))
        self.painter.setClipping(False)

    def draw_surface(self) -> None:
        painter = self.painter
        painter.save()
        painter.setClipRect(self.box)
        painter.setPen(QPen(QColor(_SURFACE), 1))
        painter.setOpacity(0.9 if self.view.corridor else 0.5)
        for run in self._surface_runs(1):
            painter.drawPolyline(self._polygon(run[:, :2]))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setOpacity(1)
        painter.setPen(QPen(QColor(MARK_COLOURS[Mark.LEAST_DEPTH]), 2))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for dot in self.view.dots[self.view.dots["mark"] == Mark.LEAST_DEPTH]:
            painter.drawEllipse(self._point(dot["along_m"], dot["xyz"][2]), 6, 6)
        painter.restore()

    def draw_notes(self, rows: Integers) -> None:
        """Says which way the slice runs, and how many soundings lie above and below the plot."""
        inside, sight, dots = self.box.adjusted(4, 1, -4, -1), self.sight, self.view.dots
        if corridor := self.view.corridor:
            right = round(corridor.angle_rad / (math.pi / 4))
            self._text(inside, _ALIGN.AlignLeft | _ALIGN.AlignTop, _COMPASS[(right + 4) % 8])
            self._text(inside, _ALIGN.AlignRight | _ALIGN.AlignTop, _COMPASS[right % 8])
        if not len(rows):
            draw_message(self.painter, inside, tr("There are no soundings here."))
        along_m, heights = dots["along_m"][rows], dots["xyz"][:, 2][rows]
        heights = heights[(sight.left_m <= along_m) & (along_m <= sight.right_m)]
        for count, text, side in (
            (np.sum(heights > sight.top_m), tr("▲ {n:,} more above"), _ALIGN.AlignTop),
            (np.sum(heights < sight.bottom_m), tr("▼ {n:,} more below"), _ALIGN.AlignBottom),
        ):
            if count:
                self._text(inside, _ALIGN.AlignHCenter | side, text.format(n=int(count)))

    def draw_legend(self, colouring: str, rows_at: Integers) -> None:
        """Names the colours that are in sight, from the right, as far as there is room."""
        right = self.box.right()
        for colour, text in reversed(
            [*self._legend(colouring, self.view.dots[rows_at[rows_at >= 0]])]
        ):
            width = self.painter.fontMetrics().horizontalAdvance(text)
            if (left := right - width) < self.box.left() + 30:
                return
            self._text(
                QRectF(left, 0, width + 2, self.box.top()), _ALIGN.AlignVCenter, text, colour
            )
            right = left - 8

    def _legend(self, colouring: str, dots: Any) -> Iterator[tuple[str, str]]:
        marks = [Mark(each) for each in np.unique(dots["mark"])[::-1]]
        if colouring == "line":
            numbers = np.unique(dots["line"][dots["mark"] >= Mark.KEPT]).tolist()
            for number in numbers if len(numbers) <= _MOST_LINES_NAMED else ():
                yield line_colour(number), f"■ {tr('Turns') if number == TURNS else number}"
        elif colouring == "depth":
            yield DEPTH_COLOURS[-1], f"■ {tr('high')}"
            yield DEPTH_COLOURS[0], f"■ {tr('low')}"
        for mark in marks:
            if colouring == "status" or mark not in (Mark.KEPT, Mark.ACCEPTED):
                yield MARK_COLOURS[mark], f"■ {MARK_NAMES[mark]}"
        yield _SURFACE, f"— {tr('surface')}"

    def _surface_runs(self, column: int) -> list[Floats]:
        """Returns the stretches in sight over which that column of the surface is known."""
        rows = self.view.surface
        start, end = np.searchsorted(rows[:, 0], self.sight[:2])
        rows = rows[max(start - 1, 0) : end + 1 : (end - start) // _MOST_SURFACE_POINTS + 1]
        is_known = np.isfinite(rows[:, column])
        runs = np.split(rows, np.flatnonzero(np.diff(is_known)) + 1)
        return [run for run in runs if len(run) and np.isfinite(run[0, column])]

    def _polygon(self, places: Floats) -> Any:
        size = self.box.width(), self.box.height()
        pixels = np.column_stack(self.sight.pixels(places[:, 0], places[:, 1], size))
        points = [QPointF(x, y) for x, y in pixels.clip(-1e5, 1e5).tolist()]
        return QPolygonF(points).translated(self.box.topLeft())

    def _point(self, along_m: float, height_m: float) -> Any:
        polygon = self._polygon(np.array([[along_m, height_m]]))
        return QPointF(polygon[0])  # the item itself is freed with its polygon

    def _line(self, line: Any) -> None:
        self.painter.setPen(QColor(_GRID))
        self.painter.drawLine(line)

    def _text(self, place: Any, alignment: Any, text: str, colour: str = TEXT) -> None:
        self.painter.setPen(QColor(colour))
        self.painter.drawText(place, int(alignment), text)


def _ticks(limits_m: Any, most: float) -> Iterator[tuple[float, str]]:
    """Yields round values in the shown unit, each with its text."""
    low, high = (shown_unit().length(each) for each in limits_m)
    step = round_step((high - low) / max(most, 1))
    decimals = max(-math.floor(math.log10(step) + 1e-9), 0)
    for count in range(math.ceil(low / step), math.floor(high / step) + 1):
        yield count * step, f"{count * step:.{decimals}f}"
