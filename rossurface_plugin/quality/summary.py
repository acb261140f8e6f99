"""The findings as lines of text, and as figures for a script."""

import re
from typing import Any

from ..formatting import counted
from .asprs import vertical_accuracy_m
from .check_points.residuals import OPEN, VEGETATED
from .checks import CheckOutcome
from .compliance import CHECK_NAMES, ComplianceResult
from .findings import Findings
from .object_files import object_rows


def summary_lines(findings: Findings) -> list[str]:
    compliance, search = ComplianceResult.on(findings), findings.search
    objects = f"{counted(len(search.confirmed), 'object')} found"
    if search.unconfirmed:
        objects += f", and {len(search.unconfirmed):,} unconfirmed"
        if (level_m := findings.inputs.water_level_m) is not None:
            least = findings.inputs.unit.length_text(level_m - search.unconfirmed[0].top_m)
            objects += f" with a least depth of {least}"
    if strays := sum(each.stray_m is not None for each in search.objects):
        objects += f". Echoes above {strays} of the objects were left out. Inspect them"
    if search.objects and compliance.lines_disagree:
        objects += ". Some may be only steps between lines that disagree"
    checks = (f"  {check.line}" for check in compliance.checks)
    datum = f"Heights: {findings.restate(findings.inputs.vertical_reference)}"
    points = checked.lines(findings.inputs.unit) if (checked := findings.inputs.checked) else []
    of_cells = [findings.conformance.line] if findings.inputs.is_graded else []
    of_objects = [f"{objects}."] if findings.lists_objects else []
    return [compliance.headline, *checks, *points, *of_cells, *of_objects, datum]


def figures_of(findings: Findings) -> dict[str, Any]:
    inputs, found, compliance = findings.inputs, findings.conformance, ComplianceResult.on(findings)
    crossings, covered = inputs.crossings, findings.covered
    sets = (
        {"crossing": crossings.crossing, "overlapping": crossings.overlapping} if crossings else {}
    )
    coverage: Any = covered.figures if covered else {"areas": [], "gaps": None}
    for area in coverage["areas"]:
        del area["drawn"]  # filled cells do not count here
    results = dict.fromkeys(CHECK_NAMES, CheckOutcome.OPEN)
    results |= {check.name: check.result for check in compliance.checks}
    return {
        "order": inputs.settings.order if inputs.is_graded else None,
        "verdict": _json_key(compliance.result.value),
        "checks": {_json_key(name): _json_key(result.value) for name, result in results.items()},
        "cells": found.cells,
        "shares": {
            name: getattr(found, name) for name in ("vertical", "horizontal", "both", "dense")
        },
        **coverage,
        "differences": {
            name: {"count": len(each)}
            | {f"{figure}_m": value for figure, value in each.figures_m.items()}
            | {"within": each.share_within(found.order, inputs.water_level_m)}
            for name, each in sets.items()
            if len(each)
        },
        "objects": object_rows(findings),
        **({"check_points": inputs.checked.figures()} if inputs.checked else {}),
        **({} if inputs.is_graded else {"land": _land_figures(findings)}),
    }


def _land_figures(findings: Findings) -> dict[str, Any]:
    inputs = findings.inputs
    return {
        "accuracy_class_m": inputs.required.accuracy_class_m,
        "nva_m": vertical_accuracy_m(inputs, OPEN),
        "vva_m": vertical_accuracy_m(inputs, VEGETATED),
        "density": findings.density and vars(findings.density),
        "strip_mismatch": findings.mismatch and vars(findings.mismatch),
    }


def _json_key(label: str) -> str:
    return re.sub(r"\W", "_", label.lower())
