"""The eight dimensions and the score, as pure functions."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from trust.policy import DEFAULT_TOPIC, Policy

NO_EVIDENCE = 0.5
IN_CONFLICT = 0.1
EXECUTIVE_BONUS = 0.1
PROVISIONAL_SHARE = 0.5  # of its authority, for a draft or an archived copy
FRESH_VALIDATION_DAYS = 30
ROUNDING = 0.005  # a score that is shown as 0.80 passes a threshold of 0.8
HIGH_TRUST = 0.8
CORRECTED_CAP, CORRECTED_START = 0.3, 0.9
NOTABLE_MOVE = 0.1  # a dimension that moves by more than this triggers a rescoring
EMAIL_TYPES = ("executive_email", "colleague_email")
# Usage starts from this many neutral observations, so that one unread retrieval moves it little.
_USAGE_PRIOR = 4


@dataclass(frozen=True)
class Facts:
    """All that a chunk's score depends on. The defaults are the values with no evidence."""

    source_type: str = ""
    channel: str = ""
    kind: str = ""
    author_role: str = ""
    vouched: bool = True
    extraction_quality: float = 0.95
    extraction_method: str = "written"
    ontology_on: bool = False
    terms: int = 0
    matched_terms: int = 0
    doubtful_terms: int = 0  # undefined acronyms and ambiguous terms
    sources: int = 1
    in_conflict: bool = False
    superseded: bool = False  # its conflict is with a later source of at least equal authority
    age_days: float = 0
    own_date: bool = True
    topic: str = DEFAULT_TOPIC
    own_topic: bool = True  # declared, not inferred
    recently_validated: bool = False
    validated_by_expert: bool = False  # one of the recent validations is an expert's
    partial_access: bool = False
    positive_feedback: float = 0
    total_feedback: float = 0
    retrievals: int = 0
    engagements: int = 0
    corrected: bool = False
    offset: float | None = None  # added to the score of a chunk that a correction made


@dataclass(frozen=True)
class Voice:
    """One standing signal."""

    kind: str
    expert: bool  # given by an expert on this chunk's topic
    fresh: bool


@dataclass(frozen=True)
class Score:
    breakdown: Mapping[str, float]
    raw: float
    value: float


def source_authority(facts: Facts, policy: Policy) -> float:
    return granted_authority(facts, policy) * (PROVISIONAL_SHARE if is_provisional(facts) else 1)


def is_provisional(facts: Facts) -> bool:
    return facts.kind in ("draft", "archived")


def granted_authority(facts: Facts, policy: Policy) -> float:
    colleague = policy.role_authority["colleague"]
    if not (facts.vouched or facts.source_type or facts.channel):
        return colleague
    value = declared_authority(facts, policy)
    return value if facts.vouched else min(value, colleague)


def declared_authority(facts: Facts, policy: Policy) -> float:
    """The authority that type, channel and author claim, whoever declared them."""
    source_type, channel = origin(facts)
    mean = (policy.type_authority[source_type] + policy.channel_authority[channel]) / 2
    if source_type in EMAIL_TYPES:
        return max(mean, policy.role_authority.get(facts.author_role, 0))
    by_executive = facts.author_role in ("chief_executive", "executive")
    return min(1.0, mean + EXECUTIVE_BONUS * by_executive)


def origin(facts: Facts) -> tuple[str, str]:
    """Returns the source type and channel, inferring a missing one from the other and the kind."""
    of_kind = "official" if facts.kind in ("minutes", "policy") else "memo"
    by_channel = {"email": "colleague_email", "website": "external"}
    source_type = facts.source_type or by_channel.get(facts.channel, of_kind)
    usual_channel = "email" if source_type in EMAIL_TYPES else "shared_drive"
    return source_type, facts.channel or ("website" if source_type == "external" else usual_channel)


def extraction_quality(facts: Facts, policy: Policy) -> float:
    return facts.extraction_quality


def semantic_consistency(facts: Facts, policy: Policy) -> float:
    if not facts.ontology_on or not facts.terms:
        return NO_EVIDENCE
    return facts.matched_terms / (facts.terms + facts.doubtful_terms / 2)


def corroboration(facts: Facts, policy: Policy) -> float:
    return IN_CONFLICT if facts.in_conflict else min(1.0, math.log2(facts.sources + 1) / 3)


def temporal_relevance(facts: Facts, policy: Policy) -> float:
    if counts_as_fresh(facts):
        return 1.0
    start = 1 if facts.own_date else NO_EVIDENCE
    return start * math.exp(-max(facts.age_days, 0) / decay_days(facts, policy))


def counts_as_fresh(facts: Facts) -> bool:
    return facts.recently_validated and (facts.validated_by_expert or not facts.in_conflict)


def decay_days(facts: Facts, policy: Policy) -> float:
    return policy.decay_days.get(facts.topic, policy.decay_days[DEFAULT_TOPIC])


def access_control(facts: Facts, policy: Policy) -> float:
    return 0.5 if facts.partial_access else 1.0


def human_feedback(facts: Facts, policy: Policy) -> float:
    return (facts.positive_feedback + 1) / (facts.total_feedback + 2)


def tally(voices: Sequence[Voice], policy: Policy) -> dict[str, Any]:
    """The fields of `Facts` that a chunk's signals make."""
    weights = [policy.feedback_weights[voice.kind] * (2 if voice.expert else 1) for voice in voices]
    validations = [voice for voice in voices if voice.kind == "validation" and voice.fresh]
    return {
        "positive_feedback": sum(weight for weight in weights if weight > 0),
        "total_feedback": sum(map(abs, weights)),
        "recently_validated": bool(validations),
        "validated_by_expert": any(voice.expert for voice in validations),
    }


def usage_patterns(facts: Facts, policy: Policy) -> float:
    return engaged_share(facts.engagements, facts.retrievals)


def engaged_share(engagements: int, retrievals: int) -> float:
    return (min(engagements, retrievals) + NO_EVIDENCE * _USAGE_PRIOR) / (retrievals + _USAGE_PRIOR)


DIMENSIONS = (
    source_authority,
    extraction_quality,
    semantic_consistency,
    corroboration,
    temporal_relevance,
    access_control,
    human_feedback,
    usage_patterns,
)


def score(facts: Facts, policy: Policy) -> Score:
    breakdown = {dimension.__name__: dimension(facts, policy) for dimension in DIMENSIONS}
    weighted = sum(policy.weights[name] * value for name, value in breakdown.items())
    raw = weighted / sum(policy.weights.values())
    value = float(along(policy.curve, raw)) + (facts.offset or 0)
    return Score(breakdown, raw, min(max(value, 0), CORRECTED_CAP if facts.corrected else 1.0))


def along(curve: Sequence[tuple[float, float]], raw: ArrayLike) -> np.ndarray:
    """Maps raw scores through the curve, by linear interpolation between its points."""
    xs, ys = zip(*curve, strict=True)
    return np.interp(np.asarray(raw, dtype=float), xs, ys)


def least_passing(threshold: float) -> float:
    return max(threshold - ROUNDING, 0)


def band(value: float) -> str:
    """The badge: green, yellow or red."""
    return "high" if value > HIGH_TRUST else "medium" if value >= 0.5 else "low"
