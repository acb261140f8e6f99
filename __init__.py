"""The entry point that QGIS looks for in a plugin's folder."""

import sys
from typing import Any

_FUNCTIONS = ("process", "volume", "capacity", "sections")

# On unloading a plugin, QGIS forgets only the modules that an `import` statement loaded. Any other
# would keep the old code in memory, and would make events that the new code does not know.
for _name in [each for each in sys.modules if each.startswith(f"{__name__}.rossurface_plugin")]:
    del sys.modules[_name]


def classFactory(iface: Any) -> Any:
    from .rossurface_plugin.gis.entry import open_plugin

    return open_plugin(iface)


def __getattr__(name: str) -> Any:
    """So that `import rossurface` gives QGIS's console what it gives any other script."""
    if name not in (*_FUNCTIONS, "Grid", "VolumeResult", "Result", "RosSurfaceError"):
        raise AttributeError(name)
    from .rossurface_plugin import api

    return getattr(api, name)
