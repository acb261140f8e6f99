"""The sweep scope as a PNG, where there is no dock to draw it."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.patches import Circle

from ..render import scope as colours
from ..render.scope import Scope


def write_picture(scope: Scope, path: Path) -> None:
    figure = Figure((8, 8), facecolor=colours.LIVE if scope.is_live else colours.IDLE)
    reach_m = 1.12 * scope.rings_m[-1]
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-reach_m, reach_m), ylim=(-reach_m, reach_m))
    axes.set_axis_off()
    for ring_m in scope.rings_m:
        axes.add_patch(Circle((0, 0), ring_m, fill=False, color=colours.RINGS))
        axes.text(0, -ring_m, f" {ring_m:g} m", color=colours.TEXT, va="bottom")
    across = (-scope.rings_m[-1], scope.rings_m[-1])
    axes.plot(across, (0, 0), (0, 0), across, color=colours.RINGS, linewidth=0.6)
    axes.text(0, scope.rings_m[-1], f"{scope.top}\n", color=colours.TEXT, ha="center")
    for trace in scope.traces:
        for dots, colour in ((trace.kept, colours.KEPT), (trace.dropped, colours.DROPPED)):
            axes.scatter(
                dots[:, 0], dots[:, 1], s=9, color=colour, alpha=trace.brightness, linewidths=0
            )
    figure.text(0.02, 0.98, "\n".join(filter(None, scope.readings)), color=colours.TEXT, va="top")
    figure.text(0.98, 0.98, "kept", color=colours.KEPT, va="top", ha="right")
    figure.text(0.98, 0.955, "dropped", color=colours.DROPPED, va="top", ha="right")
    figure.savefig(path, format="png", dpi=100)
