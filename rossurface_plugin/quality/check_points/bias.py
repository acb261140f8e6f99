"""Turns the bias that check points show into a correction of the survey's heights."""

import math
from dataclasses import dataclass

from ...engine import Survey
from ...errors import InputError
from ...formatting import counted
from ...georeference.height_correction import HeightCorrection
from ...session.height_correction import height_basis
from ...settings import Settings
from .residuals import OPEN, CheckResult, ResidualStatistics, names_of

LEAST_POINTS = 3
_OTHER_DATUM_M = 1.0  # a surveyed height that is this far off counts from another zero
_LEAST_OFFERED_M, _STANDARD_ERRORS = 0.005, 2
_MOST_SCATTER_M = 1.0


@dataclass(frozen=True)
class Bias:
    """It is measured on open ground and without the outliers, which would spoil a mean."""

    result: CheckResult
    statistics: ResidualStatistics

    @classmethod
    def of(cls, result: CheckResult) -> "Bias":
        """Raises InputError if the points cannot show a bias."""
        points = [each for each in result.counted_points(OPEN) if not each.is_outlier]
        if len(points) < LEAST_POINTS:
            raise InputError(
                f"A bias needs {LEAST_POINTS} points on open ground that agree, and "
                f"{result.table} has {len(points)}. Survey more points."
            )
        found = ResidualStatistics.of(points)
        if found.deviation_m > _MOST_SCATTER_M:
            raise InputError(
                f"The residuals scatter by {found.deviation_m:.2f} m, so no single shift can "
                f"correct them. Check the unit and the CRS of {result.table}."
            )
        return cls(result, found)

    @property
    def is_significant(self) -> bool:
        found = self.statistics
        chance_m = _STANDARD_ERRORS * found.deviation_m / math.sqrt(found.count)
        return abs(found.bias_m) > max(chance_m, _LEAST_OFFERED_M)

    @property
    def line(self) -> str:
        found, points = self.statistics, self.result.counted_points(OPEN)
        side = "high" if found.bias_m > 0 else "low"
        text = f"The surface is {abs(found.bias_m):.3f} m too {side}"
        text += f" at {counted(found.count, 'point')}"
        outliers = [each for each in points if each.is_outlier]
        return text + (f", leaving out {names_of(outliers)}." if outliers else ".")

    def correction(self, survey: Survey, settings: Settings) -> HeightCorrection:
        """The result replaces the survey's own correction, and so includes it."""
        earlier, result = survey.height_correction, self.result
        shift_m = round(earlier.shift_m - self.statistics.bias_m, 4)
        is_untied = survey.datum_name is None or abs(shift_m) > _OTHER_DATUM_M
        sets_datum = earlier.sets_datum or (is_untied and not result.are_depths)
        if earlier.sets_datum and result.are_depths:
            raise InputError(
                "The survey's datum comes from other check points, and depths cannot correct it. "
                "Undo that correction first."
            )
        count, basis = self.statistics.count, height_basis(settings)
        return HeightCorrection(shift_m, count, result.table, sets_datum, basis)
