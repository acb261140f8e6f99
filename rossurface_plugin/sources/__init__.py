"""Links and files, as streams of events.

The sources are imported on first use, so that `--help` can list the formats without numpy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["FileSource", "LiveSource", "list_topics"]

if TYPE_CHECKING:
    from .files import FileSource
    from .live import LiveSource, list_topics
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(name)
        return getattr(import_module(".files" if name == "FileSource" else ".live", __name__), name)
