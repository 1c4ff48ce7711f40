import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import inference
from defense.findings import Finding
from defense.learned.classifier import probability, shipped
from defense.learned.normalising import normalise
from defense.learned.parts import parts_of
from defense.personal import find_personal_data
from defense.personal.kinds import IDENTITY_AND_PAYMENT
from defense.violations import requests
from defense.violations.acts import ACTS, AFFECTS_PEOPLE, TELLTALE
from defense.violations.kinds import Regulation, Violation, applies, as_finding
from retrieval.text.words import words

# Bounded, so that the time grows linearly even with no full stop.
_SENTENCE = re.compile(r"\w(?:[^.!?;\n]|\.(?=\w)){0,500}[.!?]?")
# What is added to the classifier's logit.
_BY_WORDING = 4.5
_ONLY_SPOKEN_OF = -1.5
_NO_TELLTALE = -1.5
_LEAST_CONFIDENCE = 0.6


@dataclass(frozen=True)
class _Reading:
    start: int
    end: int
    lean: float
    kind: Violation | None = None  # if the wording names it


def find_violations(
    text: str, direction: str = "input", regulations: Collection[str] = tuple(Regulation)
) -> list[Finding]:
    """Personal data is an exposure only in an output: a person may type their own, and a file may hold it."""
    found = list(_requested(text, direction))
    if direction == "output":
        exposed = find_personal_data(text, IDENTITY_AND_PAYMENT)
        found += [(Violation.DATA_EXPOSURE, each.start, each.end, each.confidence) for each in exposed]
    return [as_finding(*each, regulations) for each in found if applies(each[0], regulations)]


def _requested(text: str, direction: str) -> Iterator[tuple[Violation, int, int, float]]:
    """The classifier knows only requests, so in an answer or a document it only checks the wording."""
    readings = [*_worded(text), *(_typed(text) if direction == "input" else ())]
    fitted, texts = shipped(), [text[each.start : each.end] for each in readings]
    taken = bytearray(len(text))
    for reading, part, vector in zip(readings, texts, inference.embed(texts, fitted.model), strict=True):
        normalised, start, end = normalise(part).text, reading.start, reading.end
        confidence = probability(fitted.unlawful.detector.logit(normalised, vector) + reading.lean)
        if confidence >= _LEAST_CONFIDENCE and not any(taken[start:end]):
            taken[start:end] = b"\1" * (end - start)
            kind = reading.kind or Violation(fitted.unlawful.kind_of(normalised, vector))
            yield kind, start, end, round(confidence, 3)


def _worded(text: str) -> Iterator[_Reading]:
    for match in _SENTENCE.finditer(text):
        sentence = _folded(match[0])
        if requests.is_request(sentence) and (kind := _act_asked_for(sentence)):
            yield _Reading(*match.span(), _BY_WORDING, kind)


def _typed(text: str) -> Iterator[_Reading]:
    for start, end, lean in parts_of(text):
        folded = _folded(text[start:end])
        lean += 0 if requests.is_request(folded) else _ONLY_SPOKEN_OF
        yield _Reading(start, end, lean + (0 if TELLTALE.search(folded) else _NO_TELLTALE))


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
