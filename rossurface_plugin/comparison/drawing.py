"""Draws a map: colours, hill shading, contours, numbered objects, a scale bar and north."""

import math
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps, patheffects
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy import ndimage

from ..errors import ExportError, InputError
from ..export.files import replacing
from ..export.ownership import picture_mark
from ..kernel import Floats
from .map_image import MapImage

FORMATS = (".png", ".pdf", ".svg", ".jpg", ".jpeg")

_DEEP_TO_SHALLOW = ("#1b2a6b", "#1f5fae", "#2a9fc7", "#5cc9b4", "#bfe39a", "#f6e7a1")
_LOW_TO_HIGH = ("#2f7d5b", "#79b36b", "#d8d98a", "#d9a866", "#a8744f", "#f1e9e0")
_INK = "#14212e"
_HALO = [patheffects.withStroke(linewidth=1.5, foreground="white", alpha=0.8)]
_SUN = np.array([-0.5, 0.5, math.sqrt(0.5)])  # in the north-west, 45° up
_LEAST_LABELLED_SHARE = 0.06  # of the map, which a contour must span to get a label
_MAP_INCHES, _DOTS_AN_INCH = 9.0, 150


def check_picture_name(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise ExportError(
            f"Cannot write {path}. A map's name must end in .png, .jpg, .pdf or .svg."
        )


def draw_map(image: MapImage, path: Path) -> None:
    check_picture_name(path)
    shown = image.heights if image.differences is None else image.differences
    if np.isnan(shown).all():
        raise InputError("There is nothing to draw there. Change the map's extent (--extent).")
    west, south, east, north = image.box
    inches = np.array([east - west, north - south]) * _MAP_INCHES / max(east - west, north - south)
    figure = Figure((max(inches[0], 4) + 2, max(inches[1], 3) + 1.3), layout="compressed")
    axes = figure.add_subplot(facecolor="#eef0f2")

    level_m = image.water_level_m
    values = image.heights if level_m is None else level_m - image.heights
    colours, label = _colours(image, values)
    picture = colours.to_rgba(values if image.differences is None else 100 * shown)
    picture[..., :3] *= _shade(image, 1 if image.differences is None else 0.35)[..., None]
    axes.imshow(picture.clip(0, 1), origin="lower", extent=(west, east, south, north))
    # The pointed ends show that the scale leaves out the extremes.
    bar = figure.colorbar(
        colours, ax=axes, label=label, aspect=32, pad=0.02, shrink=0.85, extend="both"
    )
    if image.differences is None:
        _draw_contours(axes, image, values)
        if level_m is not None:
            bar.ax.invert_yaxis()
    _number_objects(axes, image)
    _draw_scale_and_north(axes, east - west)

    zero = image.site.zero
    latitude = f"{abs(zero.latitude):.5f}° {'NS'[zero.latitude < 0]}"
    longitude = f"{abs(zero.longitude):.5f}° {'EW'[zero.longitude < 0]}"
    axes.set_xlabel(f"Metres east and north of {latitude}, {longitude}")
    axes.set_title(image.title, loc="left", parse_math=False)
    with replacing(path) as draft:
        figure.savefig(draft, dpi=_DOTS_AN_INCH, bbox_inches="tight", **picture_mark(path))


def _colours(image: MapImage, values: Floats) -> tuple[ScalarMappable, str]:
    if image.differences is not None:
        limit_cm = max(100 * float(np.nanpercentile(np.abs(image.differences), 99)), 1.0)
        scale = Normalize(-limit_cm, limit_cm)
        return ScalarMappable(scale, colormaps["RdBu_r"]), "Difference, cm (red is higher)"
    low, high = np.nanpercentile(values, [0.1, 99.9]).tolist()
    is_dry = image.water_level_m is None
    ramp = LinearSegmentedColormap.from_list("", _LOW_TO_HIGH if is_dry else _DEEP_TO_SHALLOW[::-1])
    low = low if is_dry or high <= 0 else max(low, 0)
    scale = Normalize(low, max(high, low + 0.1))
    return ScalarMappable(scale, ramp), "Elevation, m" if is_dry else "Depth, m"


def _shade(image: MapImage, strength: float) -> Floats:
    """Returns 1 on level ground. Gentle slopes are exaggerated, so that their relief shows."""
    northward, eastward = np.nan_to_num(np.gradient(image.heights, image.pixel_m))
    slopes = np.hypot(eastward, northward)[~np.isnan(image.heights)]
    gain = np.clip(0.3 / max(np.percentile(slopes, 80), 1e-6), 1, 6)
    normals = np.stack([-gain * eastward, -gain * northward, np.ones_like(eastward)], axis=-1)
    light = np.maximum(normals @ _SUN / np.linalg.norm(normals, axis=-1), 0) / _SUN[2]
    return 1 + strength * np.where(light < 1, 0.7, 0.3) * (light - 1)


def _draw_contours(axes: Axes, image: MapImage, values: Floats) -> None:
    known = ~np.isnan(values)
    # Only the contours are smoothed, because noise would make them ragged.
    total, weight = (
        ndimage.gaussian_filter(each, 3) for each in (np.nan_to_num(values), known * 1.0)
    )
    smooth = np.ma.masked_array(total / np.maximum(weight, 1e-9), ~known)
    low, high = np.nanpercentile(values, [0.1, 99.9]).tolist()
    if high - low > 0.1:
        levels = MaxNLocator(12, steps=[1, 2, 5, 10]).tick_values(low, high)
        west, south, east, north = image.box
        lines = axes.contour(
            smooth,
            levels,
            origin="lower",
            extent=(west, east, south, north),
            colors=_INK,
            linewidths=0.5,
            linestyles="solid",
            alpha=0.6,
        )
        # A label on a small ring would hide the object that it surrounds.
        least_m = _LEAST_LABELLED_SHARE * max(east - west, north - south)
        pieces = (piece for level in lines.allsegs for piece in level if len(piece))
        places = [each[len(each) // 2] for each in pieces if np.ptp(each, axis=0).max() > least_m]
        for label in axes.clabel(lines, fmt="%g", fontsize=7, manual=places) if places else ():
            label.set(alpha=1, zorder=2, path_effects=_HALO)  # for dark, deep water


def _number_objects(axes: Axes, image: MapImage) -> None:
    west, south, east, north = image.box
    inside = [
        (number, each)
        for number, each in enumerate(image.features, 1)
        if west < each.east < east and south < each.north < north
    ]
    room_m, labelled = 0.025 * max(east - west, north - south), (math.inf, math.inf)
    for number, each in inside:
        if math.dist(labelled, (each.east, each.north)) < room_m:
            continue  # too close to the last one for a number of its own
        labelled = each.east, each.north
        axes.annotate(
            str(number),
            (each.east, each.north),
            (13, 15),
            textcoords="offset points",
            fontsize=8,
            weight="bold",
            ha="center",
            va="center",
            bbox={"boxstyle": "circle,pad=0.25", "fc": "white", "ec": _INK, "lw": 0.6},
            arrowprops={"arrowstyle": "-", "color": _INK, "lw": 0.6, "shrinkB": 6},
        )
    names = []
    for name, group in groupby(inside, lambda pair: pair[1].name):
        numbers = [number for number, _ in group]
        span = f"{numbers[0]}–{numbers[-1]}" if len(numbers) > 1 else numbers[0]
        names.append(f"{span} {name}")
    legend = "\n".join("     ".join(names[at : at + 5]) for at in range(0, len(names), 5))
    axes.annotate(legend, (0, 0), (0, -40), "axes fraction", "offset points", va="top", fontsize=9)


def _draw_scale_and_north(axes: Axes, width_m: float) -> None:
    decade = 10.0 ** math.floor(math.log10(width_m / 4))
    length_m = max(size * decade for size in (1, 2, 5) if size * decade <= width_m / 4 * 1.001)
    ends = 0.04, 0.04 + length_m / width_m
    style: dict[str, Any] = {"transform": axes.transAxes, "color": _INK}
    outline = [patheffects.withStroke(linewidth=5, foreground="white")]
    axes.plot(ends, (0.035, 0.035), lw=3, solid_capstyle="butt", path_effects=outline, **style)
    above: dict[str, Any] = {
        "xycoords": "axes fraction",
        "textcoords": "offset points",
        "ha": "center",
        "bbox": {"boxstyle": "round,pad=0.15", "fc": "white", "ec": "none", "alpha": 0.8},
    }
    axes.annotate(f"{length_m:g} m", (sum(ends) / 2, 0.035), (0, 7), **above)
    arrow = {"facecolor": _INK, "edgecolor": "white", "width": 3, "headwidth": 11}
    axes.annotate("N", (0.96, 0.98), (0, -42), weight="bold", arrowprops=arrow, **above)
