from trust.models.feedback import Correction, Signal
from trust.models.history import ScoreChange
from trust.models.links import Link, PendingLink, Relation, Resolution
from trust.models.tuning import Rescoring, TrustCalibration, TrustSettings
from trust.models.usage import Engagement, Usage

__all__ = [
    "Correction",
    "Engagement",
    "Rescoring",
    "Signal",
    "TrustCalibration",
    "TrustSettings",
    "Usage",
    "Link",
    "PendingLink",
    "Relation",
    "Resolution",
    "ScoreChange",
]
