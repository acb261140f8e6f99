"""The checks that findings pass or fail, and what they leave open."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING

from ..formatting import counted, share_text, size_text
from ..settings import SPECS
from ..settings.orders import ENOUGH_SHARE, ENOUGH_SOUNDINGS
from ..surface.grades import NO_UNCERTAINTY
from ..survey.coverage.gaps import HOLIDAY_CELLS
from ..survey.coverage.shares import overall

if TYPE_CHECKING:
    from .findings import Findings

_ENOUGH = share_text(ENOUGH_SHARE)
_CROSS_LINES = "Cross-lines"
_NO_CELLS = "No measured cell lies in the planned areas."


class CheckOutcome(Enum):
    PASSED = "Passed"
    FAILED = "Failed"
    OPEN = "Not checked"


@dataclass(frozen=True)
class ComplianceCheck:
    name: str
    result: CheckOutcome
    figure: str  # empty where there is none
    words: str

    @property
    def line(self) -> str:
        return f"{self.name}: {self.result.value.lower()}. {f'{self.figure} {self.words}'.strip()}"


@dataclass(frozen=True)
class ComplianceResult:
    order: str
    checks: tuple[ComplianceCheck, ...]

    @classmethod
    def on(cls, findings: Findings) -> ComplianceResult:
        checks = *_of_the_cells(findings), _coverage(findings), _agreement(findings)
        return cls(findings.conformance.order.label, checks)

    @property
    def result(self) -> CheckOutcome:
        return next(
            (r for r in (CheckOutcome.FAILED, CheckOutcome.OPEN) if self._count(r)),
            CheckOutcome.PASSED,
        )

    @property
    def headline(self) -> str:
        passed, failed, unmade = map(self._count, CheckOutcome)
        if self.result is CheckOutcome.PASSED:
            return f"{self.order}: all {passed} checks passed"
        parts = [
            f"{failed or passed} of {len(self.checks)} checks {'failed' if failed else 'passed'}"
        ]
        return f"{self.order}: {', '.join(parts + [f'{unmade} not made'] * bool(unmade))}"

    @property
    def lines_disagree(self) -> bool:
        """The steps between them may then pass for objects."""
        return any(
            each.name == _CROSS_LINES and each.result is CheckOutcome.FAILED for each in self.checks
        )

    def _count(self, result: CheckOutcome) -> int:
        return sum(check.result is result for check in self.checks)


def _by_share(name: str, share: float, words: str) -> ComplianceCheck:
    result = CheckOutcome.PASSED if share >= ENOUGH_SHARE else CheckOutcome.FAILED
    return ComplianceCheck(name, result, share_text(share), f"{words}; {_ENOUGH} must.")


def _of_the_cells(findings: Findings) -> list[ComplianceCheck]:
    found, order = findings.conformance, findings.conformance.order
    vertical = f"√({order.fixed_m:g}² + ({order.depth_share:g} × depth)²) m"
    horizontal = f"{order.across_m:g} m"
    horizontal += f" + {100 * order.across_share:g} % of the depth" * bool(order.across_share)
    rows = (
        ("Vertical uncertainty", found.vertical, f"are within {vertical}"),
        ("Horizontal uncertainty", found.horizontal, f"are within {horizontal}"),
        ("Sounding density", found.dense, f"hold {ENOUGH_SOUNDINGS} soundings or more"),
    )
    return [
        _by_share(name, share, f"of the measured cells {words}")
        if share is not None and found.cells
        else ComplianceCheck(
            name, CheckOutcome.OPEN, "", NO_UNCERTAINTY if found.cells else _NO_CELLS
        )
        for name, share, words in rows
    ]


def _coverage(findings: Findings) -> ComplianceCheck:
    name, covered, found = "Coverage", findings.covered, findings.conformance
    needed, cell_m = found.order.coverage, findings.inputs.cells.cell_m
    if covered is None:
        return ComplianceCheck(name, CheckOutcome.OPEN, "", "No planned area was given.")
    measured = overall(covered.areas).measured
    figure, words = share_text(measured), "of the planned area is measured"
    if needed < 1:
        least = min(covered.areas, key=lambda area: area.measured)
        result = CheckOutcome.PASSED if least.measured >= needed else CheckOutcome.FAILED
        if len(covered.areas) > 1:
            words += f", and {share_text(least.measured)} of {least.name}"
        return ComplianceCheck(name, result, figure, f"{words}; {share_text(needed)} must be.")
    wide = f"of {covered.gap_m:.3g} m or wider"
    if covered.gaps:
        size = size_text(max(sum(gap.area for gap in covered.gaps), 1))
        gaps = f"{counted(len(covered.gaps), 'gap')} {wide} ({size})"
        return ComplianceCheck(
            name, CheckOutcome.FAILED, figure, f"{words}, with {gaps}; there must be none."
        )
    words += f", with no gap {wide}"
    if measured < ENOUGH_SHARE:  # holes that are each too small to be a gap
        return ComplianceCheck(name, CheckOutcome.FAILED, figure, f"{words}; {_ENOUGH} must be.")
    if needed > 1:
        return ComplianceCheck(
            name, CheckOutcome.OPEN, figure, f"{words}. That it was sounded twice is not shown."
        )
    # In cells that are coarse enough, even a single beam's lanes leave no gap.
    feature_m = found.order.feature_m(found.depth_m)
    if feature_m and max(cell_m, covered.gap_m / HOLIDAY_CELLS) > feature_m * (1 + 1e-6):
        remedy = f"cells of at most {feature_m:.3g} m, and gaps of {HOLIDAY_CELLS} such cells"
        return ComplianceCheck(
            name, CheckOutcome.OPEN, figure, f"{words}. That is too coarse: it takes {remedy}."
        )
    return ComplianceCheck(name, CheckOutcome.PASSED, figure, f"{words}.")


def _agreement(findings: Findings) -> ComplianceCheck:
    name, inputs, order = _CROSS_LINES, findings.inputs, findings.conformance.order
    if (found := inputs.crossings) is None:
        return ComplianceCheck(name, CheckOutcome.OPEN, "", inputs.no_crossings)
    within = "are within √2 times the vertical limit"
    checks = [
        _by_share(name, share, f"of {counted(len(each), 'difference')} {where} {within}")
        for each, where in (
            (found.crossing, "at cross-lines"),
            (found.overlapping, "between overlapping lines"),
        )
        if len(each) and (share := each.share_within(order, inputs.water_level_m)) >= 0
    ]
    # Overlaps can show a fault, but lines that run side by side share too many errors to pass.
    failed = next((check for check in checks if check.result is CheckOutcome.FAILED), None)
    if len(found.crossing):
        return failed or checks[0]
    lack = "No cross-lines were run."
    if len(found.lines.crossings):
        lack = "Lines cross, but share no cell there: choose larger cells."
    if failed:
        return ComplianceCheck(name, CheckOutcome.FAILED, failed.figure, f"{failed.words} {lack}")
    return ComplianceCheck(name, CheckOutcome.OPEN, "", lack)


def assumed(findings: Findings) -> list[str]:
    """The accuracies behind the uncertainties that the surveyor did not state."""
    if findings.conformance.both is None:
        return []
    settings = findings.inputs.settings
    return [
        spec.label
        for name, spec in SPECS.items()
        if spec.group == "Uncertainty" and getattr(settings, name) is None
    ]


def left_open(findings: Findings) -> list[tuple[str, str]]:
    """Each subject that was not checked, and why."""
    inputs, order = findings.inputs, findings.conformance.order
    checks = ComplianceResult.on(findings).checks
    items = [
        (check.name, f"{check.figure} {check.words}".strip())
        for check in checks
        if check.result is CheckOutcome.OPEN
    ]
    if order.feature:
        size = f"{order.label} asks that a cube of {order.feature} be found."
        items.append(("Feature detection", f"{size} That takes a trial over a known target."))
    datum = "The heights are tied to no surveyed datum, and may all be off by metres."
    if inputs.settings.has_datum:
        datum = "It is as the surveyor gave it, and was compared with no benchmark."
    items.append(("Vertical datum", datum))
    if inputs.water_level_m is None:
        items.append(("Depth", "There is no water level, so each limit is that for no depth."))
    if findings.conformance.both is not None:
        words = "They rest on the accuracies in the set-up, and on the soundings' own scatter."
        if inputs.is_of_tables:
            words = f"A table states none, so they are assumed. {words}"
        elif unstated := assumed(findings):
            words += f" Typical values were assumed for: {', '.join(unstated)}."
        items.append(("The uncertainties", f"{words} An error that all lines share does not show."))
    items.append(("Calibration", "The mount, the lag and any sound speed are taken as set."))
    items.append(("The objects", "A program found them. None was identified or inspected."))
    return items
