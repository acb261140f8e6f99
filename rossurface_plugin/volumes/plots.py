"""Draws a section, a capacity curve or a plan view on matplotlib axes."""

import math
from typing import Any

import numpy as np
import shapely
from matplotlib import patheffects
from matplotlib.colors import LightSource, LinearSegmentedColormap
from matplotlib.ticker import FuncFormatter, MaxNLocator

from ..export.style import LOW_TO_HIGH
from ..render.legend import round_step
from ..units import LengthUnit
from .capacity import Capacity
from .plan_view import PlanView
from .sections import END_AREAS, Section
from .tables import water_area_units

INK, SOFT, RULE, TINT = "#17293a", "#52616f", "#d5dde4", "#f2f6f9"
ABOVE, BELOW = "#d6402f", "#2f7fc1"
_EARLIER, _DESIGN, _CUT, _FILL, _ALLOWANCE = "#9a6a2f", "#1a7f45", "#cfe3f4", "#cbbfae", "#ffd98a"
_HALO = [patheffects.withStroke(linewidth=2, foreground="white")]
_MOST_LABELS = 30
_GROUPED = FuncFormatter(lambda value, _: f"{value:z,.10g}".replace("-", "−"))


def draw_section(axes: Any, section: Section, unit: LengthUnit, size: float = 7) -> None:
    x, survey, earlier, design, allowance = (
        unit.length(getattr(section, name))
        for name in ("offsets_m", "survey", "earlier", "design", "allowance")
    )

    def band(low: Any, high: Any, colour: str, label: str, alpha: float = 1.0) -> None:
        if np.isfinite(low + high).any():
            how = {"facecolor": colour, "linewidth": 0, "label": label, "alpha": alpha}
            axes.fill_between(x, low, np.maximum(low, high), **how)

    def line(heights: Any, colour: str, label: str, style: Any, width: float) -> None:
        if np.isfinite(heights).any():
            axes.plot(x, heights, color=colour, linestyle=style, linewidth=width, label=label)

    line(survey, INK, "Survey", "-", 1.2)
    line(earlier, _EARLIER, "Earlier survey", (0, (4, 1.5)), 0.9)
    line(design, _DESIGN, "Design", "-", 1.0)
    line(allowance, _DESIGN, "Overdredge", (0, (1.5, 1.5)), 0.8)
    band(survey, earlier, _CUT, END_AREAS["cut"])
    band(earlier, survey, _FILL, END_AREAS["fill"])
    band(allowance, np.minimum(survey, design), _ALLOWANCE, END_AREAS["allowance"])
    band(design, survey, ABOVE, END_AREAS["above"], 0.65)
    if section.station_m is None:
        axes.set_xlabel(f"Distance ({unit.symbol})")
    else:
        axes.axvline(0, color=SOFT, linewidth=0.5, linestyle=(0, (8, 2, 1, 2)))
        axes.set_xlabel(f"Offset, left to right ({unit.symbol})")
    axes.set_ylabel(f"Height ({unit.symbol})")
    axes.set_xlim(x[0], x[-1])
    _style(axes, size)


def add_legend(axes: Any, size: float, columns: int) -> None:
    """Puts it above the axes."""
    if axes.get_legend_handles_labels()[0]:
        layout = {"ncols": columns, "columnspacing": 0.8, "handlelength": 1.5, "handletextpad": 0.4}
        axes.figure.legend(loc="outside upper center", fontsize=size, frameon=False, **layout)


