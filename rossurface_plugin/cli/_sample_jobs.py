"""Tiny jobs of each kind. Running them compiles the kernels, with the types that real jobs use."""

import io
import json
from collections.abc import Callable
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import replace
from pathlib import Path

import numpy as np
from shapely import Point
from shapely.geometry import mapping

from ..editor.survey_lines import SurveyLines, switch
from ..edits import EditHistory
from ..engine import Engine, warm_up
from ..engine.warm_up import warm_up_ground
from ..render import relief
from ..render.cave_painter import CavePainter, Colouring
from ..render.mesh import Mesher
from ..render.mosaic import Mosaic
from ..render.painter import Painter
from ..settings import SPECS, Settings
from ..simulator import Scenario, record
from ..simulator.recording import SimulatedRecording
from ..simulator.scenario import PLAIN_GPS
from ..sources import FileSource
from ..sources.links.rosbridge_frames import FrameReader
from ..surface import TILE, Surface
from . import main

_LONGITUDE, _LATITUDE, _DEGREES_A_METRE = 9.0, 45.0, 1e-5


def live_survey(_: Path) -> None:
    FrameReader()
    warm_up()
    relief.warm_up()


def map_and_3d_view(_: Path) -> None:
    surface = Surface(1.0)
    east, north = np.random.default_rng(0).uniform(0, 2 * TILE, (2, 6000))
    surface.add(np.column_stack([east, north, east / 10]))
    _draw(surface)


def multibeam(folder: Path) -> None:
    made = record(Scenario(sensor="detections", fish=True), folder / "boat", 6)
    _as_in_the_dock(made, folder)
    (folder / "cast.csv").write_text("depth,sound speed\n0,1490\n10,1480\n100,1470\n")
    _run(folder, "process --sound-speed cast.csv --out bed.tif", made)


def table(folder: Path) -> None:
    rows = ["time,latitude,longitude,depth"]
    for step in range(2000):
        east_m, north_m = 5 * (step // 100) - 50, step % 100 - 50
        latitude = _LATITUDE + north_m * (-1) ** (step // 100) * _DEGREES_A_METRE
        place = f"{latitude:.7f},{_LONGITUDE + east_m * _DEGREES_A_METRE:.7f}"
        depth_m = 9 - (east_m**2 + north_m**2) / 1000 - 3 * (step in (550, 551))  # a shoal
        rows.append(f"2025-06-01T09:{step // 60:02}:{step % 60:02}Z,{place},{depth_m:.2f}")
    (folder / "lake.csv").write_text("\n".join(rows))
    _write_area(folder / "shore.geojson", 90)
    _run(folder, "process lake.csv --out bed.tif")
    _run(folder, "process lake.csv --shore shore.geojson --out lake.tif --out lake.dxf")
    _run(folder, "capacity lake.tif")
    _run(folder, "volume bed.tif --against lake.tif --against-shift 0")


def planning(folder: Path) -> None:
    _write_area(folder / "lake.geojson", 90, island_m=20)
    _run(folder, "plan lake.geojson --vehicle boat --spacing 15 --out lake.waypoints")


def lidar(folder: Path) -> None:
    warm_up_ground()
    made = record(Scenario(scene="quarry"), folder / "flight", 6)
    _as_in_the_dock(made, folder)
    _run(folder, "process --ground on --out ground.tif --placed-points ground.laz", made)
    _run(folder, "process ground.laz --ground on --out again.tif --out-crs EPSG:3857")


def adjustment(folder: Path) -> None:
    scenario = replace(PLAIN_GPS, area=(-15.0, -10.0, 10.0, 10.0), spacing_m=12, cruise_m_s=3)
    made = record(scenario, folder / "boat")
    _run(folder, "report --adjust on --out report.html", made)


def other_estimators(folder: Path) -> None:
    made = record(Scenario(), folder / "boat", 4)
    for name in ("cube", "median"):
        warm_up(estimator=name)
        _run(folder, f"process --estimator {name} --out {name}.tif", made)


def cave(folder: Path) -> None:
    engine = _surveyed(record(Scenario(scene="cave", no_gps=True), folder / "dive", 4), folder)
    assert engine.volume
    painter = CavePainter(engine.status().cell_m)
    painter.update(engine.volume.take_changes(), Colouring("height", None, None))


# What a live survey needs comes first.
SAMPLE_JOBS: tuple[Callable[[Path], None], ...] = (
    live_survey,
    map_and_3d_view,
    multibeam,
    table,
    planning,
    lidar,
    adjustment,
    other_estimators,
    cave,
)


def _run(folder: Path, command: str, made: SimulatedRecording | None = None) -> None:
    words = command.split()
    if made:
        settings = made.simulation.settings().items()
        words += [str(made.bag), str(made.tlog), *(f"--{SPECS[n].flag}={v}" for n, v in settings)]
    with chdir(folder), redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        main(words, standalone_mode=False)


def _surveyed(made: SimulatedRecording, folder: Path) -> Engine:
    engine = Engine(Settings.for_profile(**made.simulation.settings()))
    engine.keep_soundings(folder)
    engine.run(FileSource([made.bag, made.tlog], engine.settings))
    engine.status()
    return engine


def _as_in_the_dock(made: SimulatedRecording, folder: Path) -> None:
    engine = _surveyed(made, folder)
    _draw(engine.surface)
    assert engine.store
    lines = SurveyLines(engine.store.tracks)
    engine.edit(EditHistory((switch(list(lines), is_on=False),)))
    engine.edit(EditHistory())


def _draw(surface: Surface) -> None:
    drawn = relief.Relief(surface.cell_m, fill_cells=4, min_samples=2)
    drawn.update({key: surface.measured(key) for key in surface.tiles})
    Painter(drawn, "rough").update(drawn.tiles, None)
    Mesher(surface.cell_m).update(drawn.tiles, (0, 0), 10**6)
    mosaic, block = Mosaic(TILE, 1, -1.0), np.zeros((1, TILE, TILE), np.float32)
    mosaic.paste(block, (0, 0), block.copy())


def _write_area(path: Path, radius_m: float, island_m: float = 0.0) -> None:
    middle = Point(_LONGITUDE, _LATITUDE)
    shore, island = (middle.buffer(each * _DEGREES_A_METRE, 4) for each in (radius_m, island_m))
    path.write_text(json.dumps(mapping(shore - island)))
