"""Evidence of a survey's quality: the order that it meets, its objects, and the report."""

from .findings import Findings, assess
from .inputs import QualityInputs

__all__ = ["Findings", "QualityInputs", "assess"]
