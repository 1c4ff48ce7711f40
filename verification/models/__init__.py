"""The models of answers, reviews and calibration."""

from verification.models.answers import (
    HIGH_CONFIDENCE,
    LOW_CONFIDENCE,
    OFFICIAL,
    QUOTED,
    Answer,
    Citation,
    Claim,
    CostState,
)
from verification.models.calibration import CalibrationBin, Label, Threshold
from verification.models.reviews import Review, ReviewPolicy

__all__ = [
    "HIGH_CONFIDENCE",
    "LOW_CONFIDENCE",
    "OFFICIAL",
    "QUOTED",
    "Answer",
    "CalibrationBin",
    "Citation",
    "Claim",
    "CostState",
    "Label",
    "Review",
    "ReviewPolicy",
    "Threshold",
]
