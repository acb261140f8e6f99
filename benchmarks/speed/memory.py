"""Memory in large and long surveys."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

from .desktop import in_qgis
from .figure import Figure, Figures, aside
from .lanes import EPOCH_S, Lanes

_LARGE = Lanes(1700, speed_m_s=20, length_m=3000, swath_m=300, period_s=1, spacing_m=0.29)
_LONG = Lanes(8 * 3600, speed_m_s=2, length_m=1500, swath_m=40, period_s=1, spacing_m=0.25)
_MOST_CREEP_MB, _MOST_ADDED_MB = 25, 500


def large_survey(folder: Path) -> Figures:
    command = [sys.executable, "-m", "rossurface_plugin.cli", "process", _LARGE.record(folder)]
    start_s = time.monotonic()
    with subprocess.Popen([*command, f"--out={folder}/large.tif"], stdout=subprocess.PIPE) as run:
        said = run.stdout.read().decode() if run.stdout else ""
        _, status, usage = os.wait4(run.pid, 0)
    assert status == 0, said
    cells = int(re.findall(r"([\d,]+) cells", said)[-1].replace(",", ""))
    peak_mb = usage.ru_maxrss * 1024 / 1e6
    ours = f"{peak_mb:,.0f} MB, in {time.monotonic() - start_s:.0f} s"
    yield Figure(_work("`process`", cells), "1,000 MB", ours, peak_mb < 1000)


def large_survey_in_qgis(folder: Path) -> Figures:
    recording, start_s = str(_LARGE.record(folder)), time.monotonic()
    seen = in_qgis("played", folder, recording=recording, exports=True)
    yield Figure(
        _work("QGIS", seen["cells"]),
        f"under {_MOST_ADDED_MB} MB more than QGIS alone",
        f"{seen['added_mb']:,.0f} MB more, in {time.monotonic() - start_s:.0f} s",
        seen["added_mb"] < _MOST_ADDED_MB,
    )
    yield aside("… QGIS alone, with the plugin idle", f"{seen['before_mb']:,.0f} MB")


def long_survey(folder: Path) -> Figures:
    seen = in_qgis("played", folder, recording=str(_LONG.record(folder)), exports=False)
    by_hour = [0.0] * 8
    for time_s, memory_mb in seen["samples"]:
        hour = min(max(int((time_s - EPOCH_S) // 3600), 0), 7)
        by_hour[hour] = max(by_hour[hour], memory_mb)
    yield Figure(
        "An eight-hour survey, run fast, in QGIS: the most memory in each hour",
        f"under {_MOST_CREEP_MB} MB more than in the first",
        f"{', '.join(f'{each:.0f}' for each in by_hour)} MB",
        max(by_hour) < by_hour[0] + _MOST_CREEP_MB,
    )
    yield aside("… played", f"{seen['cells'] / 1e6:.0f} million cells in {seen['played_s']:.0f} s")


def _work(program: str, cells: int) -> str:
    assert cells >= 100e6, cells
    return f"A survey of {cells / 1e6:.0f} million cells and its export, in {program}"
