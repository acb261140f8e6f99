"""The name that scripts import. In QGIS the plugin's folder has this name, and offers the same."""

from rossurface_plugin.api import Grid, Result, RosSurfaceError, __version__, process
from rossurface_plugin.dependencies.wheels import mend_proj_path

__all__ = ["Grid", "Result", "RosSurfaceError", "__version__", "process"]

mend_proj_path()
