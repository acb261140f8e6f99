"""What was measured of the water itself: its tide, its speed of sound, and the geoid."""

from ..settings import Settings
from .cast_files import casts_of
from .geoid import geoid_of
from .tide_files import tide_of

__all__ = ["casts_of", "check_files", "geoid_of", "tide_of"]


def check_files(settings: Settings) -> None:
    """Raises InputError if the tide, the cast or the geoid cannot be read."""
    for read in (tide_of, casts_of, geoid_of):
        read(settings)
