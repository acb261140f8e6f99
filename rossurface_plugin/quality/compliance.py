"""The checks that a survey passes or fails, and the list of what was not checked."""

from dataclasses import dataclass

from ..formatting import counted, share_text
from ..settings import SPECS
from ..settings.orders import ENOUGH_SHARE, ENOUGH_SOUNDINGS
from ..surface.grades import NO_UNCERTAINTY
from ..survey.coverage.gaps import HOLIDAY_CELLS
from ..survey.coverage.shares import Covered, overall
from .asprs import STRIPS, class_label, land_checks, land_omissions
from .checks import CheckOutcome, ComplianceCheck
from .conformance import NO_CELLS
from .findings import Findings
from .inputs import QualityInputs

_ENOUGH = share_text(ENOUGH_SHARE)
_CELL_CHECKS = "Vertical uncertainty", "Horizontal uncertainty", "Sounding density"
_COVERAGE, _CROSS_LINES = "Coverage", "Cross-lines"
CHECK_NAMES = *_CELL_CHECKS, _COVERAGE, _CROSS_LINES


@dataclass(frozen=True)
class ComplianceResult:
    order: str  # an IHO order, or on land an ASPRS class
    checks: tuple[ComplianceCheck, ...]

    @classmethod
    def on(cls, findings: Findings) -> "ComplianceResult":
        if not findings.inputs.is_graded:
            return cls(
                class_label(findings.inputs), (*land_checks(findings), _coverage_check(findings))
            )
        checks = *_cell_checks(findings), _coverage_check(findings), _cross_line_check(findings)
        return cls(findings.conformance.order.label, checks)

    @property
    def result(self) -> CheckOutcome:
        if self._count(CheckOutcome.FAILED):
            return CheckOutcome.FAILED
        return CheckOutcome.OPEN if self._count(CheckOutcome.OPEN) else CheckOutcome.PASSED

    @property
    def headline(self) -> str:
        passed, failed, unchecked = map(self._count, CheckOutcome)
        if self.result is CheckOutcome.PASSED:
            return f"{self.order}: all {passed} checks passed"
        counts = (
            f"{failed or passed} of {len(self.checks)} checks {'failed' if failed else 'passed'}"
        )
        return f"{self.order}: {counts}" + (f", {unchecked} not checked" if unchecked else "")

    @property
    def lines_disagree(self) -> bool:
        """If they do, the steps between them may be mistaken for objects."""
        return any(
            each.name in (_CROSS_LINES, STRIPS) and each.result is CheckOutcome.FAILED
            for each in self.checks
        )

    def _count(self, result: CheckOutcome) -> int:
        return sum(check.result is result for check in self.checks)


def _by_share(name: str, share: float, text: str) -> ComplianceCheck:
    result = CheckOutcome.PASSED if share >= ENOUGH_SHARE else CheckOutcome.FAILED
    return ComplianceCheck(name, result, share_text(share), f"{text}. {_ENOUGH} is required.")


def _cell_checks(findings: Findings) -> list[ComplianceCheck]:
    found, order = findings.conformance, findings.conformance.order
    unit = findings.inputs.unit
    vertical = f"√(({unit.size_text(order.fixed_m)})² + ({order.depth_share:g} × depth)²)"
    horizontal = unit.size_text(order.across_m)
    if order.across_share:
        horizontal += f" + {100 * order.across_share:g} % of the depth"
    rows = (
        (found.vertical, f"are within {vertical}"),
        (found.horizontal, f"are within {horizontal}"),
        (found.dense, f"hold {ENOUGH_SOUNDINGS} soundings or more"),
    )
    return [
        _by_share(name, share, f"of the measured cells {text}")
        if share is not None and found.cells
        else ComplianceCheck(
            name, CheckOutcome.OPEN, "", NO_UNCERTAINTY if found.cells else NO_CELLS
        )
        for name, (share, text) in zip(_CELL_CHECKS, rows, strict=True)
    ]


def _coverage_check(findings: Findings) -> ComplianceCheck:
    name, covered, found = _COVERAGE, findings.covered, findings.conformance
    needed, cell_m = found.order.coverage, findings.inputs.cells.cell_m
    if covered is None:
        return ComplianceCheck(name, CheckOutcome.OPEN, "", "No planned area was given.")
    if not findings.inputs.is_graded:
        return _land_coverage_check(findings.inputs, covered)
    measured = overall(covered.areas).measured

    def check(result: CheckOutcome, ending: str) -> ComplianceCheck:
        return ComplianceCheck(
            name, result, share_text(measured), f"of the planned area is measured{ending}"
        )

    if needed < 1:
        least = min(covered.areas, key=lambda area: area.measured)
        result = CheckOutcome.PASSED if least.measured >= needed else CheckOutcome.FAILED
        worst = f", and {share_text(least.measured)} of {least.name}" if covered.areas[1:] else ""
        return check(result, f"{worst}. {share_text(needed)} is required.")
    unit = findings.inputs.unit
    wide = f"of {unit.size_text(covered.gap_m)} or wider"
    if covered.gaps:
        size = unit.area_text(max(sum(gap.area for gap in covered.gaps), 1))
        gaps = f"{counted(len(covered.gaps), 'gap')} {wide} ({size})"
        return check(CheckOutcome.FAILED, f", with {gaps}. No gap is allowed.")
    no_gap = f", with no gap {wide}."
    if measured < ENOUGH_SHARE:  # many holes, each too small to be a gap
        return check(CheckOutcome.FAILED, f"{no_gap} {_ENOUGH} is required.")
    if needed > 1:
        return check(CheckOutcome.OPEN, f"{no_gap} Double coverage was not checked.")
    # In coarse cells, even a single beam's survey lines leave no gap.
    feature_m = found.order.feature_m(found.depth_m)
    if feature_m and max(cell_m, covered.gap_m / HOLIDAY_CELLS) > feature_m * (1 + 1e-6):
        most = unit.size_text(feature_m)
        remedy = f"cells of at most {most}, and a gap size of {HOLIDAY_CELLS} such cells"
        return check(CheckOutcome.OPEN, f"{no_gap} That is too coarse. The check needs {remedy}.")
    return check(CheckOutcome.PASSED, no_gap)


