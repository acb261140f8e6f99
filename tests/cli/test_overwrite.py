"""No output replaces a file that cannot be made again, unless --overwrite is given."""

import shutil
import stat
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyproj
import pytest
import rasterio
import rasterio.shutil
import shapely
from click.testing import CliRunner
from pymavlink import mavwp

import rossurface
from rossurface_plugin.cli import main
from rossurface_plugin.disk import atomic_write
from rossurface_plugin.errors import ExportError, OverwriteError
from rossurface_plugin.export import export_survey, write_survey
from rossurface_plugin.export.geopackage import contours_beside
from rossurface_plugin.export.ownership import FileOrigin, origin_of
from support.lakes import GARDA
from support.links import free_port

DATA = Path(__file__).parents[1] / "data"
PROCESS = "process depths.csv --cell 1"


def run(arguments, status=0):
    result = CliRunner().invoke(main, arguments.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("inputs")):
        write_inputs()
    return folder


@pytest.fixture(autouse=True)
def folder(inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(inputs, tmp_path, dirs_exist_ok=True))
    return tmp_path


def write_inputs():
    east, north = np.mgrid[:30, :30].reshape(2, -1)
    to_degrees = pyproj.Transformer.from_crs(GARDA.crs, 4326, always_xy=True)
    rows = np.column_stack([*to_degrees.transform(east, north), 5 + east / 10])
    np.savetxt("depths.csv", rows, "%.8f", ",", header="longitude,latitude,depth", comments="")
    GARDA.write_geojson(Path("area.geojson"), Bay=shapely.box(0, 0, 60, 60))
    run(f"{PROCESS} --out surface.tif")


@pytest.fixture
def survey():
    return rossurface.process("depths.csv", cell=1)._survey


@pytest.mark.parametrize(
    ("command", "name"),
    [
        *((f"{PROCESS} --out", f"a.{end}") for end in ("tif", "gpkg", "ply", "laz", "xyz")),
        *((f"{PROCESS} --out b.tif --placed-points", f"a.{end}") for end in ("las", "xyz")),
        *(
            ("plan area.geojson --spacing 20 --out", f"a.{end}")
            for end in ("waypoints", "plan", "gpx")
        ),
        *(("compare surface.tif --map", f"a.{end}") for end in ("png", "jpg", "svg", "pdf")),
        *(("quality surface.tif --objects", f"a.{end}") for end in ("csv", "geojson")),
        ("coverage surface.tif area.geojson --out", "a.geojson"),
        ("report surface.tif --out", "a.html"),
    ],
)
def test_another_programs_file_needs_the_flag_and_our_own_does_not(command, name):
    Path(name).write_text("a client's file")
    assert "--overwrite" in run(f"{command} {name}", 1)
    assert Path(name).read_text() == "a client's file"
    assert not Path("b.tif").exists()
    run(f"{command} {name} --overwrite")
    assert origin_of(Path(name)) is FileOrigin.OURS


@pytest.mark.parametrize(
    "command",
    [
        "live --mavlink udpin:127.0.0.1:{port} --links mavlink --out a.tif",
        "mission download --mavlink udpin:127.0.0.1:{port} --out a.plan",
        "angular-response depths.csv --out a.csv",
        "angular-response depths.csv --out b.csv --plot a.png",
    ],
)
def test_it_is_found_out_before_any_work_starts(command):
    Path(command.split()[-1]).write_text("a client's file")
    assert "--overwrite" in run(command.format(port=free_port()), 1)


def test_our_own_output_is_replaced_and_an_input_never_is():
    run(f"{PROCESS} --out surface.tif --out cells.xyz")
    refusal = run("process cells.xyz --out cells.xyz --overwrite", 1)
    assert "one of the files to read" in refusal


def test_the_outputs_of_the_first_release_are_known_as_ours():
    kinds = "angular", "cave", "gaps", "lake", "objects", "points", "ramp", "surface"
    samples = [path for path in DATA.iterdir() if path.name.startswith(kinds)]
    sidecars = ".cpg", ".dbf", ".prj", ".shx", ".xml"  # none is ever named as an output
    samples = [path for path in samples if path.suffix not in sidecars]
    assert len(samples) > 15
    assert [path.name for path in samples if origin_of(path) is not FileOrigin.OURS] == []


def test_what_another_program_made_of_our_output_is_not_ours():
    rasterio.shutil.copy("surface.tif", "clipped.tif", driver="GTiff")
    with rasterio.open("clipped.tif") as raster:
        assert "ROSSURFACE_FORMAT" in raster.tags()
    run("plan area.geojson --spacing 20 --out a.waypoints")
    mission = mavwp.MAVWPLoader()
    mission.load("a.waypoints")
    mission.save("edited.waypoints")
    assert {origin_of(Path(name)) for name in ("clipped.tif", "edited.waypoints")} == {
        FileOrigin.OTHER
    }


@pytest.mark.parametrize("name", ["a.tif", "a.gpkg", "a.ply", "a.laz", "a.xyz"])
def test_the_only_copy_of_an_unrecorded_survey_is_kept(survey, name):
    write_survey(replace(survey, is_unrecorded=True), name)
    assert "only copy of a survey that was not recorded" in run(f"{PROCESS} --out {name}", 1)
    run(f"{PROCESS} --out {name} --overwrite")
    run(f"{PROCESS} --out {name}")


def test_a_lake_maps_contours_do_not_replace_an_only_copy(survey):
    export_survey(replace(survey, is_unrecorded=True), [Path("a-contours.gpkg")])
    assert contours_beside(Path("a.tif")).name == "a-contours2.gpkg"


def test_scripts_need_the_keyword():
    result = rossurface.process("depths.csv", cell=1)
    Path("a.tif").write_text("a client's file")
    with pytest.raises(OverwriteError):
        result.write("b.tif", "a.tif")
    assert not Path("b.tif").exists()
    assert result.write("a.tif", overwrite=True) == result.write("a.tif") == [Path("a.tif")]


def test_a_geotiff_that_was_cut_short_never_replaces_a_whole_one(survey):
    resource = pytest.importorskip("resource")
    before, limits = Path("surface.tif").read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) - 20, limits[1]))
    try:
        with pytest.raises(ExportError, match=r"Cannot write surface\.tif"):
            write_survey(survey, "surface.tif")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert Path("surface.tif").read_bytes() == before


def test_a_draft_is_not_made_in_a_private_folder(folder):
    """On Windows, a file keeps the permissions of the folder that it was renamed out of."""
    (folder / "usual").mkdir()
    with atomic_write(folder / "a.txt") as draft:
        draft.write_text("text")
        modes = {stat.S_IMODE(each.stat().st_mode) for each in (draft.parent, folder / "usual")}
    assert len(modes) == 1
    assert not draft.parent.exists()
