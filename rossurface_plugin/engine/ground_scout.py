"""The first pass over a survey, which finds its ground before any return is gridded."""

from collections.abc import Iterable

from ..events import Event
from ..georeference import Soundings
from ..ground import GroundModel
from ..settings import Settings
from .engine import BATCH_POINTS, Engine
from .ground import is_sounded
from .tables import TableShoals


class _Scout(Engine):
    def restart(self, settings: Settings) -> None:
        super().restart(settings)
        self.model = GroundModel()

    def _process(self, soundings: Soundings, table_shoals: TableShoals | None = None) -> None:
        """A line that is off is left out. No other edit counts, as each must stay local."""
        soundings = self.height_correction.applied_to(soundings)
        self._rejections.flag(soundings, self.crs)
        if not is_sounded(soundings):
            is_off = self.edits.is_off(soundings.source, soundings.pings)
            self.model.add(soundings.xyz, soundings.statuses | is_off)
        if not self.has_surface:  # some transitions depend on whether there is one
            self._gridder.add(soundings)


def find_ground(events: Iterable[Event], settings: Settings) -> GroundModel:
    scout = _Scout(settings, BATCH_POINTS)
    for event in scout.looking_ahead(events):
        scout.feed(event)
    scout.finish()
    scout.model.update()
    return scout.model
