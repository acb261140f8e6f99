"""Settings that change, and a surface that is cleared, while a survey runs."""

import numpy as np
import pytest

from rossurface_plugin import events
from rossurface_plugin.engine import Engine, State
from rossurface_plugin.errors import SettingError
from support.voyage import Voyage

VOYAGE = Voyage()
LINK = events.LinkChange(VOYAGE.arrival(0), events.Link.ROSBRIDGE, True)
STREAM = sorted(
    [LINK, VOYAGE.home(), *VOYAGE.telemetry(), *VOYAGE.pings()], key=lambda event: event.arrival_s
)
HALF = len(STREAM) // 2


def halfway(**values):
    engine = Engine(VOYAGE.settings(**values))
    for event in STREAM[:HALF]:
        engine.feed(event)
    return engine


def test_a_corrected_mount_applies_to_the_next_message_and_the_mixture_is_told():
    engine = halfway(mount_deg=(0, -80, 0))
    cells = engine.surface.measured_cells
    engine.apply(VOYAGE.settings())
    engine.run(STREAM[HALF:])
    right = (np.abs(VOYAGE.errors(engine)) < 0.005).sum()
    assert engine.status().points_used == 3050
    assert right == pytest.approx(engine.surface.measured_cells - cells, rel=0.02)
    assert "Changed during this survey: Mount angles." in engine.status().active_warnings["changed"]


def test_the_cell_size_changes_only_with_a_new_surface_which_keeps_the_links_and_home():
    engine, coarser = halfway(vertical="water"), VOYAGE.settings(vertical="water", cell_m=0.04)
    with pytest.raises(SettingError, match="Cell size needs a new surface"):
        engine.apply(coarser)
    engine.clear(coarser)
    assert (engine.status().cells, engine.status().link[:9]) == (0, "connected")
    engine.run(STREAM[HALF:])
    assert (engine.status().state, engine.surface.cell_m) == (State.ACCUMULATING, 0.04)
    assert engine.status().points_used > 1400
    assert np.abs(VOYAGE.errors(engine)).max() < 0.01


def test_a_refused_change_leaves_the_survey_as_it_was():
    engine = halfway()
    with pytest.raises(SettingError, match="too far"):
        engine.apply(VOYAGE.settings(pose="-40,170,0"))
    engine.run(STREAM[HALF:])
    assert engine.status().points_used == 3050


def test_raising_max_tiles_lets_a_full_surface_grow_again(no_room_to_page):
    engine = halfway(max_tiles=1)
    assert engine.status().state is State.SURFACE_FULL
    engine.apply(VOYAGE.settings())
    engine.run(STREAM[HALF:])
    assert engine.status().state is State.ACCUMULATING
