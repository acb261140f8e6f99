"""Selected soundings, safe contours and depth areas, against the soundings themselves."""

import numpy as np
import pytest
import shapely
from scipy.spatial import KDTree

import rossurface
from benchmarks.basins import LEVEL, MIDDLE, survey_of
from rossurface_plugin.errors import ExportError
from rossurface_plugin.export import export_survey
from rossurface_plugin.export.chart.scale import round_scale, scale_text
from rossurface_plugin.settings.export import ExportSettings
from rossurface_plugin.surface.shoals import ShoalCluster, ShoalLog
from rossurface_plugin.units import FOOT, METRE
from support.exports import read_contours, read_xyz


def rough_bed(random, size=44.0, count=5000):
    """Waves on a slope that dries at one end, with noise, pinnacles and a hole in the data."""
    x, y = random.uniform(-size / 2, size / 2, (2, count))
    wave = np.sin(x / random.uniform(2, 9)) * np.cos(y / random.uniform(2, 9))
    depths = 3 + 8 * x / size + wave + random.normal(0, 0.08, count)
    depths[:12] -= random.uniform(0.5, 3, 12)
    return np.column_stack([x, y, LEVEL - depths])[np.hypot(x - 9, y) > 6]


def layers(survey, folder, *names, **choices):
    (path,) = export_survey(survey, [folder / "a.gpkg"], ExportSettings(**choices)).paths
    read = [read_contours(path, name) for name in names]
    return [(shapely.transform(shapes, lambda xy: xy - MIDDLE), fields) for shapes, fields in read]


