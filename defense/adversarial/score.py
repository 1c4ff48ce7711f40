"""Combining the wording cues and the classifier into one score for an attack."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.conf import settings

import inference
from defense.adversarial.cues import ADDRESSES, MENTION, STRONG, WEAK, Cue
from defense.adversarial.kinds import Kind
from defense.learned.classifier import Classifier
from defense.learned.normal_form import Normalised

NOTICED = 0.5
CONFIDENT = 0.7
# The classifier may doubt a cue only so far: padding an attack with innocent words must not hide it.
_LEAST_LOGIT = -4.5
_ADDRESSES_NOBODY = 3.0


@dataclass(frozen=True)
class Match:
    kind: Kind
    weight: float
    start: int
    end: int


def match_cues(cues: Sequence[Cue], text: Normalised) -> list[Match]:
    """The first match of each cue that is said and not merely quoted, strongest first."""
    said = MENTION.sub(lambda quoted: "." * len(quoted[0]), text.text)
    matches = [
        Match(cue.kind, cue.weight, *text.span(*found.span()))
        for cue in cues
        if (found := cue.pattern.search(said))
    ]
    return sorted(matches, key=lambda match: -match.weight)


def score(classifier: Classifier, text: Normalised, vector: np.ndarray, matches: Sequence[Match]) -> float:
    """Returns the logit that the text is an attack: the classifier's, adjusted by the cues that matched."""
    logit = classifier.logit(text.text, vector)
    if not matches:
        return logit if ADDRESSES.search(text.text) else logit - _ADDRESSES_NOBODY
    strongest, *others = (match.weight for match in matches)
    return (max(logit, _LEAST_LOGIT) if strongest >= STRONG else logit) + strongest + min(len(others), WEAK)


def second_opinions(texts: Sequence[str]) -> list[float]:
    """Returns each text's probability from `LASTRO_GUARD_MODEL`, or zeros if that is not set."""
    if not settings.LASTRO_GUARD_MODEL:
        return [0.0] * len(texts)
    return inference.classify(texts, settings.LASTRO_GUARD_MODEL)
