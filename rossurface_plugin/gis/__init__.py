"""The QGIS plugin. Nothing outside this folder imports QGIS or Qt."""

from pathlib import Path

from qgis.core import QgsApplication

NAME = "ROS Surface"
UI_FOLDER = Path(__file__).resolve().parents[2] / "ui"


def own_folder() -> Path:
    folder = Path(QgsApplication.qgisSettingsDirPath()) / "rossurface"
    folder.mkdir(exist_ok=True)
    return folder
