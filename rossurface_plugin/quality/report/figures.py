"""The report's pictures, each as a data URL."""

import base64
import io
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import shapely
from matplotlib import patheffects
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import (
    BoundaryNorm,
    LinearSegmentedColormap,
    ListedColormap,
    Normalize,
)
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from scipy import ndimage

from ...export.heights import is_length
from ...export.style import LOW_TO_HIGH
from ...kernel import Heights
from ...render.legend import GRADE_COLOURS, GRADE_LABELS, round_limits, round_step
from ...settings.orders import ENOUGH_SOUNDINGS
from ...surface import TILE
from ...surface.tiles import TileBox
from ...survey.shapes import Shape, polygons
from ...units import LengthUnit
from ..bed_object import BedObject
from ..cells import window
from ..check_points.residuals import OPEN
from ..crossings import Differences
from ..findings import Findings
from .overview import Overview

INK, _GRID, _GAP, _CROSS = "#17293a", "#c9d2da", "#e6007e", "#d9480f"
_UNCONFIRMED = "#b2182b"
WIDTH_IN, _TALLEST_IN, _DPI = 7.2, 5.4, 170
_RELIEF = LinearSegmentedColormap.from_list("relief", LOW_TO_HIGH)
_HALO = [patheffects.withStroke(linewidth=2, foreground="white")]
_MOST_NUMBERS = 60
_CLOSE_UP_M, _CLOSE_UP_CELLS = (8.0, 60.0), 600


