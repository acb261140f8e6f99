"""Checks a survey against an IHO order, finds the objects on its bed, and writes the report."""

from .findings import Findings, assess
from .inputs import QualityInputs

__all__ = ["Findings", "QualityInputs", "assess"]
