"""The models behind trust scores."""

from trust.models.feedback import Correction, Signal
from trust.models.history import ScoreChange
from trust.models.links import Link, PendingLink, Relation, Resolution
from trust.models.organization import ChangedInput, Concept, MailDomain, Ontology, Person, Term
from trust.models.outbox import GraphChange
from trust.models.settings import Rescoring, TrustCalibration, TrustSettings
from trust.models.shelf import Shelved
from trust.models.usage import Engagement, Usage

__all__ = [
    "ChangedInput",
    "Concept",
    "Correction",
    "Engagement",
    "GraphChange",
    "Link",
    "MailDomain",
    "Ontology",
    "PendingLink",
    "Person",
    "Relation",
    "Rescoring",
    "Resolution",
    "ScoreChange",
    "Shelved",
    "Signal",
    "Term",
    "TrustCalibration",
    "TrustSettings",
    "Usage",
]
