"""Runs a session's engine in a task, and carries commands to it and updates from it."""

import threading
from collections.abc import Callable, Iterable
from functools import partial

from qgis.PyQt.QtCore import QObject, QTimer

from ...events import Event
from ..translation import tr
from .engine_channel import Command, EngineChannel, Update
from .job import Job, JobSlot, attempt
from .session import SurveySession

_POLL_MS = 20

Events = Callable[[Job], Iterable[Event]]


class EngineRunner:
    """While a run or an edit lasts, only its thread changes the session. Otherwise the GUI may."""

    def __init__(self, parent: QObject, show: Callable[[Update], None]) -> None:
        self.channel, self._show = EngineChannel(), show
        self._held: list[Command] = []  # commands that wait for a replay to stop
        self._job = JobSlot()
        self._editor: threading.Thread | None = None
        self._edited: Callable[[str], None] | None = None
        self._edit_problem = ""
        self._timer = QTimer(parent)
        self._timer.timeout.connect(self._poll)

    @property
    def is_running(self) -> bool:
        return self._job.is_busy

    @property
    def is_editing(self) -> bool:
        return self._edited is not None

    def run(
        self, session: SurveySession, events: Events, is_live: bool, ended: Callable[[str], None]
    ) -> None:
        """`ended` gets the error message or "". It must call `catch_up`."""

        def work(job: Job) -> None:
            self.channel.drive(session, events(job), is_live)
            if not (is_live or job.isCanceled()):
                session.engine.check_surface()

        def done(_: object, problem: str) -> None:
            self._timer.stop()
            self._poll()
            session.run = None
            while self._held:
                self.channel.send(self._held.pop(0))
            ended(problem)

        session.wants_to_play, self._edited = False, None
        self._timer.start(_POLL_MS)
        self._job.start(tr("Surveying"), work, done)

    def edit(self, session: SurveySession, edited: Callable[[str], None]) -> None:
        """Runs the commands that were sent, off the GUI thread. `edited` gets any error."""

        def work() -> None:
            _, self._edit_problem = attempt(partial(self.channel.run_commands_and_update, session))

        self._editor, self._edited = threading.Thread(target=work, name="rossurface-edit"), edited
        self._editor.start()
        self._timer.start(_POLL_MS)

    def wait_for_edit(self) -> None:
        if self._editor:
            self._editor.join()

    def stop(self, then: Command | None = None) -> None:
        self._held += [then] if then else []
        self._job.cancel()

    def discard(self) -> None:
        """Stops the run, and drops the commands that waited for that."""
        self.wait_for_edit()
        self._job.cancel()
        self._held = []

    def catch_up(self, session: SurveySession) -> None:
        """Runs the commands that were sent. Call it only while there is no run."""
        self.channel.run_commands(session)
        self._show(self.channel.make_update(session))

    def shut_down(self, session: SurveySession | None) -> None:
        self._timer.stop()
        self.wait_for_edit()
        self._job.abandon()
        if session:
            session.run = None
            self.channel.run_commands(session)  # an export may be waiting for its snapshot

    def _poll(self) -> None:
        has_edited = not (self._editor and self._editor.is_alive())
        if update := self.channel.take_update():
            self._show(update)
        if has_edited and (edited := self._edited):
            self._timer.stop()
            self._edited = None
            edited(self._edit_problem)
