from verification.models.answers import LOW_CONFIDENCE, Answer, Citation, Claim
from verification.models.calibration import CalibrationBin, Label, Threshold
from verification.models.reviews import Review, ReviewPolicy

__all__ = [
    "LOW_CONFIDENCE",
    "Answer",
    "CalibrationBin",
    "Citation",
    "Claim",
    "Label",
    "Review",
    "ReviewPolicy",
    "Threshold",
]
