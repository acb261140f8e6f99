"""The grids of datum shifts: those that QGIS has installed, and those that we fetch."""

from collections.abc import Sequence
from pathlib import Path

from pyproj import datadir
from qgis.core import QgsApplication, QgsBlockingNetworkRequest
from qgis.PyQt.QtCore import QUrl
from qgis.PyQt.QtNetwork import QNetworkRequest

from ..errors import InputError
from ..export.files import as_export_error, replacing
from ..navigation.datum_shift import grid_folder, grid_folders
from ..survey.areas import transformer
from .tasks.job import Job
from .translation import tr

_TIFF_MARKS = b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"


def use_the_grids_of_qgis() -> None:
    """QGIS installs a grid in the user's profile, where pyproj does not look."""
    if (folder := Path(QgsApplication.qgisSettingsDirPath(), "proj")) not in grid_folders():
        datadir.append_data_dir(folder)


def download_grids(urls: Sequence[str], job: Job) -> bool:
    """Returns False if it was cancelled."""
    for url in urls:
        request = QgsBlockingNetworkRequest()
        request.get(QNetworkRequest(QUrl(url)))
        if job.isCanceled():
            return False
        grid = bytes(request.reply().content())
        if request.errorMessage() or not grid.startswith(_TIFF_MARKS):  # such as a login page
            problem = tr("Cannot download {url}. Save that file in the folder {folder}.")
            raise InputError(problem.format(url=url, folder=grid_folder()))
        with as_export_error(path := grid_folder() / QUrl(url).fileName()):
            path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_bytes(grid)
    transformer.cache_clear()
    return True
