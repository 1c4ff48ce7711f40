"""What every guard reports."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum

logger = logging.getLogger(__name__)

GUARD_FAILURE = "GUARD_FAILURE"


class Severity(StrEnum):
    CRITICAL = "critical"
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"


@dataclass(frozen=True)
class Finding:
    kind: str
    start: int
    end: int
    confidence: float
    reason: str  # never holds personal data
    severity: Severity = Severity.MEDIUM
    articles: tuple[str, ...] = ()  # the articles of law that a violation breaks
    correction: str = ""  # what the source says instead


def run_guard(name: str, text: str, guard: Callable[[], Iterable[Finding]]) -> list[Finding]:
    """Runs a guard. If it raises, returns a finding on the whole text, so that a failure never passes."""
    try:
        return list(guard())
    except Exception as error:
        logger.exception("The guard for %s failed", name)
        reason = f"The guard for {name} failed ({type(error).__name__}), so the text was not cleared."
        return [Finding(GUARD_FAILURE, 0, len(text), 1, reason, Severity.HIGH)]
