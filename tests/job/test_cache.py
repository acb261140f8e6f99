"""An engine comes back from the cache whole, and only for the job that made it."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from rossurface_plugin.engine import Engine
from rossurface_plugin.job import SavedJob, read_job, write_job
from rossurface_plugin.job.cache import CachedSurface, SurfaceCache, key_of, stamps_of
from rossurface_plugin.session import SurveyProject
from rossurface_plugin.settings import Settings
from rossurface_plugin.simulator import Scenario, record
from rossurface_plugin.sources import FileSource
from support.jobs import SETTINGS, SIDE, TIDE_M, without_the_fish, write_site
from support.outings import assert_same, cells, played
from support.scene import write_raster

DATA = Path(__file__).parents[1] / "data"


def through_the_cache(engine, folder, work=None, other_work=None):
    cache = SurfaceCache(folder / "cache")
    cache.put("a", CachedSurface(engine, [], 0.0), work)
    return cache.get("a", other_work).engine


@pytest.mark.parametrize(
    ("scenario", "values"),
    [
        ({"sensor": "detections"}, {"estimator": "cube", "max_tiles": 2, "cell_m": 0.2}),
        ({"sensor": "echo-sounder"}, {"estimator": "median"}),
        ({"scene": "cave"}, {}),
    ],
    ids=["paged multibeam", "single beam", "cave"],
)
def test_a_restored_engine_goes_on_exactly_as_the_first_would(tmp_path, scenario, values):
    made = record(Scenario(**scenario), tmp_path / "survey", 4)
    settings = Settings.for_profile(**made.simulation.settings() | values)
    events = list(FileSource([each for each in (made.bag, made.tlog) if each], settings))
    first, middle = Engine(settings), 2 * len(events) // 3
    for event in events[:middle]:
        first.feed(event)
    assert first.has_surface
    second = through_the_cache(first, tmp_path)
    for engine in (first, second):
        engine.run(events[middle:])
    assert_same(first.surface, second.surface)
    assert first.status().totals() == second.status().totals()
    assert first.status().headline == second.status().headline


def test_an_engine_with_a_tide_a_cast_or_a_geoid_comes_back(tmp_path):
    engine = played(DATA / "recording-format-1-files")
    again = through_the_cache(engine, tmp_path / "a").survey()
    assert_same(again.surface, engine.surface)
    assert again.settings == engine.survey().settings
    write_raster(tmp_path / "geoid.tif", np.full((4, 4), 47.0))
    rtk = Engine(Settings(vertical="rtk", geoid=tmp_path / "geoid.tif"))
    assert through_the_cache(rtk, tmp_path / "b").settings == rtk.settings


def test_the_soundings_come_back_in_another_folder_and_can_be_edited(tmp_path):
    table, tide = write_site(tmp_path)
    (work := tmp_path / "monday").mkdir()
    (other := tmp_path / "tuesday").mkdir()
    engine = Engine(Settings(**SETTINGS, tide=tide))
    engine.keep_soundings(work)
    SurveyProject([table]).play_into(engine)
    (cache := SurfaceCache(tmp_path / "cache")).put("a", CachedSurface(engine, [], 0.0), work)
    shutil.rmtree(work)
    again = cache.get("a", other).engine
    again.edit(without_the_fish())
    assert cells(again) == pytest.approx([TIDE_M - 5] * (SIDE**2 - 1))


def test_the_key_outlasts_saving_and_follows_all_that_shapes_the_surface(tmp_path, monkeypatch):
    table, tide = write_site(tmp_path)
    project, settings = SurveyProject([table]), Settings(**SETTINGS, tide=tide)
    project.set_section("edits", without_the_fish().as_section())

    def key(project=project, settings=settings):
        return key_of(SavedJob.of(project, settings), stamps_of(project.paths))

    keys = [key()]
    project.set_section("sheet", {"paper": "A3"})
    write_job(SavedJob.of(project, settings), tmp_path / "a.rsjob")
    assert key(*read_job(tmp_path / "a.rsjob").open(Settings(record=False))) == keys[0]
    keys.append(key(settings=replace(settings, draft_m=0.1)))
    tide.write_text(tide.read_text().replace("1.25", "1.26"))
    keys.append(key(settings=replace(settings, tide=str(tide))))
    project.set_section("edits", {})
    keys.append(key())
    os.utime(table, (1, 1))
    keys.append(key())
    monkeypatch.setattr("rossurface_plugin.job.cache._CODE", "a later release")
    assert len({*keys, key()}) == 6


def test_a_damaged_entry_is_dropped_and_the_least_used_one_makes_room(tmp_path):
    surface, folder = CachedSurface(played(write_site(tmp_path)[0]), [], 0.0), tmp_path / "cache"
    SurfaceCache(folder).put("a", surface)
    data = bytearray((path := folder / "a" / "engine.zst").read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
    assert SurfaceCache(folder).get("a") is None
    assert not list(folder.iterdir())

    cache = SurfaceCache(folder, most_bytes=10**7)
    for used_s, key in enumerate("ab"):
        cache.put(key, surface)
        (folder / key / "padding").write_bytes(bytes(5 * 10**6))
        os.utime(folder / key, (used_s, used_s))
    assert cache.get("a")
    cache.put("c", surface)
    assert sorted(each.name for each in folder.iterdir()) == ["a", "c"]
    SurfaceCache(folder, most_bytes=100).put("d", surface)
    assert cache.get("d") is None


def test_the_key_outlasts_saving_when_an_input_is_in_a_linked_folder(tmp_path):
    table, tide = write_site(tmp_path / "site")
    (link := tmp_path / "link").symlink_to(table.parent)
    project = SurveyProject([link / table.name])
    project.set_section("edits", without_the_fish().as_section())
    job = SavedJob.of(project, Settings(**SETTINGS, tide=link / tide.name))
    write_job(job, tmp_path / "a.rsjob")
    again, settings = read_job(tmp_path / "a.rsjob").open(Settings())
    reopened = key_of(SavedJob.of(again, settings), stamps_of(again.paths))
    assert reopened == key_of(job, stamps_of(project.paths))
