"""A land survey is judged by the ASPRS standard, and not by an IHO order."""

import math
import re

import numpy as np
import pytest
import shapely

from support import woods
from support.terrain import GRID, TO_DEGREES, figures, run, write_hillside, write_points

ERRORS_M = [0.06, -0.06] * 15


@pytest.fixture(scope="module")
def strips(tmp_path_factory):
    """The two strips lie 3 cm below and 3 cm above the ground."""
    return write_hillside(tmp_path_factory.mktemp("land") / "hill.csv", -0.03, 0.06)


def test_density_mismatch_and_accuracy_are_those_that_were_built_in(strips, tmp_path):
    covers = ["open"] * 30 + ["forest"] * 2
    points = write_points(tmp_path / "p.csv", [*ERRORS_M, 0.3, 0.4], covers=covers)
    found = figures("quality", strips, *GRID, "--check-points", points, "--check-accuracy", 0.025)
    land = found["land"]
    assert land["density"]["median"] == 8
    assert land["strip_mismatch"]["rms_m"] == pytest.approx(0.06, abs=0.001)
    assert land["nva_m"] == pytest.approx(0.065, abs=0.001)
    assert land["vva_m"] == pytest.approx(math.sqrt(0.125 + 0.025**2), abs=0.001)
    assert found["order"] is None
    names = "vertical_accuracy", "strip_mismatch", "point_density"
    assert [found["checks"][name] for name in names] == ["passed"] * 3
    stricter = "--accuracy-class", 0.05, "--least-density", 9
    found = figures("quality", strips, *GRID, "--check-points", points, *stricter)
    assert [found["checks"][name] for name in names] == ["failed"] * 3


def test_too_few_points_cannot_pass_and_the_report_names_no_order(strips, tmp_path):
    points = write_points(tmp_path / "p.csv", ERRORS_M[:6], "<b>$far^$,600500,5040000,200,open")
    result = run("report", strips, *GRID, "--check-points", points, "--out", tmp_path / "r.html")
    assert "Vertical accuracy: not checked. 0.060 m" in result.output
    page = (tmp_path / "r.html").read_text()
    for text in ("ASPRS 10", "Point density", "Strip mismatch", "needs 30 points", "6 of 7"):
        assert text in page
    assert "Off the surface, and not counted: &lt;b&gt;" in page
    words = "".join(line for line in page.splitlines() if "base64" not in line) + result.output
    assert "IHO" not in words and "Order" not in words
    assert "not tied to a surveyed datum" not in page


def test_heights_that_miss_the_check_points_are_called_untied(strips, tmp_path):
    points = write_points(tmp_path / "p.csv", [0.4] * 5)
    run("report", strips, *GRID, "--check-points", points, "--out", tmp_path / "r.html")
    assert "not tied to a surveyed datum" in (tmp_path / "r.html").read_text()


@pytest.fixture(scope="module")
def wood(tmp_path_factory):
    """The wood and the barn hide the ground, and the lidar missed a square of 6 m."""
    folder, (x, y, z, _) = tmp_path_factory.mktemp("wood"), woods.returns()
    is_seen = (abs(x - woods.X - 38) > 3) | (abs(y - woods.Y - 52) > 3)
    cloud = woods.write_cloud(folder / "wood.laz", x[is_seen], y[is_seen], z[is_seen])
    area = shapely.box(woods.X + 2, woods.Y + 2, woods.X + 58, woods.Y + 58)
    area = shapely.transform(area, lambda xy: np.column_stack(TO_DEGREES(*xy.T)))
    (folder / "site.geojson").write_text(shapely.to_geojson(area))
    return [cloud, "--ground", "on", "--cell", 0.5], folder / "site.geojson"


def test_only_what_the_lidar_missed_is_a_gap_also_in_the_geotiff(wood, tmp_path):
    flight, area = wood
    run("process", *flight, "--out", tmp_path / "ground.tif")
    for survey in (flight, [tmp_path / "ground.tif"]):
        found = figures("quality", *survey, "--area", area)
        assert found["checks"]["coverage"] == "failed"
        assert found["gaps"]["count"] == 1
        assert found["gaps"]["area_m2"] == pytest.approx(36, abs=12)


def test_the_report_of_bare_ground_has_the_exports_volume_and_no_word_of_water(wood, tmp_path):
    flight, area = wood
    volumes = "--area", area, "--level", 190
    run("process", *flight, "--out", tmp_path / "ground.tif")
    exported = figures("volume", tmp_path / "ground.tif", *volumes)["areas"][0]["above_m3"]
    assert exported == pytest.approx((56**2 - 36) * 12.1, rel=0.01)
    run("report", *flight, *volumes, "--out", tmp_path / "r.html")
    page = re.sub('"data:[^"]*"', "", (tmp_path / "r.html").read_text())
    stated = re.search(r"<td>([\d,]+) ±", page)[1]
    assert float(stated.replace(",", "")) == pytest.approx(exported, abs=50)
    assert not re.search("sounding|fish|Water level|for navigation|Objects|Spike", page)
