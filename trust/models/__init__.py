from trust.models.history import ScoreChange
from trust.models.links import Link, PendingLink, Relation, Resolution

__all__ = ["Link", "PendingLink", "Relation", "Resolution", "ScoreChange"]
