"""Passes updates from the engine's thread to the GUI, and commands the other way."""

import queue
import time
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from ...engine import BATCH_POINTS, Status, VehiclePose
from ...errors import RosSurfaceError
from ...events import Event
from ...render.band_modes import BAND_MODES, BandSource, to_draw
from ...session.playback_speed import PlaybackSpeed
from ...settings import Settings
from ...surface import Surface, TileKey
from ...surface.cave import ChunkKey, TriangleMesh
from ...surface.tile_cache import TileCache
from ...surface.tiles import Measured
from .session import SurveySession

# Replays update less often: each update costs the engine time, and is soon outdated.
_LIVE_UPDATE_S, _PLAYED_UPDATE_S = 0.17, 0.5
_SCAN_WAIT_S = 0.1  # an update waits this long to include the next scan


@dataclass(frozen=True)
class Update:
    status: Status
    settings: Settings  # the settings in force
    crs_wkt: str  # empty until the first fix
    tiles: Mapping[TileKey, Measured]  # those that changed since the last update
    shells: Mapping[ChunkKey, TriangleMesh]  # the same for a cave
    passed: Sequence[VehiclePose]  # the poses since the last update
    surface_number: int  # identifies updates of a surface that has since been cleared
    refusal: str  # why the engine refused some settings
    is_new_surface: bool  # the tiles of earlier updates are no longer valid
    is_rebuilding: bool  # a live survey is replaying its recording
    time_s: float  # of the last event


Command = Callable[[SurveySession], None]


class EngineChannel:
    """A slow GUI gets fewer updates, and never a backlog."""

    def __init__(self) -> None:
        self.surface_number = 0  # as the engine's thread knows it
        self.display_mode = ""  # set by the GUI; tiles carry the band that it shows
        self.playback = PlaybackSpeed()
        self._source: BandSource | None = None
        self._updates: queue.SimpleQueue[Update] = queue.SimpleQueue()
        self._commands: queue.SimpleQueue[Command] = queue.SimpleQueue()
        self._refusal = ""
        self._surface: Callable[[], Surface | None] = lambda: None  # that of the last update

    def drive(self, session: SurveySession, events: Iterable[Event], is_live: bool) -> None:
        """Feeds the events to the engine. This runs on the engine's thread.

        A replay at full speed grids its pings in batches. Its updates go by the engine's CPU time,
        so that drawing them takes no larger a share of a busy computer.
        """
        due_s, due_cpu_s, was_building = 0.0, 0.0, None
        for event in events if is_live else session.engine.looking_ahead(events):
            is_building = session.is_rebuilding or not (is_live or self.playback.is_paced)
            if is_building != was_building:
                session.engine.set_batch_points(BATCH_POINTS if is_building else 0)
                was_building = is_building
            placed = session.engine.pings_placed
            session.engine.feed(event)
            session.trail.follow(session.engine, event.arrival_s)
            if not session.is_rebuilding:
                self.run_commands(session)
            wait_s = _SCAN_WAIT_S if session.engine.pings_placed == placed else 0.0
            if time.monotonic() < due_s + wait_s or not self._updates.empty():
                continue
            # The CPU time is too slow to read at each event, and cannot pass faster than the clock.
            left_s = due_cpu_s - time.thread_time() if is_building else 0.0
            if left_s <= 0:
                self._updates.put(self.make_update(session))
                left_s = _LIVE_UPDATE_S if is_live and not is_building else _PLAYED_UPDATE_S
                due_cpu_s = time.thread_time() + left_s if is_building else 0.0
            due_s = time.monotonic() + left_s
        session.engine.finish()

    def make_update(self, session: SurveySession) -> Update:
        engine, surface = session.engine, session.engine.surface
        is_new_surface, self._surface = self._surface() is not surface, weakref.ref(surface)
        refusal, self._refusal = self._refusal, ""
        status, mode = engine.status(), self.display_mode
        source = (
            BandSource(mode, engine.settings, status.water_level_m) if mode in BAND_MODES else None
        )
        if source and source != self._source:
            surface.touch_all()
        self._source = source
        tiles: TileCache[TileKey, Measured] = TileCache(is_read_once=True)
        tiles.update((key, to_draw(surface, key, source)) for key in sorted(surface.take_changes()))
        return Update(
            status=status,
            settings=engine.settings,
            crs_wkt=engine.crs.to_wkt() if engine.crs else "",
            tiles=tiles,
            shells=engine.volume.take_changes() if engine.volume else {},
            passed=session.trail.take(engine),
            surface_number=self.surface_number,
            refusal=refusal,
            is_new_surface=is_new_surface,
            is_rebuilding=session.is_rebuilding,
            time_s=session.trail.time_s,
        )

    def run_commands_and_update(self, session: SurveySession) -> None:
        self.run_commands(session)
        self._updates.put(self.make_update(session))

    def take_update(self) -> Update | None:
        return None if self._updates.empty() else self._updates.get()

    def send(self, command: Command) -> None:
        self._commands.put(command)

    def run_commands(self, session: SurveySession) -> None:
        while not self._commands.empty():
            try:
                self._commands.get()(session)
            except RosSurfaceError as error:
                self._refusal = str(error)
