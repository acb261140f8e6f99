import numpy as np
import pytest
import rasterio
import shapely
from rasterio.transform import from_origin
from scipy import ndimage

from rossurface_plugin.errors import SettingError
from rossurface_plugin.survey.coverage.gaps import Gaps, whole_gaps
from rossurface_plugin.survey.coverage.shares import Coverage, overall
from rossurface_plugin.survey.coverage.surface_files import read_tally
from rossurface_plugin.survey.coverage.tally import Tally
from rossurface_plugin.survey.settings import CoverageSettings
from support.lakes import GARDA, random_lake

CELL_M, SIDE = 0.5, 640  # a grid from -160 to 160 m
NORTH, EAST = (np.mgrid[:SIDE, :SIDE] + 0.5) * CELL_M - 160
SQUARE = shapely.box(-100, -100, 100, 100)


def tiles_of(counts):
    return {
        (column - 10, row - 10): counts[32 * row : 32 * row + 32, 32 * column : 32 * column + 32]
        for row, column in np.ndindex(20, 20)
    }


def coverage_of(*shapes, fill_cells=0, **values):
    areas = [GARDA.area(shape) for shape in shapes]
    return Coverage(areas, Tally(GARDA.crs, CELL_M, fill_cells), CoverageSettings(**values))


def patchy(random):
    field = ndimage.gaussian_filter(random.normal(size=(SIDE, SIDE)), 5)
    counts = np.floor(4 * field / field.std() + 4)
    return np.where(counts < 0, np.nan, counts)


@pytest.mark.parametrize(("seed", "side"), [(0, 1), (1, 4), (2, 9)])
def test_updates_in_any_order_agree_with_counting_every_cell(seed, side):
    random = np.random.default_rng(seed)
    lake, counts = random_lake(random, 150), patchy(random)
    coverage = coverage_of(lake, gap_m=side * CELL_M)
    shown = coverage.gaps.take_changes()
    for grid in (patchy(random), counts):
        tiles = list(tiles_of(grid).items())
        for batch in np.array_split(random.permutation(len(tiles)), 3):
            coverage.update(dict(tiles[n] for n in batch))
            shown |= coverage.gaps.take_changes()
    inside = shapely.contains_xy(lake, EAST, NORTH)
    (report,) = coverage.report()
    truth = [np.mean(counts[inside] >= least) for least in (1, 0, 5)]
    assert [report.measured, report.drawn, report.dense] == pytest.approx(truth, abs=3e-4)
    assert report.area_m2 == pytest.approx(lake.area, rel=1e-6)

    holidays = ndimage.binary_opening(inside & ~(counts > 0), np.ones((side, side)))
    gaps = shapely.MultiPolygon(whole_gaps(shown.values()))
    assert np.array_equal(shapely.contains_xy(gaps, EAST, NORTH), holidays)
    assert coverage.gaps.area_m2 == pytest.approx(gaps.area, abs=0.1)
    afresh = Coverage([GARDA.area(lake)], coverage.tally, CoverageSettings(gap_m=side * CELL_M))
    assert afresh.report()[0].measured == pytest.approx(report.measured)
    assert afresh.gaps.area_m2 == pytest.approx(gaps.area, abs=0.1)


@pytest.mark.parametrize("seed", range(4))
def test_a_file_has_the_coverage_of_its_live_surface_wherever_its_corner_is(tmp_path, seed):
    random = np.random.default_rng(seed)
    areas, counts = [GARDA.area(random_lake(random, 150))], patchy(random)
    (west, south), (east, north) = random.integers(1, 200, 2), random.integers(440, SIDE, 2)
    kept = counts[south:north, west:east].copy()
    counts[:] = np.nan
    counts[south:north, west:east] = kept
    grid = from_origin(west * CELL_M - 160, north * CELL_M - 160, CELL_M, CELL_M)
    shape = {"height": north - south, "width": east - west, "count": 2, "dtype": "float32"}
    with rasterio.open(tmp_path / "a.tif", "w", crs=GARDA.crs, transform=grid, **shape) as raster:
        raster.write(np.stack([kept[::-1]] * 2))
        raster.descriptions = "elevation", "count"
    live = Coverage(areas, Tally(GARDA.crs, CELL_M), CoverageSettings())
    live.update(tiles_of(counts))
    filed = Coverage(areas, read_tally(tmp_path / "a.tif", areas), CoverageSettings())
    assert filed.report() == live.report()
    assert filed.gaps.area_m2 == pytest.approx(live.gaps.area_m2)


