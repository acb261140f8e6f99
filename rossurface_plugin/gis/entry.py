"""Loads the plugin, or the installer if its packages are missing."""

from __future__ import annotations

import sys
import traceback
from pathlib import Path
from typing import Any

from qgis.core import Qgis, QgsApplication, QgsMessageLog

from ..dependencies.folder import PackageFolder
from ..dependencies.requirements import OLDEST_PYTHON, unmet
from ..dependencies.wheels import mend_proj_path
from . import NAME
from .translation import load_translation


def open_plugin(iface: Any) -> Any:
    load_translation()
    packages = PackageFolder(Path(QgsApplication.qgisSettingsDirPath(), "rossurface", "packages"))
    packages.put_on_path()
    failure = ""
    if sys.version_info >= OLDEST_PYTHON and not unmet():
        try:
            mend_proj_path()
            from .datum_grids import use_the_grids_of_qgis
            from .plugin import Plugin

            use_the_grids_of_qgis()
            return Plugin(iface)
        except (ImportError, OSError, ValueError):  # such as a build for another numpy
            failure = traceback.format_exc()
            QgsMessageLog.logMessage(failure, NAME, Qgis.MessageLevel.Critical)
    from .installer.offer import InstallerPlugin

    return InstallerPlugin(iface, packages, failure)
