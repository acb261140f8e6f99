"""Surfaces as files."""

from .files import check_not_read, check_target, check_writable
from .formats import Exported, check_choices, check_format, export_survey, write_survey
from .placed_points import check_points_format, writing_points

__all__ = [
    "Exported",
    "check_choices",
    "check_format",
    "check_not_read",
    "check_points_format",
    "check_target",
    "check_writable",
    "export_survey",
    "write_survey",
    "writing_points",
]
