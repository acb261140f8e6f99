"""Damaged input for every reader, under a cap on memory and time. It needs Linux."""

import sys
from pathlib import Path

TESTS = Path(__file__).parents[1]
sys.path.append(str(TESTS))  # `python -m tests.fuzz` needs `support` too
