"""Writing results to files. `rossurface --help` imports this, so it loads no heavy library."""

from .files import check_not_read, check_target, check_writable
from .formats import Exported, check_choices, check_format, export_survey, write_survey

__all__ = [
    "Exported",
    "check_choices",
    "check_format",
    "check_not_read",
    "check_target",
    "check_writable",
    "export_survey",
    "write_survey",
]
