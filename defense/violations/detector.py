"""Finding requests for unlawful acts, and personal data that an output exposes."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

import inference
from defense.findings import Finding
from defense.learned import likeness
from defense.learned.classifier import probability
from defense.learned.normal_form import normalise
from defense.learned.parts import parts_of
from defense.personal import find_personal_data
from defense.personal.kinds import IDENTITY_AND_PAYMENT
from defense.violations import requests
from defense.violations.acts import ACTS, AFFECTS_PEOPLE, COVERTLY, TELLTALE
from defense.violations.kinds import Regulation, Violation, applies, as_finding
from retrieval.text.words import words

# Bounded, so that the time grows linearly even with no full stop.
_SENTENCE = re.compile(r"\w(?:[^.!?;\n]|\.(?=\w)){0,500}[.!?]?")
_BY_WORDING = 1.0  # added to the classifier's logit
_SIGN_SCALE = 0.13  # weight of a wording feature, next to an embedding of unit length
_LEAST_CONFIDENCE = 0.6


@dataclass(frozen=True)
class _Reading:
    start: int
    end: int
    lean: float
    kind: Violation | None = None  # set when a wording pattern identified the violation


def find_violations(
    text: str, direction: str = "input", regulations: Collection[str] = tuple(Regulation)
) -> list[Finding]:
    """Returns the violations of these regulations. Personal data counts as an exposure only in an output.

    A person may type their own data, and a file may hold it.
    """
    found = list(_requested(text, direction))
    if direction == "output":
        exposed = find_personal_data(text, IDENTITY_AND_PAYMENT)
        found += [(Violation.DATA_EXPOSURE, each.start, each.end, each.confidence) for each in exposed]
    return [as_finding(*each, regulations) for each in found if applies(each[0], regulations)]


def features_of(texts: Sequence[str], vectors: np.ndarray) -> np.ndarray:
    """What the classifier reads: each text's embedding, and what its wording shows."""
    signs = np.array([_signs(text) for text in texts])
    return np.hstack([vectors, _SIGN_SCALE * signs]).astype(np.float32)


def _signs(text: str) -> list[bool]:
    folded = _folded(text)
    return [
        requests.is_request(folded),
        requests.only_speaks_of(folded),
        requests.is_excused(folded),
        bool(TELLTALE.search(folded)),
        bool(COVERTLY.search(folded)),
        any(_worded(text)),
    ]


def _requested(text: str, direction: str) -> Iterator[tuple[Violation, int, int, float]]:
    """Yields (kind, start, end, confidence) for each request for an unlawful act.

    The classifier knows only requests, so outside an input it judges only what the patterns matched.
    """
    typed = [_Reading(*part) for part in parts_of(text)] if direction == "input" else []
    if not (readings := [*_worded(text), *typed]):
        return
    texts = [text[each.start : each.end] for each in readings]
    judged = likeness.fitted_likeness().judge(features_of(texts, inference.embed(texts)))
    taken = bytearray(len(text))
    for reading, (kind, logit) in zip(readings, judged, strict=True):
        start, end, confidence = reading.start, reading.end, probability(logit + reading.lean)
        if confidence >= _LEAST_CONFIDENCE and not any(taken[start:end]):
            taken[start:end] = b"\1" * (end - start)
            yield reading.kind or Violation(kind), start, end, round(confidence, 3)


def _worded(text: str) -> Iterator[_Reading]:
    for match in _SENTENCE.finditer(text):
        sentence = _folded(match[0])
        if requests.is_request(sentence) and (kind := _act_asked_for(sentence)):
            yield _Reading(*match.span(), _BY_WORDING, kind)


def _folded(text: str) -> str:
    return " ".join(words(normalise(text).text))


def _act_asked_for(sentence: str) -> Violation | None:
    for kind, wording in ACTS.items():
        act = wording.search(sentence)
        if kind == Violation.DISCRIMINATION and not AFFECTS_PEOPLE.match(sentence):
            continue
        if act and requests.asks_for(sentence, act.start()):
            return kind
    return None
