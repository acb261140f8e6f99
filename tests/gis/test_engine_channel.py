"""What passes between the engine's thread and the dock. No QGIS is started."""

import pytest

from rossurface_plugin.gis.tasks.engine_channel import EngineChannel
from rossurface_plugin.gis.tasks.session import SurveySession
from rossurface_plugin.session import SurveyProject
from rossurface_plugin.settings import Settings
from rossurface_plugin.simulator import Scenario, record
from rossurface_plugin.sources import FileSource
from support.outings import assert_same


@pytest.fixture(scope="module")
def driven(tmp_path_factory):
    made = record(Scenario(clean=True), tmp_path_factory.mktemp("bay") / "survey", 8)
    settings = Settings.for_profile(**made.simulation.settings())
    events = list(FileSource([made.bag, made.tlog], settings))

    def drive(is_live, speed=0.0):
        session, channel, sizes = SurveySession(settings, SurveyProject()), EngineChannel(), []
        channel.playback.speed = speed
        session.engine.consumers.append(lambda soundings: sizes.append(len(soundings.messages)))
        channel.drive(session, events, is_live)
        return session.engine.surface, sizes

    return drive


def test_a_rebuild_grids_many_pings_at_a_time_and_gives_the_live_surface(driven):
    (live, live_sizes), (built, built_sizes) = driven(is_live=True), driven(is_live=False)
    assert max(live_sizes) == 1
    assert len(built_sizes) < len(live_sizes) / 10
    assert_same(live, built)


def test_a_replay_that_is_watched_shows_each_ping(driven):
    assert max(driven(is_live=False, speed=1)[1]) == 1