def test_filled_cells_are_drawn_but_never_measured():
    coverage = coverage_of(SQUARE, shapely.box(110, 0, 150, 100))
    coverage.update(tiles_of(np.select([EAST < -50, EAST < 0, EAST < 90], [9, 1, 0], np.nan)))
    first, second = reports = coverage.report()
    assert first.line == (
        "Lake: 4.00 ha · 50 % measured · 95 % drawn · 25 % with 5+ soundings · has a gap"
    )
    assert (first.is_good, second.is_good, second.drawn) == (False, False, 0)
    assert overall(reports).drawn == pytest.approx(0.95 * 40 / 44, abs=1e-4)


def test_an_area_is_not_good_while_it_has_a_gap_of_its_own():
    coverage = coverage_of(shapely.box(-100, -100, 0, 100), shapely.box(0, -100, 100, 100))
    hole = (EAST > 0) & (EAST < 6) & (np.abs(NORTH) < 3)  # it touches the western area
    coverage.update(tiles_of(np.where(hole, np.nan, 9)))
    west, east = reports = coverage.report()
    assert east.drawn > 0.99
    assert (west.is_good, east.is_good, overall(reports).is_good) == (True, False, False)
    assert (east.figures["has_gap"], east.figures["complete"]) == (True, False)
    coverage.update(tiles_of(np.full(EAST.shape, 9.0)))
    assert overall(coverage.report()).is_good


def test_a_covered_area_is_exactly_whole_and_an_untouched_one_is_one_gap():
    lake = random_lake(np.random.default_rng(5), 150)
    coverage = coverage_of(lake)
    (gap,) = whole_gaps(coverage.gaps.pieces.values())
    assert (gap ^ lake).area < 1
    coverage.update(tiles_of(np.ones((SIDE, SIDE))))
    assert (coverage.report()[0].measured, coverage.gaps_line) == (1, "No gaps of 1.5 m or wider")


def test_by_default_a_gap_is_a_hole_too_wide_to_fill():
    counts = np.ones((SIDE, SIDE))
    counts[100:400, 200:208] = counts[315:324, 315:324] = np.nan  # the last in four blocks
    coverage = coverage_of(SQUARE, fill_cells=8)
    coverage.update(tiles_of(counts))
    assert [gap.bounds for gap in whole_gaps(coverage.gaps.pieces.values())] == [(-2.5, -2.5, 2, 2)]
    with pytest.raises(SettingError, match="at most 128 cells, or 64 m"):
        coverage_of(SQUARE, gap_m=65)


def test_an_update_looks_only_at_what_changed_however_large_the_area(monkeypatch):
    coverage, looked_at = coverage_of(shapely.box(-4e4, -4e4, 4e4, 4e4)), []
    tiles = tiles_of(patchy(np.random.default_rng(0)))
    coverage.update(tiles)
    assert len(coverage.gaps.take_changes()) < 400  # of 1.6 million blocks
    find = Gaps._find
    monkeypatch.setattr(Gaps, "_find", lambda *args: looked_at.append(args[1]) or find(*args))
    coverage.update(tiles | {(1, 1): np.full((32, 32), np.nan)})
    assert looked_at == [(0, 0)]
    assert list(coverage.gaps.take_changes()) == [(0, 0, 0)]


def test_the_time_left_goes_by_the_pace_since_the_area_began_to_fill():
    coverage = coverage_of(SQUARE)
    for now_s in range(0, 300, 10):
        assert coverage.report(now_s)[0].time_left_s is None
    for step in range(1, 6):  # a twentieth in 10 s
        coverage.update(tiles_of(np.where(-100 + 10 * step > EAST, 1, np.nan)))
        (report,) = coverage.report(290 + 10 * step)
    assert report.time_left_s == pytest.approx(150, rel=1e-3)
    assert coverage.report(400)[0].time_left_s == pytest.approx(330, rel=1e-3)  # a turn
    for now_s in (470, 2000):  # the mission has ended
        assert coverage.report(now_s)[0].time_left_s is None
