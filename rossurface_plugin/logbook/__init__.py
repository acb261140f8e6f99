"""What a surface was made from, so that it can be made again."""

from .live_run import LiveRun
from .logbook import Logbook

__all__ = ["LiveRun", "Logbook"]
