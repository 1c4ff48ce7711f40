"""What a trust threshold hides of the passages that bear on a question."""

import math

from assistant.answer.reader.assessment import ANSWERED_FROM, Assessment
from assistant.answer.types.reply import Filtered
from retrieval.search.hits import Hit
from trust.formulas import ROUNDING

_RELEVANT = -1.0  # the reader's logit
_FAR_BEHIND = 2.5


def trust_filter(unfiltered: Assessment, threshold: float) -> Filtered:
    scores = [hit.chunk.trust_score for hit in _relevant(unfiltered)]
    hidden = [score for score in scores if score < threshold]
    lower = math.floor((max(hidden) + ROUNDING) * 10) / 10 if hidden else None
    if lower is not None and lower > threshold:
        lower = round(lower - 0.1, 1)
    more = 0 if lower is None else sum(score >= lower - ROUNDING for score in hidden)
    return Filtered(round(threshold + ROUNDING, 4), len(scores) - len(hidden), len(scores), lower, more)


def is_second_best(trusted: Assessment, unfiltered: Assessment, threshold: float) -> bool:
    """Whether the threshold hid the answer, and what it left is only the nearest of the rest."""
    relevant = _relevant(unfiltered)
    if not relevant or relevant[0].chunk.trust_score >= threshold:
        return False
    best_left = max((hit.logit for hit, _ in trusted.chances), default=-math.inf)
    return best_left < min(relevant[0].logit - _FAR_BEHIND, -_RELEVANT) or best_left < _RELEVANT


def _relevant(part: Assessment) -> list[Hit]:
    read = list(dict.fromkeys(hit for hit, _ in part.chances))
    answers = read[:1] if part.confidence >= ANSWERED_FROM else []
    return [] if part.about_another else [hit for hit in read if hit in answers or hit.logit >= _RELEVANT]
