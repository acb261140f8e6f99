"""Fills the page's template with the findings."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from ... import __version__
from ...errors import CancelledError, ExportError
from ...export.files import replacing
from ...formatting import counted, share_text
from ...georeference.adjustment import PLACE_AS_A_WHOLE
from ...progress import Cancelled, never_cancelled
from ...settings import SPECS, Settings
from ...settings.kinds import Choice
from ...settings.spec import is_in_metres
from ..compliance import ComplianceResult, assumed_accuracies, not_checked
from ..findings import Findings
from ..inputs import QualityInputs
from ..object_files import object_rows
from . import figures
from .adjustment_plot import adjustment_plot
from .overview import Overview
from .positions import Positions
from .volumes import Chapter

FORMAT_VERSION = 1
_MOST_GAPS, _MOST_OBJECTS, _MOST_CLOSE_UPS = 10, 200, 12
# These settings are always listed. The others are listed only if they were changed.
_ALWAYS_STATED = (
    *("profile", "mount_deg", "lever_frd", "range_m", "spikes", "time", "lag_ms", "vertical"),
    *("water_level_m", "cell_m", "estimator"),
)


def check_report_format(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise ExportError(f"Cannot write {path}. The report's name must end in .html.")


def write_page(
    findings: Findings,
    path: Path,
    title: str = "",
    cancelled: Cancelled = never_cancelled,
    chapters: Sequence[Chapter] = (),
) -> None:
    check_report_format(path)
    templates = jinja2.Environment(
        autoescape=True,
        finalize=_unbroken,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    unit = findings.inputs.unit
    templates.filters.update(share=share_text, counted=counted, number=_number)
    templates.filters.update(
        size=unit.area_text, distance=unit.distance_text, restated=findings.restate
    )
    templates.filters["in_unit"] = lambda value_m, *how: _number(unit.length(value_m), *how)
    template = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
    page = templates.from_string(template).render(
        _contents(findings), title=title, unit=unit, chapters=chapters
    )
    if cancelled():
        raise CancelledError
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")


def _contents(findings: Findings) -> dict[str, Any]:
    inputs, overview = findings.inputs, Overview.of(findings)
    level_m, covered, objects = inputs.water_level_m, findings.covered, findings.search.confirmed
    rows, confirmed = object_rows(findings), len(findings.search.confirmed)
    heights_m, adjustment = overview.heights_m, inputs.adjustment
    authority = inputs.crs.to_authority()
    return {
        **vars(findings),
        "format": FORMAT_VERSION,
        "version": __version__,
        "written": _time(datetime.now(UTC).timestamp()),
        "compliance": ComplianceResult.on(findings),
        "overview": overview,
        "lists_objects": findings.lists_objects,
        "span_m": heights_m if level_m is None else [level_m - each for each in heights_m[::-1]],
        "crs": inputs.crs.name + (f" ({':'.join(authority)})" if authority else ""),
        "maps": _maps(findings, overview),
        "gaps": [(gap.area, gap.point_on_surface()) for gap in covered.gaps[:_MOST_GAPS]]
        if covered
        else [],
        "objects": rows[:confirmed][:_MOST_OBJECTS],
        "unconfirmed": rows[confirmed:],
        "close_ups": [figures.close_up(findings, each) for each in objects[:_MOST_CLOSE_UPS]],
        "set_up": _set_up(inputs),
        "positions": Positions(inputs),
        "assumed": assumed_accuracies(findings),
        "not_checked": not_checked(findings),
        **_line_contents(findings),
        "adjustment_plot": adjustment_plot(adjustment, inputs.unit)
        if adjustment and adjustment.parts
        else "",
        "place_as_a_whole": PLACE_AS_A_WHOLE,
    }


def _maps(findings: Findings, overview: Overview) -> dict[str, str]:
    maps, crossings = figures.Maps(findings, overview), findings.inputs.crossings
    urls = {"relief": maps.relief()}
    if findings.inputs.is_graded or findings.covered:
        urls["coverage"] = maps.coverage()
    if not findings.inputs.is_graded:
        urls["density"] = maps.density()
    if np.isfinite(overview.bands["uncertainty"]).any():
        label = f"Vertical uncertainty, 95 % ({findings.inputs.unit.symbol})"
        urls["uncertainty"] = maps.band("uncertainty", label, "magma_r", 0.08)
        if findings.inputs.is_graded:
            urls["grades"] = maps.grades()
    if np.isfinite(overview.bands["backscatter"]).any():
        urls["backscatter"] = maps.band("backscatter", "Backscatter (dB)", "gray", 4)
    if findings.inputs.checked:
        urls["check_points"] = maps.check_points()
    if crossings and len(crossings.lines.ends):
        urls["lines"] = maps.lines()
    return urls


def _line_contents(findings: Findings) -> dict[str, Any]:
    found, level_m = findings.inputs.crossings, findings.inputs.water_level_m
    if found is None or not len(found.lines.ends):
        return {"period": "", "track": None, "differences": [], "histogram": ""}
    lines, order = found.lines, findings.conformance.order
    sets = [("At cross-lines", found.crossing), ("Where lines overlap", found.overlapping)]
    sets = [(title, each) for title, each in sets if len(each)]
    first, last = _time(lines.ends[0, 0, 2]), _time(lines.ends[-1, 1, 2])
    return {
        "period": f"{first[:-4]} to {last[11:] if first[:10] == last[:10] else last}"
        if first and last
        else "",
        "track": {
            "length_m": lines.lengths_m.sum(),
            "cross_lines": len(lines.cross_lines),
            "cross_m": lines.lengths_m[lines.cross_lines].sum(),
            "crossings": len(lines.crossings),
        },
        "differences": [
            {"title": title, "count": len(each), "within": each.share_within(order, level_m)}
            | each.figures_m
            for title, each in sets
        ],
        "histogram": figures.histogram(sets, findings.inputs.unit) if sets else "",
    }


def _set_up(inputs: QualityInputs) -> list[tuple[str, str]]:
    settings, is_of_tables, unit = inputs.settings, inputs.is_of_tables, inputs.unit
    rows, usual = [], Settings().for_the_record()
    unused = [] if inputs.is_graded else ["water_level_m", "heave"]
    unused += ["spikes"] if inputs.is_bare_ground and settings.filters_ground else []
    for name, text in settings.for_the_record().items():
        if name in unused:
            continue
        spec = SPECS[name]
        is_accuracy = spec.group == "Uncertainty"
        is_stated = name in _ALWAYS_STATED and (spec.group == "Grid" or not is_of_tables)
        if is_stated or is_accuracy or text != usual.get(name):
            shown = spec.kind.labels[text] if isinstance(spec.kind, Choice) else text
            symbol = spec.unit
            if is_in_metres(spec):
                shown, symbol = unit.typed_lengths(shown), unit.symbol
            label = f"{spec.label} ({symbol})" if symbol else spec.label
            rows.append((label, shown or spec.unset))
    return rows


def _time(unix_s: float) -> str:
    """Returns an empty string for a clock that was never set."""
    if not 1e8 < unix_s < 1e10:
        return ""
    return datetime.fromtimestamp(unix_s, UTC).strftime("%Y-%m-%d %H:%M UTC")


def _unbroken(value: object) -> object:
    """Joins a number to its unit with a no-break space. A macro's markup is left alone."""
    return re.sub(r"(?<=\d) (?=%|m\b|m²|ft\b)", "\u00a0", value) if type(value) is str else value


def _number(value: float, digits: int = 2, sign: str = "") -> str:
    return f"{value:{sign}z.{digits}f}".replace("-", "−")
