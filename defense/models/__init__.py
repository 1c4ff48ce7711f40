"""The models of findings, mediation and the personal data policy."""

from defense.models.compliance import CompliancePolicy, LawfulBasis, PersonalDataRequest
from defense.models.findings import Direction, QuarantinedPassage, StoredFinding
from defense.models.mediation import Mediation, MediationPolicy, Strategy

__all__ = [
    "Mediation",
    "MediationPolicy",
    "Strategy",
    "Direction",
    "QuarantinedPassage",
    "StoredFinding",
    "CompliancePolicy",
    "LawfulBasis",
    "PersonalDataRequest",
]
