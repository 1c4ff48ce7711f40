"""Checks an answer against its sources, claim by claim. Needs the models, and no database."""

from verification.verifier.claims import Claim
from verification.verifier.pipeline import TooLong, check_size, claims_in, verify
from verification.verifier.premises import Frame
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
from verification.verifier.rows import spans_rows
from verification.verifier.source_texts import Line, SourceText

__all__ = [
    "Alignment",
    "AlignmentSummary",
    "CheckedClaim",
    "Claim",
    "Evidence",
    "Frame",
    "Judge",
    "Line",
    "SourceText",
    "TooLong",
    "Verdict",
    "Verification",
    "check_size",
    "claims_in",
    "factuality",
    "spans_rows",
    "verify",
]
