"""Whether the passages found hold the answer, and in which sentences."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from assistant.answer.evidence.question import Asked, read_question
from assistant.answer.evidence.stretches import Place
from assistant.answer.reader.coefficients import AnswerModel, Signals, fitted_model
from assistant.answer.reader.coverage import has_expected_kind
from assistant.answer.reader.rounds import Read, read_candidates
from assistant.answer.reader.signals import (
    by_style,
    close_signals,
    passage_signals,
    quick_signals,
    sentence_signals,
)
from assistant.answer.reader.unknown_names import is_about_something_else
from retrieval.search.hits import Hit
from retrieval.search.hybrid import Found

ANSWERED_FROM = 0.5
_SURE_OF_RECORD = 0.75
_TRUST_POWER = 3  # weights trust so that, of two passages that answer alike, the more trusted leads
_NEARLY_AS_LIKELY = 0.25


@dataclass(frozen=True)
class Assessment:
    found: Found  # its hits are in the order of their chance of answering
    confidence: float = 0
    # Each sentence's probability of being needed in the answer, best first.
    chances: dict[Place, float] = field(default_factory=dict)
    # The question names something that no source has; the passages are about something else.
    about_another: bool = False

    @property
    def likeliest(self) -> list[Place]:
        best = max(self.chances.values(), default=0)
        return [place for place, chance in self.chances.items() if chance >= _NEARLY_AS_LIKELY * best]


@dataclass(frozen=True)
class Weighed:
    """What the reader and the other signals say, before it is known whether anything answers."""

    assessment: Assessment
    signals: Signals
    look_closer: Callable[[], Signals]


def assess(found: Found) -> Assessment:
    if not (reads := read_candidates(found)):
        return Assessment(found)
    model, asked = fitted_model(), read_question(found.query)
    weighed = weigh(model, asked, found, reads)
    if weighed.assessment.about_another:
        return weighed.assessment
    confidence = model.confidence(weighed.signals, weighed.look_closer)
    if _is_record_asked_for(asked, weighed):
        confidence = max(confidence, _SURE_OF_RECORD)
    return replace(weighed.assessment, confidence=confidence)


def _is_record_asked_for(asked: Asked, weighed: Weighed) -> bool:
    """Whether the best sentence has the question's code, its other words and the kind of value asked for.

    The reader was trained on prose, and underrates such lines.
    """
    hit, number = next(iter(weighed.assessment.chances))
    has_all = bool(asked.codes) and math.isclose(weighed.signals["context_share"], 1)
    return has_all and has_expected_kind(asked, hit.sentence_texts[number], hit.chunk.language)


def weigh(model: AnswerModel, asked: Asked, found: Found, reads: Sequence[Read]) -> Weighed:
    rows = {read.hit: passage_signals(asked, found, read) for read in reads}
    of_passage = _by_trust(reads, model.passage_chances(list(rows.values())))
    chances = {
        (read.hit, number): of_passage[read.hit] * model.sentence_chance(signals)
        for read in reads
        for number, signals in sentence_signals(asked, found, read).items()
    }
    chances = dict(sorted(chances.items(), key=lambda item: -item[1]))
    hit, number = next(iter(chances))
    best = next(read for read in reads if read.hit is hit)
    signals = quick_signals(asked, found, reads, best, number, rows[hit])
    signals |= {"passage_chance": of_passage[hit], "sentence_chance": chances[hit, number] / of_passage[hit]}
    in_order = replace(found, hits=sorted(found.hits, key=lambda each: -of_passage.get(each, -math.inf)))
    assessment = Assessment(in_order, 0, chances, is_about_something_else(asked, found, hit, number))
    return Weighed(assessment, by_style(asked, signals), partial(close_signals, asked, hit, number))


def _by_trust(reads: Sequence[Read], chances: Sequence[float]) -> dict[Hit, float]:
    weights = {
        read.hit: chance * max(read.hit.chunk.trust_score, 0.01) ** _TRUST_POWER
        for read, chance in zip(reads, chances, strict=True)
    }
    return {hit: weight / sum(weights.values()) for hit, weight in weights.items()}
