"""An angular-response curve as a CSV, and as a plot."""

import io
from pathlib import Path
from typing import Any

from ..settings.response_curve import Curve, curve_text
from .files import replacing
from .ownership import picture_mark

PLOT_SUFFIXES = (".png", ".svg", ".pdf")
_INK, _PALE = "#1f4e79", "#c9d6e3"


def describe(curve: Curve) -> str:
    first, last = curve[0], curve[-1]
    return (
        f"{sum(each.soundings for each in curve):,} soundings: {first.mean_db:.1f} dB at "
        f"{first.angle_deg:g}°, and {last.relative_db:+.1f} dB from there to {last.angle_deg:g}°"
    )


def write_curve(curve: Curve, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_bytes(curve_text(curve).encode())


def write_plot(curve: Curve, path: Path) -> None:
    figure = _figure(curve, (7, 5))
    figure.suptitle("Angular response")
    with replacing(path) as draft:
        figure.savefig(draft, dpi=110, **picture_mark(path))


def small_plot(curve: Curve, width_px: int, scale: float) -> bytes:
    """A PNG for the dock, with `scale` device pixels to a pixel."""
    png, inches = io.BytesIO(), max(width_px, 240) / 72
    _figure(curve, (inches, 0.8 * inches)).savefig(png, format="png", dpi=72 * scale)
    return png.getvalue()


def _figure(curve: Curve, inches: tuple[float, float]) -> Any:
    from matplotlib.figure import Figure  # slow to import, and seldom wanted

    angles_deg, means_db, soundings, _ = zip(*curve, strict=True)
    figure = Figure(inches, layout="constrained")
    levels, counts = figure.subplots(2, sharex=True, height_ratios=(4, 1))
    levels.plot(angles_deg, means_db, "o-", color=_INK, markersize=4)
    levels.set(ylabel="Mean backscatter (dB)")
    levels.grid(color=_PALE)
    nadir_db = means_db[0]
    relative = levels.secondary_yaxis("right", (lambda db: db - nadir_db, lambda db: db + nadir_db))
    relative.set_ylabel("Relative to nadir (dB)")
    counts.bar(angles_deg, soundings, 1.7, color=_PALE)
    counts.set(xlabel="Beam angle, port and starboard (°)", ylabel="Soundings", xlim=(0, None))
    return figure
