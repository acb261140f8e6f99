"""Uploads and downloads missions, over the survey's link if it is open, or else a new one."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal

from ...errors import LinkError
from ...sources.links.mavlink import open_mission_client
from ...sources.links.mission_client import MissionClient, VehicleLocation
from ...survey.missions.download import Download
from ...survey.missions.transfer import TransferResult
from ...survey.missions.upload import Upload
from ..tasks.controller import Controller
from ..tasks.job import Job, JobSlot
from ..translation import tr


class Transfers(QObject):
    changed = pyqtSignal()
    ended = pyqtSignal(object, bool)  # a TransferResult, and whether it is an upload
    failed = pyqtSignal(str)  # before anything was sent

    def __init__(self, controller: Controller, parent: QObject) -> None:
        super().__init__(parent)
        self.doing, self.progress = "", 0.0
        self._controller = controller
        self._job = JobSlot()

    def find_vehicle(
        self, upload: Upload, use: Callable[[VehicleLocation], Any], then: Callable[[Any], None]
    ) -> None:
        """Checks that the vehicle is ready for this upload, and finds its position.

        `use` runs in the background. `then` gets its result on the GUI thread.
        """

        def work(client: MissionClient, job: Job) -> Any:
            position = client.check_ready(upload, job.isCanceled)
            result = use(VehicleLocation(position, client.location.home))
            return None if job.isCanceled() else result

        self._begin(tr("Finding the vehicle…"), work, then)

    def carry(self, transfer: Upload | Download) -> None:
        def work(client: MissionClient, job: Job) -> TransferResult:
            try:
                return client.run(transfer, job.isCanceled, self._note_progress)
            except LinkError as error:  # a cancelled upload must be reported too
                return TransferResult(str(error))

        is_upload = isinstance(transfer, Upload)
        doing = tr("Uploading…") if is_upload else tr("Downloading…")
        self._begin(doing, work, lambda outcome: self.ended.emit(outcome, is_upload))

    def cancel(self) -> None:
        self._job.cancel()

    def close(self) -> None:
        self._job.abandon()

    def _note_progress(self, share: float) -> None:
        self.progress = share

    def _begin(
        self, doing: str, work: Callable[[MissionClient, Job], Any], then: Callable[[Any], None]
    ) -> None:
        shared, settings = self._controller.missions, self._controller.settings

        def with_client(job: Job) -> Any:
            with nullcontext(shared) if shared else open_mission_client(settings) as client:
                return work(client, job)

        def done(result: Any, problem: str) -> None:
            self.doing = ""
            self.changed.emit()
            if problem:
                self.failed.emit(problem)
            elif result:  # a question must not hold up QGIS's task manager
                QTimer.singleShot(0, lambda: then(result))

        self.doing, self.progress = doing, 0.0
        self._job.start(doing, with_client, done)
        self.changed.emit()
