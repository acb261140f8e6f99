from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import rasterio
from pyproj import CRS, Geod, Transformer

from rossurface_plugin.errors import ExportError, InputError
from rossurface_plugin.export import write_survey
from rossurface_plugin.sources.reference import check_reference
from support.hollows import enclosed_m3, is_closed, read_ply, two_storeys

DATA = Path(__file__).parents[1] / "data"


def written(suffix, folder):
    return write_survey(two_storeys(), folder / f"Grotta è{suffix}")[0]


def read_obj(path):
    lines = path.read_text("ascii").splitlines()
    rows = {kind: [line.split()[1:] for line in lines if line[0] == kind] for kind in "vf"}
    comments = (line.split(" ", 2) for line in lines if line[0] == "#")
    notes = {name.rstrip(":"): value for _, name, value in comments}
    return np.array(rows["v"], float), np.array(rows["f"], int) - 1, notes


@pytest.mark.parametrize(("suffix", "read"), [(".ply", read_ply), (".obj", read_obj)])
def test_a_mesh_is_welded_and_holds_the_rooms(tmp_path, suffix, read):
    vertices, triangles, notes = read(written(suffix, tmp_path))
    assert is_closed(triangles)
    assert enclosed_m3(vertices, triangles) == pytest.approx(6 * 4 * 2.5 + 3 * 4 * 2, rel=0.06)
    assert vertices.min(axis=0) == pytest.approx((-3, -2, -10.1), abs=0.1)
    assert (notes["ROSSURFACE_MESH_FORMAT"], notes["GEOREFERENCED"]) == ("2", "no")
    assert CRS(notes["crs"]).is_engineering
    # While the version stays the same, we write all that the stored sample holds.
    old_vertices, old_triangles, old_notes = read(DATA / f"cave-format-2{suffix}")
    assert enclosed_m3(vertices, triangles) == pytest.approx(
        enclosed_m3(old_vertices, old_triangles), rel=0.01
    )
    assert notes.keys() >= old_notes.keys()


def test_the_plan_has_the_lowest_floor_and_its_ceiling(tmp_path):
    path = written(".tif", tmp_path)
    with rasterio.open(path) as raster:
        assert raster.descriptions == ("floor", "ceiling", "headroom", "floors")
        assert raster.tags()["ROSSURFACE_CAVE_FORMAT"] == "1"
        assert "not georeferenced" in raster.crs.to_wkt()
        west, east, rock = raster.sample([(-1.7, 0.3), (1.7, -0.3), (4.2, 0)], masked=True)
        assert raster.read(3, masked=True).count() * 0.25 == 6 * 4
    assert west.tolist() == pytest.approx([-10.1, -7.6, 2.5, 1], abs=0.02)
    assert east.tolist() == pytest.approx([-10.1, -7.6, 2.5, 2], abs=0.02)
    assert rock.mask.all()
    stored = DATA / "cave-format-1.tif"
    with rasterio.open(path) as now, rasterio.open(stored) as old:
        assert (now.descriptions, now.transform) == (old.descriptions, old.transform)
        assert now.tags().keys() >= old.tags().keys()
        assert now.read() == pytest.approx(old.read(), abs=0.02)
    for each in (path, stored):
        with pytest.raises(InputError, match="not georeferenced"):
            check_reference(str(each))


@pytest.mark.parametrize("pin", [(45.8, 11.6, 0), (-41.3, 174.8, 90), (64.1, -21.9, -147.5)])
def test_a_pin_puts_the_zero_at_its_place_and_north_on_its_bearing(tmp_path, pin):
    survey = two_storeys(pin)
    with rasterio.open(write_survey(survey, tmp_path / "cave.tif")[0]) as raster:
        systems = [
            raster.crs.to_wkt(),
            read_ply(*write_survey(survey, tmp_path / "c.ply"))[2]["crs"],
        ]
    for crs in systems:
        to_degrees = Transformer.from_crs(crs, "EPSG:4326", always_xy=True).transform
        for turn, xy in ((0, (0, 500)), (90, (500, 0))):
            due = Geod(ellps="WGS84").fwd(pin[1], pin[0], pin[2] + turn, 500)[:2]
            assert to_degrees(*xy) == pytest.approx(due, abs=1e-8)


def test_other_names_are_refused(tmp_path):
    survey = two_storeys()
    with pytest.raises(ExportError, match=r"\.ply, \.obj, \.tif"):
        write_survey(survey, tmp_path / "cave.stl")
    with pytest.raises(ExportError, match="Only a cave can be"):
        write_survey(replace(survey, shells=None), tmp_path / "floor.obj")
    assert not any(tmp_path.iterdir())
