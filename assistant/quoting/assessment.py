"""Whether the passages found hold the answer, and in which sentences."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from assistant.quoting import coverage
from assistant.quoting.asked import Asked, read_question
from assistant.quoting.candidates import Candidate, candidates
from assistant.quoting.excerpts import Excerpt, choose_excerpts
from assistant.quoting.model import AnswerModel, shipped_model
from assistant.quoting.signals import Signals, close_signals, quick_signals, sentence_signals
from retrieval.search.hybrid import Found

ANSWERED_FROM = 0.5


@dataclass(frozen=True)
class Assessment:
    found: Found
    confidence: float = 0
    excerpts: list[Excerpt] = field(default_factory=list)
    ranked: list[tuple[Candidate, float]] = field(default_factory=list)  # each with its chance, best first


@dataclass(frozen=True)
class Choice:
    """The sentences that would be quoted, before it is known whether they answer."""

    ranked: list[tuple[Candidate, float]]
    excerpts: list[Excerpt]
    signals: Signals

    @property
    def best(self) -> Candidate:
        return self.ranked[0][0]


def assess(found: Found) -> Assessment:
    if not (options := candidates(found)):
        return Assessment(found)
    asked, model = read_question(found.query), shipped_model()
    choice = choose(model, asked, found, options, sentence_signals(asked, found, options))
    if is_about_something_else(asked, found, choice.best):
        return Assessment(found)
    confidence = model.confidence(choice.signals, partial(close_signals, asked, choice.best))
    return Assessment(found, confidence, choice.excerpts, choice.ranked)


def choose(
    model: AnswerModel, asked: Asked, found: Found, options: Sequence[Candidate], rows: Sequence[Signals]
) -> Choice:
    chances = model.chances(rows)
    order = sorted(range(len(options)), key=lambda n: -chances[n] * options[n].hit.chunk.trust_score)
    ranked = [(options[n], chances[n]) for n in order]
    excerpts = choose_excerpts(found.query, ranked)
    quoted = {excerpt.hit.sentence_texts[number] for excerpt in excerpts for number in excerpt.numbers}
    signals = quick_signals(asked, found, options[order[0]], rows[order[0]]) | {
        "best_chance": chances[order[0]],
        "quoted_chance": sum(chance for option, chance in ranked if option.text in quoted),
    }
    return Choice(ranked, excerpts, signals)


def is_about_something_else(asked: Asked, found: Found, best: Candidate) -> bool:
    """A code, name or year that no source has is never answered from its nearest neighbour."""
    gaps = coverage.gaps(asked, found, best.hit)
    years = {str(date.year) for date in gaps.dates if date.year}
    unknown = (gaps.codes | gaps.names | years) - found.matches.chunks_with.keys()
    # A name may be there in the other language: Alemanha for Germany.
    return any(
        word not in gaps.names or not coverage.has_translation(asked, word, best.hit) for word in unknown
    )
