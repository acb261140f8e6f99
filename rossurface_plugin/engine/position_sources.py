"""Notes which datums a surface's positions came in, and how good they are."""

from ..events import FixType, SwathPings, TableRows
from ..navigation.datum_shift import DEGREES, PositionDatums
from ..settings import Settings
from ..settings.accuracies import FIX_SD_M
from ..surface.running_mean import HORIZONTAL_95
from .diagnostics.fix_quality import FixQuality


class PositionSources:
    def __init__(self) -> None:
        self._files: dict[str, str] = {}  # the first file's name, by its CRS
        self._may_be_precise = False  # a file holds more than a sounder's log with a plain GPS

    def observe(self, event: TableRows | SwathPings) -> None:
        rows = event if isinstance(event, TableRows) else None
        self._files.setdefault((rows and rows.crs) or DEGREES, event.source)
        is_log = rows and rows.are_depths and not rows.crs and rows.thu_m is None
        self._may_be_precise |= not is_log

    def datums(self, settings: Settings, fixes: FixQuality, has_pings: bool) -> PositionDatums:
        crss = self._files | ({DEGREES: "the GPS"} if has_pings else {})
        if settings.position_sd_m:
            return PositionDatums(crss, HORIZONTAL_95 * settings.position_sd_m[0])
        has_antenna = fixes.latest and fixes.latest.antenna  # a ROS fix names no type
        if self._may_be_precise or settings.pose or settings.vertical == "rtk" or has_antenna:
            return PositionDatums(crss)
        return PositionDatums(crss, HORIZONTAL_95 * FIX_SD_M[max(fixes.best, FixType.PLAIN)][0])
