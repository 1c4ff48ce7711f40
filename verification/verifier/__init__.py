"""Checks an answer against its sources, claim by claim. Needs the models, and no database."""

from verification.verifier.pipeline import TooLong, check_size, statements_in, verify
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
    "Alignment",
    "AlignmentSummary",
    "CheckedClaim",
    "Evidence",
    "Judge",
    "TooLong",
    "Verdict",
    "Verification",
    "check_size",
    "factuality",
    "statements_in",
    "verify",
]
