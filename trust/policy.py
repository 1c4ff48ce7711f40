"""The weights and tables that scores follow."""

from collections.abc import Mapping
from dataclasses import dataclass, field

WEIGHTS = {
    "source_authority": 0.20,
    "extraction_quality": 0.15,
    "semantic_consistency": 0.15,
    "corroboration": 0.15,
    "temporal_relevance": 0.10,
    "access_control": 0.05,
    "human_feedback": 0.15,
    "usage_patterns": 0.05,
}
TYPE_AUTHORITY = {
    "official": 1.0,
    "memo": 0.8,
    "executive_email": 0.7,
    "colleague_email": 0.5,
    "external": 0.4,
    "chat": 0.3,
}
CHANNEL_AUTHORITY = {"intranet": 0.9, "shared_drive": 0.7, "email": 0.5, "website": 0.4}
ROLE_AUTHORITY = {"chief_executive": 0.9, "executive": 0.7, "colleague": 0.5, "outsider": 0.5}
DECAY_DAYS = {"financial": 30.0, "product": 90.0, "process": 180.0, "history": 365.0}
FEEDBACK_WEIGHTS = {"validation": 1.0, "correction": -1.0, "used_in_decision": 0.5, "ignored": -0.2}
DEFAULT_TOPIC = "process"
# Unrated chunks all have raw scores of about 0.45 to 0.71. This spreads them out and changes no order.
DEFAULT_CURVE = ((0.0, 0.0), (0.50, 0.40), (0.68, 0.80), (1.0, 1.0))


@dataclass(frozen=True)
class Policy:
    weights: Mapping[str, float] = field(default_factory=WEIGHTS.copy)
    type_authority: Mapping[str, float] = field(default_factory=TYPE_AUTHORITY.copy)
    channel_authority: Mapping[str, float] = field(default_factory=CHANNEL_AUTHORITY.copy)
    role_authority: Mapping[str, float] = field(default_factory=ROLE_AUTHORITY.copy)
    decay_days: Mapping[str, float] = field(default_factory=DECAY_DAYS.copy)
    feedback_weights: Mapping[str, float] = field(default_factory=FEEDBACK_WEIGHTS.copy)
    curve: tuple[tuple[float, float], ...] = DEFAULT_CURVE
    calibrated: bool = False