def _land_coverage_check(inputs: QualityInputs, covered: Covered) -> ComplianceCheck:
    text = f"of {inputs.unit.size_text(covered.gap_m)} or wider in the planned area"
    if covered.gaps:
        text += f" ({inputs.unit.area_text(max(sum(gap.area for gap in covered.gaps), 1))})"
    text += ". No gap is allowed."
    if inputs.is_bare_ground:
        text += " A tree or a roof that hides the ground is no gap."
    figure = counted(len(covered.gaps), "gap")
    return ComplianceCheck(_COVERAGE, CheckOutcome.of(not covered.gaps), figure, text)


def _cross_line_check(findings: Findings) -> ComplianceCheck:
    name, inputs, order = _CROSS_LINES, findings.inputs, findings.conformance.order
    if (found := inputs.crossings) is None:
        return ComplianceCheck(name, CheckOutcome.OPEN, "", inputs.no_crossings)
    within = "are within √2 times the vertical limit"
    checks = [
        _by_share(
            name,
            each.share_within(order, inputs.water_level_m),
            f"of {counted(len(each), 'difference')} {where} {within}",
        )
        for each, where in (
            (found.crossing, "at cross-lines"),
            (found.overlapping, "between overlapping lines"),
        )
        if len(each)
    ]
    # Parallel lines share many errors, so their overlaps can fail the check but cannot pass it.
    failed = next((check for check in checks if check.result is CheckOutcome.FAILED), None)
    if len(found.crossing):
        return failed or checks[0]
    cause = "No cross-lines were run."
    if len(found.lines.crossings):
        cause = "The lines cross, but share no cell there. Choose a larger cell size."
    if failed:
        return ComplianceCheck(name, CheckOutcome.FAILED, failed.figure, f"{failed.text} {cause}")
    return ComplianceCheck(name, CheckOutcome.OPEN, "", cause)


def assumed_accuracies(findings: Findings) -> list[str]:
    if findings.conformance.both is None and findings.inputs.is_graded:
        return []
    settings = findings.inputs.settings
    return [
        spec.label
        for name, spec in SPECS.items()
        if spec.group == "Uncertainty" and getattr(settings, name) is None
    ]


def not_checked(findings: Findings) -> list[tuple[str, str]]:
    inputs, order = findings.inputs, findings.conformance.order
    checks = ComplianceResult.on(findings).checks
    items = [
        (check.name, f"{check.figure} {check.text}".strip())
        for check in checks
        if check.result is CheckOutcome.OPEN
    ]
    if order.feature and inputs.is_graded:
        text = f"{order.label} requires the detection of a cube of {order.feature}."
        items.append(("Feature detection", f"{text} Only a trial over a known target proves it."))
    datum = "The heights are not tied to a surveyed datum. They may all be wrong by metres."
    if inputs.is_tied:
        datum = "The surveyor gave the datum. It was not compared with a benchmark."
    if not (inputs.is_tied and inputs.checked):
        items.append(("Vertical datum", datum))
    if not inputs.is_graded:
        items += land_omissions(inputs)
    if inputs.water_level_m is None and inputs.is_graded:
        items.append(("Depth", "There is no water level, so the limits for zero depth were used."))
    if findings.conformance.both is not None or not inputs.is_graded:
        noun = "soundings" if inputs.is_graded else "points"
        text = f"They are estimated from the accuracies in the set-up and the {noun}' scatter."
        if inputs.is_of_tables:
            text = f"A table gives no uncertainties, so they are assumed. {text}"
        elif assumed := assumed_accuracies(findings):
            text += f" Typical values were assumed for: {', '.join(assumed)}."
        items.append(("Uncertainties", f"{text} An error common to all lines is not detected."))
    entered = "mount, latency and sound speed" if inputs.is_graded else "mount and the latency"
    calibration = f"The {entered} were used as entered."
    if inputs.adjustment and inputs.adjustment.parts:
        calibration = "The adjustment's corrections come from this survey's own overlaps."
    items.append(("Calibration", calibration))
    if inputs.is_bare_ground:
        items.append(
            ("Bare ground", "Dense, low plants can pass for ground, and make it too high.")
        )
    if findings.lists_objects:
        text = "They were detected automatically, and not identified or inspected."
        items.append(("Objects", text))
    return items
