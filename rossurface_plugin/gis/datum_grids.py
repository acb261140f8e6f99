"""The grids of datum shifts: those that QGIS has installed, and those that we fetch."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pyproj import datadir
from qgis.core import QgsApplication, QgsNetworkContentFetcher
from qgis.PyQt.QtCore import QObject, QUrl, pyqtSignal

from ..errors import ExportError
from ..export.files import as_export_error, replacing
from ..navigation.datum_shift import grid_folder, grid_folders
from ..survey.areas import transformer
from .translation import tr

_TIFF_MARKS = b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"


def use_the_grids_of_qgis() -> None:
    """QGIS installs a grid in the user's profile, where pyproj does not look."""
    if (folder := Path(QgsApplication.qgisSettingsDirPath(), "proj")) not in grid_folders():
        datadir.append_data_dir(folder)


class GridDownload(QObject):
    """Fetches grids one after another, with QGIS's own network settings."""

    finished = pyqtSignal(str)  # what went wrong, or ""

    def __init__(self, parent: Any) -> None:
        super().__init__(parent)
        self._urls: list[str] = []
        self._fetcher = QgsNetworkContentFetcher()
        self._fetcher.setParent(self)
        self._fetcher.finished.connect(self._save)

    def start(self, urls: Sequence[str]) -> None:
        if not self._urls:
            self._urls = list(urls)
            self._fetcher.fetchContent(QUrl(urls[0]))

    def _save(self) -> None:
        url, reply = self._urls.pop(0), self._fetcher.reply()
        try:
            _install(url, bytes(reply.readAll()) if reply else b"")
        except ExportError as error:
            self._urls = []
            self.finished.emit(str(error))
            return
        if self._urls:
            self._fetcher.fetchContent(QUrl(self._urls[0]))
        else:
            transformer.cache_clear()
            self.finished.emit("")


def _install(url: str, grid: bytes) -> None:
    if not grid.startswith(_TIFF_MARKS):  # a harbour's Wi-Fi may answer with its login page
        problem = tr("Cannot download {url}. Save that file in the folder {folder}.")
        raise ExportError(problem.format(url=url, folder=grid_folder()))
    with as_export_error(path := grid_folder() / QUrl(url).fileName()):
        path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write_bytes(grid)
