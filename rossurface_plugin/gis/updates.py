"""What the engine's thread hands to the GUI's."""

import queue
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from ..engine import Engine, Status
from ..errors import SettingError
from ..events import Event
from ..settings import Settings
from ..surface import TileKey
from ..surface.cave import ChunkKey, Shell
from ..surface.tiles import Measured

_UPDATE_S = 0.25


@dataclass(frozen=True)
class Update:
    status: Status
    settings: Settings  # those in force
    crs_wkt: str  # empty until the first fix
    tiles: Mapping[TileKey, Measured]  # those that changed since the last update
    shells: Mapping[ChunkKey, Shell]  # likewise, of a volume
    surface_number: int  # one that was on its way when its surface was cleared is of no use
    refusal: str  # why the engine did not take some settings


class Exchange:
    """Updates go out and commands come in. A slow GUI gets fewer updates, never a backlog."""

    def __init__(self) -> None:
        self.surface_number = 0  # the engine's side of it
        self._updates: queue.SimpleQueue[Update] = queue.SimpleQueue()
        self._commands: queue.SimpleQueue[Callable[[Engine], None]] = queue.SimpleQueue()
        self._refusal = ""

    def drive(self, engine: Engine, events: Iterable[Event]) -> None:
        """On the engine's thread."""
        due_s = 0.0
        for event in events:
            engine.feed(event)
            self.run_commands(engine)
            if time.monotonic() >= due_s and self._updates.empty():
                self._updates.put(self.make_update(engine))
                due_s = time.monotonic() + _UPDATE_S
        engine.finish()

    def make_update(self, engine: Engine) -> Update:
        surface, crs_wkt = engine.surface, engine.crs.to_wkt() if engine.crs else ""
        tiles = {key: surface.measured(key) for key in surface.take_changes()}
        shells = engine.volume.take_changes() if engine.volume else {}
        refusal, self._refusal = self._refusal, ""
        return Update(
            engine.status(), engine.settings, crs_wkt, tiles, shells, self.surface_number, refusal
        )

    def take_update(self) -> Update | None:
        return None if self._updates.empty() else self._updates.get()

    def send(self, command: Callable[[Engine], None]) -> None:
        self._commands.put(command)

    def run_commands(self, engine: Engine) -> None:
        while not self._commands.empty():
            try:
                self._commands.get()(engine)
            except SettingError as error:
                self._refusal = str(error)
