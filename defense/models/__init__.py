from defense.models.compliance import CompliancePolicy, LawfulBasis, PersonalDataRequest
from defense.models.findings import Direction, QuarantinedPassage, StoredFinding

__all__ = [
    "Direction",
    "QuarantinedPassage",
    "StoredFinding",
    "CompliancePolicy",
    "LawfulBasis",
    "PersonalDataRequest",
]
