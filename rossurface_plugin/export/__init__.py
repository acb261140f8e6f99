"""Surfaces as files."""

from .files import check_writable
from .formats import check_format, write_survey
from .geotiff import write_geotiff

__all__ = ["check_format", "check_writable", "write_geotiff", "write_survey"]
