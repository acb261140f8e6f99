"""From a table to a surface."""

from pathlib import Path

import numpy as np
import pytest

from rossurface_plugin.engine import Engine
from rossurface_plugin.errors import InputError
from rossurface_plugin.export.formats import export_survey
from rossurface_plugin.recording.edits import Rejection
from rossurface_plugin.sensors import PointStatus
from rossurface_plugin.session import SurveyProject
from rossurface_plugin.settings import Settings
from rossurface_plugin.settings.export import ExportSettings
from rossurface_plugin.sources import FileSource
from support.files import write_tlog
from support.tables import NOON, ROWS, TO_UTM, plain, table
from support.voyage import Voyage, cells


def process(tmp_path, *texts, more=(), **values):
    paths = [tmp_path / f"{number}.csv" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    engine = Engine(Settings(**{"cell_m": 1} | values))
    engine.run(FileSource([*paths, *more], engine.settings))
    return engine


@pytest.mark.parametrize(
    ("titles", "values", "top_m", "level_m"),
    [
        ("depth,n", {}, 0, 0),
        ("depth,n", {"water_level_m": 65, "draft_m": 0.25}, 64.75, 65),
        ("depth,altitude", {"vertical": "vehicle"}, 12, None),
        ("depth,altitude", {}, 0, 0),
        ("depth,n", {"lever_frd": "0,0,0.75", "waterline_m": 0.5}, -0.25, 0),
    ],
)
def test_where_a_table_lands(tmp_path, titles, values, top_m, level_m):
    engine = process(tmp_path, table([f"lat,lon,{titles}"], lambda *r: plain(*r) + ",12"), **values)
    found = sorted(map(tuple, cells(engine.surface).T))
    assert found == [(*(np.floor(TO_UTM(a, o)) + 0.5), top_m - d) for a, o, d in ROWS]
    assert engine.survey().water_level_m == level_m


def test_a_cell_is_the_plain_mean_of_its_rows_however_many(tmp_path):
    depths = np.linspace(2, 3, 500)
    engine = process(tmp_path, "lat,lon,depth\n" + "".join(f"45.5,10.6,{d}\n" for d in depths))
    assert cells(engine.surface)[2] == pytest.approx([-2.5], abs=1e-4)


def test_a_grid_keeps_its_cells_and_its_peaks(tmp_path):
    rows = [
        (500_000 + x, 5_040_000 + y, 9 if x == y == 5 else 1) for y in range(9) for x in range(9)
    ]
    text = "x y z\n" + "".join("{} {} {}\n".format(*row) for row in rows)
    found = cells(process(tmp_path, text, crs="EPSG:32632").surface).T - (0.5, 0.5, 0)
    assert sorted(map(tuple, found)) == sorted(rows)


def test_our_own_xyz_comes_back_without_its_filled_cells(tmp_path):
    sample = Path(__file__).parents[1] / "data" / "ramp-format-1.xyz"
    rows = np.loadtxt(sample, skiprows=6)
    measured = rows[rows[:, 4] == 0, :3]
    found = cells(process(tmp_path, sample.read_text()).surface).T
    assert len(measured) < len(rows)
    assert np.array(sorted(found.tolist())) == pytest.approx(np.array(sorted(measured.tolist())))


def test_spikes_doubts_and_wild_fixes_are_dropped_and_counted(tmp_path):
    rows = [[45.5 + n / 1e5, 10.6, 3 + n / 50, 100] for n in range(60)]
    rows[0][0], rows[20][2], rows[40][3] = 5.5, 30, 10
    text = "lat,lon,depth,confidence\n" + "".join("{},{},{},{}\n".format(*row) for row in rows)
    points = process(tmp_path, text).status().points
    lost = {PointStatus.WILD: 1, PointStatus.SPIKE: 1, PointStatus.LOW_CONFIDENCE: 1}
    assert {why: n for why, n in points.items() if n} == {PointStatus.KEPT: 57} | lost
    lenient = process(tmp_path, text, spikes="off", min_confidence="off", range_m="0,20").status()
    assert (lenient.points_used, lenient.points[PointStatus.OUT_OF_RANGE]) == (58, 1)


def test_rows_are_rejected_by_their_own_times(tmp_path):
    rows = "".join(f"{NOON + n},45.5,{10.6 + n / 1e4},3\n" for n in range(9))
    (tmp_path / "a.csv").write_text("time,lat,lon,depth\n" + rows)
    engine = Engine(Settings())
    engine.reject([Rejection(NOON + 1.5, NOON + 4.5)])
    engine.run(FileSource([tmp_path / "a.csv"], engine.settings))
    assert (engine.status().points[PointStatus.REJECTED], engine.surface.measured_cells) == (3, 6)


def test_heights_from_different_zeros_never_share_a_surface(tmp_path):
    voyage = Voyage(latitude=-33.5, longitude=151.25)
    depths = table(["lat,lon,depth"], plain)
    with pytest.raises(InputError, match=r"water surface.*own datum.*--water-level"):
        process(tmp_path, depths, depths.replace("depth", "z"))
    with pytest.raises(InputError, match="autopilot's sea level"):
        log = write_tlog(tmp_path / "a.tlog", voyage.telemetry())
        process(tmp_path, depths, more=[log], vertical="vehicle")
    engine = process(tmp_path, depths, vertical="vehicle")
    with pytest.raises(InputError, match=r"were left out.*--water-level"):
        engine.run(sorted(voyage.telemetry() + voyage.pings(), key=lambda event: event.arrival_s))
    assert engine.status().points_used == len(ROWS)
    assert "another zero" in engine.status().advice


def test_drying_heights_reach_the_surface(tmp_path):
    rows = "".join(f"{45.5 + n / 5e4},10.6,{2 - n / 10:.1f}\n" for n in range(30))
    heights = cells(process(tmp_path, "lat,lon,depth\n" + rows).surface)[2]
    assert sorted(heights) == pytest.approx(np.arange(30) / 10 - 2, abs=1e-6)


@pytest.mark.parametrize("units", ["m", "us-ft"])
@pytest.mark.parametrize("level_m", [None, 412.5])
def test_our_own_xyz_keeps_its_datum_its_water_level_and_its_uncertainty(tmp_path, units, level_m):
    first = process(tmp_path, table(["lat,lon,depth"], plain), water_level_m=level_m, cell_m=2)
    export_survey(first.survey(), [path := tmp_path / "a.xyz"], ExportSettings(units=units))
    project = SurveyProject([path])
    project.play_into(second := Engine(project.settings(Settings())))
    assert second.survey().water_level_m == (level_m or 0)
    assert second.survey().vertical_reference == first.survey().vertical_reference
    for band in ("elevation", "uncertainty"):
        assert cells(second.surface, band) == pytest.approx(cells(first.surface, band), abs=1e-3)
