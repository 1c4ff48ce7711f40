"""A finding as votes, and as the numbers that the combiner weighs."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from retrieval.text.words import stems
from verification.verifier.findings import Finding
from verification.verifier.overreach import overreaches
from verification.verifier.passages import Sources
from verification.verifier.results import Alignment
from verification.verifier.windows import with_context

# Whether more of each can only help a claim (1), only harm it (-1), or do either (0).
DIRECTIONS = {
    "entailment": 1,
    "entailment_odds": 1,
    "window_entailment_odds": 1,
    "contradiction_odds": -1,
    "missing_words": -1,
    "distance": -1,
    "claim_length": 0,
    "passages_needed": 0,
}
KEYWORD_VOTE = 0.45
SIMILARITY_VOTE = 0.78
# Cosines of the similarity model: another model needs its own (docs/verification.md).
PARAPHRASE = 0.85
INFERENCE = 0.7
_LIKELY = 0.5
_CONFIDENT = 0.95
_LEAST_OVERLAP = 0.35
_UNRELATED_OVERLAP, _UNRELATED_COSINE = 0.2, 0.65
_AMPLE_OVERLAP, _AMPLE_COSINE = 0.5, 0.8  # more proves nothing: a small false edit keeps nearly every word
_LARGEST_ODDS = 7


@dataclass(frozen=True)
class Signals:
    features: Mapping[str, float]
    entailment: float
    contradiction: float
    overlap: float  # the share of the claim's words that its evidence has
    cosine: float
    literals_hold: bool
    has_doubtful_literal: bool
    overreaches: bool

    @property
    def votes(self) -> dict[str, bool]:
        return {
            "literals": self.literals_hold,
            "scope": not self.overreaches,
            "keyword": self.overlap >= KEYWORD_VOTE,
            "similarity": self.cosine >= SIMILARITY_VOTE,
            "entailment": self.entailment >= _LIKELY,
        }

    @property
    def vetoed(self) -> bool:
        """Whether the claim fails whatever the combiner says."""
        needs_entailment = (
            self.contradiction >= _CONFIDENT or self.overlap < _LEAST_OVERLAP or self.has_doubtful_literal
        )
        # The entailment model now and then accepts a claim from evidence about something else.
        unrelated = self.overlap < _UNRELATED_OVERLAP and self.cosine < _UNRELATED_COSINE
        return (
            not self.literals_hold
            or self.overreaches
            or unrelated
            or (needs_entailment and self.entailment < _LIKELY)
        )

    @property
    def alignment(self) -> Alignment:
        if self.cosine > PARAPHRASE:
            return Alignment.PARAPHRASE
        return Alignment.INFERENCE if self.cosine > INFERENCE else Alignment.NONE

    def contradicts(self, has_rival: bool) -> bool:
        """Whether evidence about the same thing says otherwise. `has_rival`: it has another figure."""
        on_topic = self.votes["keyword"] or self.votes["similarity"]
        return on_topic and (has_rival or self.contradiction >= _LIKELY)


def measure(finding: Finding, sources: Sources) -> Signals:
    terms = set(stems(finding.literals.statement, finding.claim.language))
    read = (sources.passages[number].terms for number in with_context(finding.window.whole, sources))
    overlap = 1 - len(terms.difference(*read)) / len(terms) if terms else 0.0
    entailment = max(finding.whole.entailment, finding.best.entailment)
    contradiction = min(finding.whole.contradiction, finding.best.contradiction)
    cosine = finding.window.cosine
    features = {
        "entailment": entailment,
        "entailment_odds": _log_odds(entailment),
        "window_entailment_odds": _log_odds(finding.whole.entailment),
        "contradiction_odds": _log_odds(contradiction),
        "missing_words": max(0, _AMPLE_OVERLAP - overlap) * (1 - entailment),
        "distance": max(0, _AMPLE_COSINE - cosine) * (1 - entailment),
        # The entailment model seldom accepts a long claim, or one spread over several sentences.
        "claim_length": math.log(max(1, len(terms))),
        "passages_needed": len(finding.window.needed),
    }
    literals = finding.literals
    return Signals(
        features,
        entailment,
        contradiction,
        overlap,
        cosine,
        not literals.vetoes,
        literals.doubts > 0,
        overreaches(finding, sources),
    )


def _log_odds(probability: float) -> float:
    odds = math.log((probability + 1e-9) / (1 - probability + 1e-6))
    return min(max(odds, -_LARGEST_ODDS), _LARGEST_ODDS)
