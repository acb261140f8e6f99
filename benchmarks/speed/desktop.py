"""QGIS under load, and after many starts."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from tools.desktop import run_script, scratch_profiles

from .drone import drone
from .figure import Figure, Figures, aside, at_most

_SMALL, _LARGE = 317, 3163  # cells a side
_STARTS, _RELOADS = 100, 20
_MOST_GROWTH_MB = 25


def in_qgis(script: str, folder: Path, **arguments: object) -> Any:
    log, order = folder / "qgis.log", {"folder": str(folder), **arguments}
    with scratch_profiles() as profiles:
        status = run_script(f"{__package__}.in_qgis:{script}", order, profiles, log, timeout_s=3600)
    assert status == 0 and "Traceback" not in log.read_text(), log.read_text()[-6000:]
    return json.loads((folder / "measured.json").read_text())


def responsiveness(folder: Path) -> Figures:
    with drone(40, 500, 16) as flying:
        seen = in_qgis("responsiveness", folder, settings=flying.settings, epoch_s=flying.epoch_s)
    for work, view, target_ms in (
        ("QGIS at 200,000 points a second, 2D: 99 % of GUI gaps", seen["flat"], 50),
        ("The same with the 3D view, in software OpenGL", seen["solid"], 150),
    ):
        gaps_ms = 1000 * np.array(view["gaps_s"])
        most_ms = np.quantile(gaps_ms, 0.99)
        ours = f"{most_ms:.0f} ms; the longest {gaps_ms.max():.0f} ms"
        yield Figure(work, f"{target_ms} ms", ours, bool(most_ms <= target_ms))
        yield aside("… the GUI thread's CPU time", f"{view['busy']:.0%}")
    usual_s, most_s = np.quantile(seen["ages_s"], [0.5, 0.99])
    ours = f"{most_s:.2f} s; the median {usual_s:.2f} s"
    yield Figure("From the vehicle to the 2D map: 99 % of clouds", "0.5 s", ours, most_s <= 0.5)
    yield aside(
        "… taken in", f"{seen['points_s']:,.0f} points/s, {seen['left_out']} clouds left out"
    )


def one_update(folder: Path) -> Figures:
    costs_s = in_qgis("one_update", folder, sides=[_SMALL, _LARGE])["costs_s"]
    small, large = costs_s[str(_SMALL)], costs_s[str(_LARGE)]
    work = "One update at 10 million cells, against 100,000"
    yield at_most(work, large["near"] / small["near"], 1.5, "×")
    yield at_most(
        "… with the survey's whole width in view", large["whole"] / small["whole"], 1.5, "×"
    )
    yield aside("… its CPU time at 100,000", f"{1000 * small['near']:.0f} ms")


def starts_and_reloads(folder: Path) -> Figures:
    with drone(4, 100, 16, lead_s=0) as flying:
        how = {"settings": flying.settings, "starts": _STARTS, "reloads": _RELOADS}
        counts = in_qgis("cycles", folder, **how)["counts"]
    works = f"{_STARTS} starts and stops", f"{_RELOADS} plugin reloads, each mid-survey"
    for work, (before, before_mb), (after, after_mb) in zip(
        works, counts, counts[1:], strict=False
    ):
        left = [f"{n - before[kind]} {kind}" for kind, n in after.items() if n > before[kind]]
        ours = f"{', '.join(left) or 'nothing'}; memory {after_mb - before_mb:+.0f} MB"
        target = f"no thread, socket or layer left, and under {_MOST_GROWTH_MB} MB more"
        yield Figure(work, target, ours, not left and after_mb - before_mb < _MOST_GROWTH_MB)
