"""The base of all tools, which reads the parameters, works on a new thread, and reports."""

import html
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Any

from qgis.core import QgsProcessingAlgorithm, QgsProcessingException

from ...batch.outcome import Outcome
from ...errors import CancelledError, RosSurfaceError
from ..translation import without_flags
from .parameters import overwrite
from .tables import OutputTable, check_sink, fill_sink
from .values import ParameterValues

_POLL_S = 0.1


class ProgressRelay:
    """Passes progress to QGIS's feedback, whose signals belong to another thread."""

    def __init__(self, cancelled: Callable[[], bool]) -> None:
        self.share, self.cancelled = 0.0, cancelled

    def progress(self, share: float) -> None:
        self.share = share
        if self.cancelled():
            raise CancelledError


@dataclass(frozen=True)
class ToolResult:
    outcome: Outcome
    results: dict[str, Any]  # by the names of the outputs
    tables: Sequence[OutputTable] = field(default_factory=tuple)


Work = Callable[[ProgressRelay], ToolResult]


class Tool(QgsProcessingAlgorithm):
    replaces_files = True

    def words(self) -> tuple[str, ...]:
        """Returns the title, a one-sentence summary, and the paragraphs of the help."""
        raise NotImplementedError

    def work(self, given: ParameterValues) -> Work:
        """Reads the parameters now, and returns work that does not use QGIS."""
        raise NotImplementedError

    def name(self) -> str:
        return type(self).__name__.removesuffix("Tool").lower()

    def displayName(self) -> str:
        return self.words()[0]

    def shortDescription(self) -> str:
        return self.words()[1]

    def shortHelpString(self) -> str:
        return "\n\n".join(html.escape(each, quote=False) for each in self.words()[1:])

    def tags(self) -> list[str]:
        return ["ros", "sonar", "lidar", "bathymetry", "survey", self.name()]

    def icon(self) -> Any:
        return self.provider().icon() if self.provider() else super().icon()

    def createInstance(self) -> "Tool":
        return type(self)()

    def add(self, *parameters: Any) -> None:
        """Call this once, with all parameters."""
        for parameter in parameters:
            self.addParameter(parameter)
        if self.replaces_files:
            self.addParameter(overwrite())

    def add_outputs(self, kind: Any, **labels: str) -> None:
        for name, label in labels.items():
            self.addOutput(kind(name, label))

    def prepareAlgorithm(self, parameters: dict[str, Any], context: Any, _: Any) -> bool:
        """QGIS calls this on the thread that owns the layers."""
        self._given = ParameterValues(self, parameters, context)
        try:
            self._work = self.work(self._given)
        except RosSurfaceError as error:
            raise QgsProcessingException(without_flags(str(error))) from None
        finally:
            self._given.release()
        return True

    def processAlgorithm(
        self, parameters: dict[str, Any], context: Any, feedback: Any
    ) -> dict[str, Any]:
        try:
            product = _on_a_fresh_thread(self._work, feedback)
            for table in product.tables:
                check_sink(table, self._given)
        except CancelledError:
            return {}
        except RosSurfaceError as error:
            raise QgsProcessingException(without_flags(str(error))) from None
        for warning in product.outcome.warnings:
            feedback.pushWarning(without_flags(warning))
        for line in product.outcome.lines:
            feedback.pushConsoleInfo(without_flags(line))
        sinks = {each.name: fill_sink(self, each, parameters, context) for each in product.tables}
        feedback.setProgress(100)
        return {name: value for name, value in (product.results | sinks).items() if value != ""}


def _on_a_fresh_thread(work: Work, feedback: Any) -> ToolResult:
    """pyproj crashes on a thread of Qt's pool that has run it before."""
    watch = ProgressRelay(feedback.isCanceled)
    watch.progress(0)
    with ThreadPoolExecutor(1, "rossurface-tool") as thread:
        product = thread.submit(work, watch)
        try:
            while wait([product], _POLL_S).not_done:
                feedback.setProgress(100 * watch.share)
        except BaseException:  # such as Ctrl+C in a script, which would wait for the whole work
            feedback.cancel()
            raise
    return product.result()