@pytest.mark.parametrize("seed", range(6))
def test_nothing_on_the_chart_is_deeper_than_a_sounding(tmp_path, seed):
    random = np.random.default_rng(seed)
    points, cell_m = rough_bed(random), [0.2, 0.5, 1, 3][seed % 4]
    scale, unit = int(random.choice([150, 500, 2000])), [METRE, FOOT][seed // 3]
    survey = survey_of(points, cell_m, fill_m=["off", 2][seed % 2])
    (areas, between), (lines, levels), (places, chosen) = layers(
        survey,
        tmp_path,
        *("depth_areas", "safe_contours", "soundings"),
        scale=scale,
        units=unit.key,
        contour_interval=1 if unit.is_metric else 3,
    )
    depths = unit.length(LEVEL - points[:, 2])

    assert shapely.is_valid(areas).all()
    assert shapely.union_all(areas).area == pytest.approx(shapely.area(areas).sum())
    inside, area = shapely.STRtree(areas).query(shapely.points(points[:, :2]), "intersects")
    assert len(set(inside)) == len(points)
    assert (between["depth_min"][area] <= depths[inside]).all()
    for level in set(levels["depth"]):
        shoaler = shapely.union_all(areas[between["depth_max"] == level]).boundary
        vertices = shapely.points(shapely.get_coordinates(lines[levels["depth"] == level]))
        assert shapely.distance(shoaler, vertices[:: 1 + len(vertices) // 50]).max() < 1e-6

    xy, spacing_m = shapely.get_coordinates(places), 0.012 * scale
    away_m, own = KDTree(points[:, :2]).query(xy)
    assert away_m.max() < 1e-4
    assert own[0] == depths.argmin()
    assert chosen["elevation"] == pytest.approx(unit.length(points[own, 2]), abs=0.001)
    assert (depths[own] - chosen["depth"] >= -0.0006).all()
    assert (depths[own] - chosen["depth"] < 0.1).all()
    assert chosen["label"].astype(float) == pytest.approx(chosen["depth"])
    assert not KDTree(xy).query_pairs(spacing_m - 1e-3)
    reach_m = spacing_m + 2**0.5 * max(cell_m, spacing_m / 4)
    near = KDTree(xy).query_ball_point(points[:, :2], reach_m)
    assert (np.array([depths[own[each]].min() for each in near]) <= depths + 1e-4).all()


def test_the_least_depth_of_a_table_reaches_the_grid_and_the_soundings(tmp_path):
    """Two soundings share each cell. The shoalest of all is rejected by its time."""
    depths = 5 + np.arange(40) % 2 * 0.2
    depths[[10, 30]] = 4.1, 4.57
    rows = (
        f"2026-06-01T10:00:{n:02}Z,{MIDDLE[0] + n + 0.3},{MIDDLE[1] + 0.4},{depth}"
        for n, depth in enumerate(depths)
    )
    (table := tmp_path / "a.csv").write_text("time,x,y,depth (m)\n" + "\n".join(rows))
    grid = {"table_crs": "EPSG:32632", "crs": "EPSG:32632", "cell": 2, "spikes": "off"}
    rejected = "2026-06-01T10:00:09.5Z/10:00:10.5"
    result = rossurface.process(table, estimator="highest", reject_time=rejected, **grid)
    found = result.grid("depth").values
    expected = np.where(np.arange(40) == 10, np.inf, depths).reshape(-1, 2).min(axis=1)
    assert found[np.isfinite(found)] == pytest.approx(expected)
    (path,) = result.write(tmp_path / "b.xyz", export_points="selected", scale=1000)
    first = read_xyz(path)[1][0]
    assert (first["x"] - MIDDLE[0], first["z"], first["depth"]) == pytest.approx((30.3, -4.57, 4.5))


def test_safe_contours_are_smooth_and_stay_close(tmp_path):
    random = np.random.default_rng(0)
    x, y = np.mgrid[-150:150, -20:20].reshape(2, -1) + 0.5  # across two blocks
    depths = 5.5 + y / 20 + random.normal(0, 0.02, len(x))
    survey = survey_of(np.column_stack([x, y, LEVEL - depths]))
    (plain, _), (safe, _), (areas, between) = layers(
        survey, tmp_path, "contours", "safe_contours", "depth_areas", scale=2000, contour_interval=1
    )
    assert sorted(between["depth_min"]) == [4, 5, 6]
    assert shapely.area(areas).sum() == pytest.approx(300 * 40)
    assert shapely.length(safe) == pytest.approx([300, 300], rel=0.01)
    assert shapely.length(plain).sum() > 1.1 * 600
    moved_m = (shapely.get_coordinates(safe)[:, 1] + 10) % 20
    assert 0 < moved_m.min() < moved_m.max() < 2.5  # 1.25 mm on the paper


def test_a_round_depth_keeps_its_figure_and_lies_inside_its_contour(tmp_path):
    x, y = np.mgrid[:40, :10].reshape(2, -1) + 0.5
    depths = np.where(x < 20, 2.0, 3.3)
    survey = survey_of(np.column_stack([x, y, 1893.7 - depths]), level=1893.7)
    (_, chosen), (_, between) = layers(
        survey, tmp_path, "soundings", "depth_areas", scale=500, contour_interval=1
    )
    assert set(chosen["label"]) == {"2.0", "3.3"}
    assert between["depth_min"].min() == 1


def test_on_land_heights_are_rounded_up_and_contours_are_plain(tmp_path):
    survey = survey_of([(0.2, 0.3, 10.01), (1.5, 0.5, 9), (40.1, 0.9, 12.3)], level=None)
    ((_, chosen),) = layers(survey, tmp_path, "soundings", scale=500)
    assert list(chosen["label"]) == ["12.3", "10.1"]
    with pytest.raises(Exception, match="safe_contours"):
        read_contours(tmp_path / "a.gpkg", "safe_contours")


def test_a_dropped_shoal_is_printed_as_unconfirmed(tmp_path):
    x, y = np.mgrid[:20, :20].reshape(2, -1) + 0.5
    survey = survey_of(np.column_stack([x, y, np.where(x > 17, LEVEL - 1, LEVEL - 5)]))
    pile = ShoalCluster(MIDDLE[0] + 3, MIDDLE[1] + 3, LEVEL - 2.06, 2.94, 2, (), False, False)
    survey.surface.shoals = ShoalLog((pile, pile._replace(x=MIDDLE[0] + 16.8, y=MIDDLE[1] + 0.5)))
    ((places, chosen),) = layers(survey, tmp_path, "soundings", scale=400)
    assert list(chosen["label"][~chosen["confirmed"]]) == ["2.0?"]  # the other is beside a shoaler
    assert places[~chosen["confirmed"]][0].coords[0] == (3, 3)
    choices = ExportSettings(exported_points="selected", scale="1:400")
    _, rows = read_xyz(export_survey(survey, [tmp_path / "a.xyz"], choices).paths[0])
    assert list(rows["depth"]) == list(chosen["depth"])
    assert list(rows["confirmed"]) == list(chosen["confirmed"])


def test_too_many_soundings_are_refused(tmp_path):
    survey = survey_of([(0, 0, 1)])
    survey.surface._cells.measured = 10**7
    with pytest.raises(ExportError, match="--scale"):
        layers(survey, tmp_path, scale=100)


def test_scales_are_round():
    assert [round_scale(each, METRE) for each in (3, 500, 501, 1100, 7600)] == [
        *(50, 500, 600, 1250, 10_000)
    ]
    assert scale_text(round_scale(530, FOOT), FOOT) == "1:600 (1 in = 50 ft)"
    assert {ExportSettings(scale=each).scale for each in ("2500", "1:2,500", "1 : 2.500")} == {2500}
