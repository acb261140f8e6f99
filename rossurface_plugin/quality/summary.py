"""Findings as plain figures, for a script."""

import re
from typing import Any

from .compliance import ComplianceResult
from .findings import Findings
from .object_files import object_rows


def figures_of(findings: Findings) -> dict[str, Any]:
    inputs, found, verdict = (
        findings.inputs,
        findings.conformance,
        ComplianceResult.on(findings),
    )
    crossings, covered = inputs.crossings, findings.covered
    sets = (
        {"crossing": crossings.crossing, "overlapping": crossings.overlapping} if crossings else {}
    )
    coverage: Any = covered.figures if covered else {"areas": [], "gaps": None}
    for area in coverage["areas"]:
        del area["drawn"]  # no filled cell is judged
    return {
        "order": inputs.settings.order,
        "verdict": _word(verdict.result.value),
        "checks": {_word(check.name): _word(check.result.value) for check in verdict.checks},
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
    }


def _word(label: str) -> str:
    return re.sub(r"\W", "_", label.lower())
