"""What a surface was made from, so that it can be made again."""

from .live import LiveSession
from .project import SurveyProject

__all__ = ["LiveSession", "SurveyProject"]