def draw_capacity(axes: Any, capacity: Capacity, size: float = 7) -> None:
    """The area's axis runs backward along the top, as is usual for this curve."""
    unit, stages = capacity.particulars.unit, capacity.stages
    symbol, convert = unit.capacity_symbol, unit.capacity
    area_symbol, area_of = water_area_units(unit)
    levels = [unit.length(each.level_m) for each in stages]
    now, doubt = np.array([[*map(convert, vars(each.capacity).values())] for each in stages]).T
    lines = axes.plot(now, levels, color=BELOW, linewidth=1.4, label="Capacity")
    spread = np.maximum(now - doubt, 0), now + doubt
    lines.append(axes.fill_betweenx(levels, *spread, facecolor=_CUT, label="95 % range"))
    if earlier := [convert(each.earlier.m3) for each in stages if each.earlier]:
        style = {"color": _EARLIER, "linewidth": 1, "linestyle": (0, (4, 1.5))}
        lines += axes.plot(earlier, levels, label="Earlier capacity", **style)
    top = axes.twiny()
    areas = [area_of(each.area_m2) for each in stages]
    lines += top.plot(areas, levels, color=_DESIGN, linewidth=1.1, label="Area")
    top.set(xlim=(1.05 * max(areas), 0), xlabel=f"Area ({area_symbol})")
    axes.set(xlim=(0, None), ylim=(levels[0], levels[-1]), xlabel=f"Capacity ({symbol})")
    axes.set_ylabel(f"Stage ({unit.symbol})")
    for each in (axes, top):
        _style(each, size)
        each.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10]))
    top.grid(False)
    top.legend(handles=lines, fontsize=size, loc="lower center", edgecolor=RULE)


def draw_plan(axes: Any, plan: PlanView, unit: LengthUnit, size: float = 7) -> None:
    place = {"extent": plan.bounds, "origin": "lower", "interpolation": "nearest"}
    heights, is_known = plan.heights, np.isfinite(plan.heights)
    level = np.where(is_known, heights, np.median(heights[is_known]) if is_known.any() else 0)
    light = LightSource(315, 45).hillshade(level[::-1], 2, plan.pixel_m, plan.pixel_m)[::-1]
    axes.imshow(np.where(is_known, light, np.nan), cmap="gray", vmin=-1.2, vmax=1.1, **place)
    if plan.rises is not None and np.isfinite(plan.rises).any():
        values, label = unit.length(plan.rises), plan.label
        most = round_step(max(float(np.nanquantile(np.abs(values), 0.98)), 0.05))
        colours = LinearSegmentedColormap.from_list("rise", [BELOW, "white", ABOVE])
        image = axes.imshow(values, cmap=colours, vmin=-most, vmax=most, **place)
    else:
        colours, label = LinearSegmentedColormap.from_list("relief", LOW_TO_HIGH), "Height"
        image = axes.imshow(unit.length(heights), cmap=colours, alpha=0.7, **place)
    bar = axes.figure.colorbar(image, cax=axes.inset_axes((1.02, 0, 0.025, 1)))
    bar.set_label(f"{label} ({unit.symbol})", size=size, color=INK)
    bar.ax.tick_params(labelsize=size, colors=INK, length=2)
    bar.outline.set_linewidth(0.5)
    every = math.ceil(len(plan.shapes) / _MOST_LABELS)
    for number, (name, shape) in enumerate(plan.shapes):
        _outline(axes, "" if number % every else name, shape, size)
    axes.set(xlim=plan.bounds[:2], ylim=plan.bounds[2:], aspect=plan.aspect)
    _style(axes, size - 1)
    axes.grid(False)
    axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.yaxis.set_major_locator(MaxNLocator(4))


def _outline(axes: Any, name: str, shape: Any, size: float) -> None:
    is_line = shapely.get_dimensions(shape) == 1
    for line in shapely.get_parts(shape if is_line else shape.boundary):
        axes.plot(*line.xy, color=INK, linewidth=0.7)
    style = {"fontsize": size, "color": INK, "path_effects": _HALO, "parse_math": False}
    if not is_line:
        axes.text(*shape.point_on_surface().coords[0], name, ha="center", va="center", **style)
        return
    start, (east, north) = shape.coords[0], np.subtract(shape.coords[1], shape.coords[0])
    angle = math.degrees(math.atan2(north, east))
    is_upright = abs(angle) <= 90
    turned = {"rotation": angle if is_upright else angle + 180, "rotation_mode": "anchor"}
    axes.text(
        *start, f" {name} ", ha="left" if is_upright else "right", va="bottom", **turned, **style
    )


def _style(axes: Any, size: float) -> None:
    axes.grid(color=RULE, linewidth=0.4)
    axes.set_axisbelow(True)
    axes.tick_params(labelsize=size, colors=INK, length=2, width=0.5)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(_GROUPED)
        axis.label.set(size=size, color=INK)
    for spine in axes.spines.values():
        spine.set(color=SOFT, linewidth=0.5)
