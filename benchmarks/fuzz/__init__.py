"""Damaged input for every reader, under a cap on memory and time. It needs Linux."""

import sys
from pathlib import Path

TESTS = Path(__file__).parents[2] / "tests"
sys.path.append(str(TESTS))  # for the writers of bags and logs in its `support`