class Maps:
    def __init__(self, findings: Findings, overview: Overview) -> None:
        self._findings, self._overview = findings, overview
        self._level_m, self._unit = findings.inputs.water_level_m, findings.inputs.unit

    def relief(self) -> str:
        axes, heights = self._empty_map(), self._overview.bands["elevation"]
        limits = round_limits(heights[np.isfinite(heights)], None)
        self._show(axes, _shaded(heights, self._overview.pixel_m, limits))
        (low, high), symbol = map(self._unit.length, limits), self._unit.symbol
        if self._level_m is None:
            _colour_bar(axes, ScalarMappable(Normalize(low, high), _RELIEF), f"Height ({symbol})")
        else:
            level = self._unit.length(self._level_m)
            depths = ScalarMappable(Normalize(level - high, level - low), _RELIEF.reversed())
            bar = _colour_bar(axes, depths, f"Depth ({symbol})")
            bar.ax.invert_yaxis()
        search = self._findings.search
        for some, marker, size, colour in (
            (search.unconfirmed, "D", 28, _UNCONFIRMED),
            (search.confirmed, "o", 60, INK),
        ):
            axes.scatter(
                *([getattr(each, name) for each in some] for name in "xy"),
                s=size,
                marker=marker,
                facecolors="none",
                edgecolors=colour,
                linewidths=0.8,
            )
        for number, each in enumerate(search.objects[:_MOST_NUMBERS], 1):
            style = {"fontsize": 7.5, "weight": "bold", "color": INK, "path_effects": _HALO}
            axes.annotate(number, (each.x, each.y), (4, 4), textcoords="offset points", **style)
        return data_url(axes.figure)

    def grades(self) -> str:
        axes, colours = self._empty_map(), ListedColormap(GRADE_COLOURS)
        self._show(axes, self._overview.bands["grade"], cmap=colours, vmin=-0.5, vmax=3.5)
        _legend(axes, map(_swatch, GRADE_COLOURS, GRADE_LABELS))
        return data_url(axes.figure)

    def band(self, name: str, label: str, colours: str, least_span: float) -> str:
        axes, values = self._empty_map(), self._overview.bands[name]
        values = self._unit.length(values) if is_length(name) else values
        low, high = round_limits(values[np.isfinite(values)], None, least_span, stray_share=0.02)
        _colour_bar(axes, self._show(axes, values, cmap=colours, vmin=low, vmax=high), label)
        return data_url(axes.figure)

    def density(self) -> str:
        axes, values = self._empty_map(), self._overview.bands["density"]
        _, high = round_limits(values[np.isfinite(values)], None, stray_share=0.02)
        shown = self._show(axes, values, cmap="viridis", vmin=0, vmax=high)
        _colour_bar(axes, shown, "Points per m²")
        return data_url(axes.figure)

    def check_points(self) -> str:
        axes, checked = self._empty_map(), self._findings.inputs.checked
        assert checked
        is_measured = np.where(np.isfinite(self._overview.bands["count"]), 0, np.nan)
        self._show(axes, is_measured, cmap=ListedColormap(["#e6e6e0"]))
        reach = self._unit.length(max(0.02, *(n.p95_m for n in checked.statistics.values())))
        colours = ScalarMappable(Normalize(-reach, reach), "RdBu_r")
        for each in checked.points:
            place, marker = (each.x, each.y), "o" if each.cover == OPEN else "^"
            if each.is_on_the_surface:
                colour = colours.to_rgba(self._unit.length(np.array([each.residual_m])))
                edge = {"edgecolors": INK, "linewidths": 0.6}
                axes.scatter(*place, s=45, c=colour, marker=marker, zorder=4, **edge)
            else:
                axes.scatter(*place, s=30, c=_UNCONFIRMED, marker="x", zorder=4)
            if len(checked.points) <= _MOST_NUMBERS:
                style = {"fontsize": 7, "color": INK, "path_effects": _HALO, "parse_math": False}
                axes.annotate(each.name, place, (5, 4), textcoords="offset points", **style)
        _colour_bar(axes, colours, f"Surface minus point ({self._unit.symbol})")
        return data_url(axes.figure)

    def coverage(self) -> str:
        axes, covered = self._empty_map(), self._findings.covered
        colours, steps = ["#f3df4b", "#a9d6e5", "#5a9fc4"], (0, ENOUGH_SOUNDINGS, 20, 1e12)
        style = {"cmap": ListedColormap(colours), "norm": BoundaryNorm(steps, len(colours))}
        labels = [f"Under {steps[1]} soundings", f"{steps[1]} to {steps[2]}", f"Over {steps[2]}"]
        if not self._findings.inputs.is_graded:
            colours, labels = colours[1:2], ["Measured ground"]
            style = {"cmap": ListedColormap(colours)}
        self._show(axes, self._overview.bands["count"], **style)
        entries = [*map(_swatch, colours, labels)]
        if covered and covered.gaps:
            axes.add_artist(PathPatch(_outline(covered.gaps), color=_GAP, linewidth=0.7))
            entries.append(_swatch(_GAP, "Gap"))
        if covered:
            entries.append(Line2D([], [], color=INK, linestyle="--", label="Planned area"))
        _legend(axes, entries)
        return data_url(axes.figure)

    def lines(self) -> str:
        axes, crossings = self._empty_map(), self._findings.inputs.crossings
        assert crossings
        is_measured = np.where(np.isfinite(self._overview.bands["count"]), 0, np.nan)
        self._show(axes, is_measured, cmap=ListedColormap(["#dfeaf1"]))
        ends, cross = crossings.lines.ends[:, :, :2], crossings.lines.cross_lines
        axes.add_collection(LineCollection(list(ends), colors="#2563b8", linewidths=0.7))
        axes.add_collection(LineCollection(list(ends[cross]), colors=_CROSS, linewidths=1.3))
        entries = [Line2D([], [], color="#2563b8", label="Survey line")]
        if len(cross):
            entries.append(Line2D([], [], color=_CROSS, label="Cross-line"))
        _legend(axes, entries)
        return data_url(axes.figure)

    def _empty_map(self) -> Any:
        overview, covered = self._overview, self._findings.covered
        rows, columns = np.nonzero(np.isfinite(overview.bands["count"]))
        pixels = np.array([(columns.min(), rows.min()), (columns.max() + 1, rows.max() + 1)])
        corners = overview.bounds[:2] + pixels * overview.pixel_m
        if covered and not covered.ground.is_empty:
            corners = np.vstack([corners, np.reshape(covered.ground.bounds, (2, 2))])
        middle, size = (corners.min(axis=0) + corners.max(axis=0)) / 2, np.ptp(corners, axis=0)
        size = np.maximum(size, size.max() / 3) + 0.08 * size.max()
        height_in = min(0.8 * WIDTH_IN * size[1] / size[0] + 0.7, _TALLEST_IN)
        axes = Figure((WIDTH_IN, height_in), layout="compressed").add_subplot()
        (west, south), (east, north) = middle - size / 2, middle + size / 2
        axes.set(xlim=(west, east), ylim=(south, north), aspect="equal", autoscale_on=False)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
            axis.set_major_formatter(StrMethodFormatter("{x:.0f}"))
        style_axes(axes)
        axes.grid(color=_GRID, linewidth=0.4)
        axes.set_axisbelow(True)
        if covered and not covered.ground.is_empty:
            style = {"fill": False, "edgecolor": INK, "linestyle": "--", "linewidth": 0.9}
            axes.add_artist(PathPatch(_outline([covered.ground]), zorder=3, **style))
        _scale_bar(axes, size[0] / 10, self._unit)
        return axes

    def _show(self, axes: Any, values: Any, **style: Any) -> Any:
        west, south, east, north = self._overview.bounds
        place = {"extent": (west, east, south, north), "origin": "lower", "zorder": 1}
        return axes.imshow(values, interpolation="nearest", **place, **style)


