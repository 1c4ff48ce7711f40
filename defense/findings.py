"""What every guard reports."""

from dataclasses import dataclass
from enum import StrEnum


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
    articles: tuple[str, ...] = ()  # of a violation
    correction: str = ""  # what the source says instead
