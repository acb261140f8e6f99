"""The simulator's cave, the whole way."""

import numpy as np
import pytest
import rasterio
from click.testing import CliRunner

from benchmarks.cave import Dive
from rossurface_plugin.cli import main
from rossurface_plugin.engine import Engine
from rossurface_plugin.progress import never_cancelled
from rossurface_plugin.settings import Settings
from rossurface_plugin.simulator import Scenario, Simulator
from rossurface_plugin.sources import LiveSource
from rossurface_plugin.sources.readers.tlog import read_tlog
from support.links import PATIENCE_S


@pytest.fixture(scope="module")
def dived(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dive")
    return Dive(folder, duration_s=50), [str(folder / "survey.bag"), str(folder / "survey.tlog")]


def test_the_mesh_meets_its_targets(dived):
    found = dived[0].accuracy()
    assert found.median_m <= 0.015
    assert min(found.near, found.covered, found.facing) >= 0.995


def test_process_writes_each_format_and_says_what_a_log_without_gps_needs(dived, tmp_path):
    flags = ["process", *dived[1], "--profile=sea-bed", "--mount=0,0,0", "--lever=0.15,0,0.1"]
    flags += ["--surfaces=3d", *(f"--out={tmp_path}/cave.{kind}" for kind in ("ply", "obj", "tif"))]
    assert "(--navigation) to relative" in CliRunner().invoke(main, flags).output
    result = CliRunner().invoke(main, [*flags, "--navigation=relative"])
    assert result.exit_code == 0, result.output
    assert "triangles · voxels of 0.3 m · not georeferenced" in result.output
    assert {path.suffix for path in tmp_path.iterdir()} == {".obj", ".ply", ".qml", ".tif"}
    with rasterio.open(tmp_path / "cave.tif") as raster:
        (found,) = raster.sample([(7.05, 1.5)])  # on the axis, which falls by 8° here
    assert found == pytest.approx([-12.52, -9.49, 3.03, 1], abs=0.03)


def test_live_asks_for_the_local_position():
    with Simulator(Scenario(scene="cave", no_gps=True), port=0, mavlink_port=0, speed=3) as rov:
        engine, started_s = Engine(Settings.for_profile(**rov.settings)), np.inf
        for event in LiveSource(engine.settings, never_cancelled):
            engine.feed(event)
            started_s = min(started_s, event.arrival_s)
            status = engine.status()
            if status.triangles > 1000 and not {"slow telemetry", "reckoning"} & set(
                status.active_warnings
            ):
                break
            assert event.arrival_s < started_s + 2 * PATIENCE_S, status
    assert status.navigation == "relative (local position)"


@pytest.mark.parametrize(
    ("name", "navigation", "warnings"),
    [("rov", "local position", set()), ("rov-no-fix", "dead reckoning", {"reckoning", "unaided"})],
)
def test_real_rovs_are_followed(field_data, name, navigation, warnings):
    engine = Engine(Settings(navigation="relative"))
    engine.run(read_tlog(field_data / "mavlink" / f"{name}.tlog"))
    status = engine.status()
    assert (status.navigation, set(status.active_warnings)) == (
        f"relative ({navigation})",
        warnings,
    )
    # The last heights in the logs, as pymavlink reads them.
    assert status.vehicle.height_m == pytest.approx(0.189 if name == "rov" else -0.011, abs=0.001)
