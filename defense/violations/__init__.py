"""Requests to break the law, and answers that expose a person's numbers."""

from defense.violations.detector import find_violations
from defense.violations.kinds import Regulation, Violation

__all__ = ["Regulation", "Violation", "find_violations"]
