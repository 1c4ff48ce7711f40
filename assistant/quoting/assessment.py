"""Whether the passages found hold the answer, and in which sentences."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from assistant.quoting import coverage
from assistant.quoting.asked import Asked, read_question
from assistant.quoting.candidates import Candidate, candidates
from assistant.quoting.excerpts import Excerpt, choose_excerpts
from assistant.quoting.model import shipped_model
from assistant.quoting.signals import answer_signals, sentence_signals
from retrieval.search.hybrid import Found

ANSWERED_FROM = 0.5


@dataclass(frozen=True)
class Assessment:
    found: Found
    confidence: float = 0
    excerpts: list[Excerpt] = field(default_factory=list)
    ranked: list[tuple[Candidate, float]] = field(default_factory=list)  # each with its chance, best first


def assess(found: Found) -> Assessment:
    if not (options := candidates(found)):
        return Assessment(found)
    asked, model = read_question(found.query), shipped_model()
    rows = sentence_signals(asked, found, options)
    chances = model.chances(rows)
    order = by_chance_and_trust(options, chances)
    best = order[0]
    if is_about_something_else(asked, found, options[best]):
        return Assessment(found)
    ranked = [(options[n], chances[n]) for n in order]
    confidence = model.confidence(answer_signals(asked, found, options[best], rows[best], chances[best]))
    return Assessment(found, confidence, choose_excerpts(found.query, ranked), ranked)


def by_chance_and_trust(options: Sequence[Candidate], chances: Sequence[float]) -> list[int]:
    return sorted(range(len(options)), key=lambda n: -chances[n] * options[n].hit.chunk.trust_score)


def is_about_something_else(asked: Asked, found: Found, best: Candidate) -> bool:
    """A code, name or year that no source has is never answered from its nearest neighbour."""
    gaps = coverage.gaps(asked, found, best.hit)
    years = {str(date.year) for date in gaps.dates if date.year}
    unknown = (gaps.codes | gaps.names | years) - found.matches.chunks_with.keys()
    # A name may be there in the other language: Alemanha for Germany.
    return any(
        word not in gaps.names or not coverage.has_translation(asked, word, best.hit) for word in unknown
    )