def histogram(sets: Sequence[tuple[str, Differences]], unit: LengthUnit) -> str:
    figure = Figure((WIDTH_IN, 2.0), layout="constrained")
    reach_m = max(0.05, *(2.5 * each.figures_m["p95"] for _, each in sets))
    for number, (title, each) in enumerate(sets, 1):
        axes = figure.add_subplot(1, len(sets), number)
        counts, edges = np.histogram(each.values_m.clip(-reach_m, reach_m), 61, (-reach_m, reach_m))
        axes.stairs(100 * counts / len(each), unit.length(edges), fill=True, color="#3a86b4")
        axes.axvline(0, color=INK, linewidth=0.6)
        axes.set_title(title, fontsize=8.5, color=INK, loc="left")
        axes.set_xlabel(f"Difference ({unit.symbol})", fontsize=8, color=INK)
        axes.set_ylabel("Share (%)", fontsize=8, color=INK)
        axes.spines[["top", "right"]].set_visible(False)
        style_axes(axes)
    return data_url(figure)


def close_up(findings: Findings, found: BedObject) -> str:
    cells, (west, south, east, north) = findings.inputs.cells, found.bounds
    wanted_m = 1.7 * max(east - west, north - south)
    side_m = float(np.clip(wanted_m, *_CLOSE_UP_M))
    side_m = float(np.clip(side_m, 8 * cells.cell_m, _CLOSE_UP_CELLS * cells.cell_m))
    x, y = (found.x, found.y) if wanted_m > side_m else ((west + east) / 2, (south + north) / 2)
    tile_m, half_m = TILE * cells.cell_m, side_m / 2
    box = TileBox.around(
        (math.floor((x + each) / tile_m), math.floor((y + each) / tile_m))
        for each in (-half_m, half_m)
    )
    heights = window(cells, ["elevation"], box, 1)[0]
    limits = found.top_m - 1.5 * found.height_m, found.top_m
    axes = Figure((1.7, 1.7)).add_axes((0, 0, 1, 1))
    left, bottom, right, top = box.bounds(cells.cell_m)
    picture = _shaded(heights, cells.cell_m, limits, stretch=0.6)
    axes.imshow(picture, extent=(left, right, bottom, top), origin="lower", interpolation="nearest")
    axes.set(xlim=(x - half_m, x + half_m), ylim=(y - half_m, y + half_m), autoscale_on=False)
    axes.set_axis_off()
    _scale_bar(axes, side_m / 7, findings.inputs.unit)
    return data_url(axes.figure)


def _shaded(heights: Heights, pixel_m: float, limits: Sequence[float], stretch: float = 2) -> Any:
    """The light is from the north-west."""
    is_unknown = np.isnan(heights)
    nearest = ndimage.distance_transform_edt(
        is_unknown, return_distances=False, return_indices=True
    )
    northward, eastward = np.gradient(np.pad(heights[*nearest], 1, "edge") * stretch, pixel_m)
    light = (1 + 0.7 * (eastward - northward)) / np.sqrt(1 + eastward**2 + northward**2)
    colours = _RELIEF(Normalize(limits[0], limits[1])(heights), bytes=True)
    lit = colours[..., :3] * (0.4 + 0.6 * light[1:-1, 1:-1, None].clip(0, 1.3))
    colours[..., :3] = lit.clip(0, 255)
    return colours


def _outline(shapes: Iterable[Shape]) -> Path:
    parts = (part.normalize() for shape in shapes for part in polygons(shape))
    rings = (shapely.get_coordinates(ring) for part in parts for ring in shapely.get_rings(part))
    return Path.make_compound_path(*(Path(ring, closed=True) for ring in rings))


def _scale_bar(axes: Any, least_m: float, unit: LengthUnit) -> None:
    length_m = unit.in_metres(length := round_step(unit.length(least_m)))
    (west, east), (south, north) = axes.get_xlim(), axes.get_ylim()
    x, y = west + 0.04 * (east - west), south + 0.045 * (north - south)
    halo = [patheffects.withStroke(linewidth=3.5, foreground="white")]
    axes.plot([x, x + length_m], [y, y], color=INK, linewidth=1.8, path_effects=halo, zorder=5)
    style = {"fontsize": 7, "color": INK, "path_effects": _HALO, "zorder": 5}
    axes.annotate(f"{length:,g} {unit.symbol}", (x, y), (0, 4), textcoords="offset points", **style)


def _colour_bar(axes: Any, colours: Any, label: str) -> Any:
    bar = axes.figure.colorbar(colours, ax=axes, shrink=0.8, aspect=28, pad=0.02, extend="both")
    bar.set_label(label, fontsize=8, color=INK)
    style_axes(bar.ax)
    return bar


def _swatch(colour: str, label: str) -> Any:
    return Patch(color=colour, label=label)


def _legend(axes: Any, entries: Iterable[Any]) -> None:
    style = {"ncols": 5, "frameon": False, "fontsize": 7.5, "labelcolor": INK}
    axes.figure.legend(handles=list(entries), loc="outside lower center", **style)


def style_axes(axes: Any) -> None:
    axes.tick_params(labelsize=7, colors="#52616f", length=2)
    axes.spines[:].set_color("#8a98a5")
    axes.spines[:].set_linewidth(0.6)


def data_url(figure: Any) -> str:
    figure.savefig(picture := io.BytesIO(), format="png", dpi=_DPI)
    return f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"
