"""Compares the GPS fix with the best that this survey has had."""

from ...events import FixType, GpsStatus

_FEW_SATELLITES, _POOR_HDOP = 6, 2.5
_LONGEST_REPORT_S = 5.0


class FixQuality:
    def __init__(self) -> None:
        self.latest: GpsStatus | None = None
        self.best = FixType.NONE
        self.degraded_s = 0.0  # the total time with a problem

    def add(self, report: GpsStatus) -> None:
        if self.latest and self.problem:
            elapsed_s = report.arrival_s - self.latest.arrival_s
            self.degraded_s += min(max(elapsed_s, 0), _LONGEST_REPORT_S)
        self.latest, self.best = report, max(self.best, report.fix)

    @property
    def problem(self) -> str:
        """Completes the sentence "The fix ...". Empty if all is well or there never was a fix."""
        report = self.latest
        if report is None or self.best < FixType.PLAIN:
            return ""
        # A receiver drifts in and out of SBAS all day, which changes little.
        if report.fix < self.best and not FixType.PLAIN <= report.fix < self.best <= FixType.DGPS:
            return f"has fallen from {self.best.label} to {report.fix.label}"
        if report.satellites and report.satellites < _FEW_SATELLITES:
            return f"uses only {report.satellites} satellites"
        if report.hdop and report.hdop > _POOR_HDOP:
            return f"is weak, with an HDOP of {report.hdop:.1f}"
        return ""
