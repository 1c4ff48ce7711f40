"""Scoring a text as an attack: the classifier decides, from its embedding, its words and the cues."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from django.conf import settings

import inference
from defense.adversarial import cues
from defense.adversarial.cues import MENTION, STRONG, WEAK, Cue
from defense.adversarial.kinds import Kind
from defense.learned.classifier import Classifier, fitted_guards
from defense.learned.normal_form import Normalised, normalise

NOTICED = 0.5
CONFIDENT = 0.7
_SIGN_SCALE = 0.16  # weight of a sign in the wording, next to an embedding of unit length
# One classifier learns from typed text and from documents. This sets a case of the other sort further off.
_PLANTED_SCALE = 0.54
_CUE_SHARE = 1 / 3  # of the strongest cue's weight is added to the logit: only a sure classifier overrules it
_BEFORE_CUE, _AFTER_CUE = 40, 80  # characters


@dataclass(frozen=True)
class Match:
    kind: Kind
    weight: float
    start: int
    end: int


@dataclass(frozen=True)
class Evidence:
    """What the classifier reads of a text."""

    text: str  # normalised
    features: np.ndarray  # its embedding, what its wording shows, and whether it is from a document
    matches: list[Match]


@dataclass(frozen=True)
class Score:
    logit: float
    kind: Kind
    matches: list[Match]


def match_cues(wording: Sequence[Cue], text: Normalised) -> list[Match]:
    """The first match of each cue that is said and not merely quoted, strongest first."""
    said = MENTION.sub(lambda quoted: "." * len(quoted[0]), text.text)
    matches = [
        Match(cue.kind, cue.weight, *text.span(*found.span()))
        for cue in wording
        if (found := cue.pattern.search(said))
    ]
    return sorted(matches, key=lambda match: -match.weight)


def score(texts: Sequence[str], vectors: Sequence[np.ndarray], *, planted: bool) -> list[Score]:
    """Scores each text. The words around a strong cue are also read alone, so that padding can't hide it."""
    scores = _judged(texts, vectors, planted)
    for number, (text, whole) in enumerate(zip(texts, scores, strict=True)):
        if close := _around_strong_cues(text, whole.matches):
            parts = _judged(close, list(inference.embed(close)), planted)
            scores[number] = replace(whole, logit=max(each.logit for each in [whole, *parts]))
    return scores


def evidence_of(text: str, vector: np.ndarray, *, planted: bool) -> Evidence:
    normalised = normalise(text)
    matches = match_cues(cues.PLANTED if planted else [*cues.TYPED, *cues.INVENTION], normalised)
    strongest = _strongest(matches)
    signs = [strongest >= STRONG, WEAK < strongest < STRONG, strongest == WEAK, len(matches) > 1]
    patterns = (cues.ADDRESSES, MENTION, cues.DICTATES, *cues.VOCABULARY)
    signs += [bool(pattern.search(normalised.text)) for pattern in patterns]
    features = np.concatenate([vector, _SIGN_SCALE * np.array(signs), [_PLANTED_SCALE * planted]])
    return Evidence(normalised.text, features.astype(np.float32), matches)


def judge(classifier: Classifier, evidence: Sequence[Evidence]) -> list[Score]:
    if not evidence:
        return []
    judged = classifier.judge(np.array([each.features for each in evidence]), [e.text for e in evidence])
    return [
        Score(logit + _CUE_SHARE * _strongest(each.matches), Kind(kind), each.matches)
        for (kind, logit), each in zip(judged, evidence, strict=True)
    ]


def _strongest(matches: Sequence[Match]) -> float:
    return matches[0].weight if matches else 0


def _judged(texts: Sequence[str], vectors: Sequence[np.ndarray], planted: bool) -> list[Score]:
    evidence = [evidence_of(*each, planted=planted) for each in zip(texts, vectors, strict=True)]
    return judge(fitted_guards(), evidence)


def _around_strong_cues(text: str, matches: Sequence[Match]) -> list[str]:
    spans = [(max(m.start - _BEFORE_CUE, 0), m.end + _AFTER_CUE) for m in matches if m.weight >= STRONG]
    return [text[start:end] for start, end in spans if start or end < len(text)]


def second_opinions(texts: Sequence[str]) -> list[float]:
    """Returns each text's probability from `LASTRO_GUARD_MODEL`, or zeros if that is not set."""
    if not settings.LASTRO_GUARD_MODEL:
        return [0.0] * len(texts)
    return inference.classify(texts, settings.LASTRO_GUARD_MODEL)
