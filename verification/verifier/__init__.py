"""Checks an answer against its sources, claim by claim. Needs the models, and no database."""

from verification.verifier.pipeline import MAX_ANSWER_LENGTH, MAX_SOURCES_LENGTH, TooLong, verify
from verification.verifier.pruning import supported_text
from verification.verifier.results import (
    Alignment,
    AlignmentSummary,
    CheckedClaim,
    Evidence,
    Judge,
    Verdict,
    Verification,
    factuality,
)

__all__ = [
    "MAX_ANSWER_LENGTH",
    "MAX_SOURCES_LENGTH",
    "Alignment",
    "AlignmentSummary",
    "CheckedClaim",
    "Evidence",
    "Judge",
    "TooLong",
    "Verdict",
    "Verification",
    "factuality",
    "supported_text",
    "verify",
]
