"""A finding as votes, and as the numbers that the combiner weighs."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from retrieval.text.words import stems
from verification.verifier.findings import Finding
from verification.verifier.results import Alignment

# Whether more of each can only help a claim (1), only harm it (-1), or do either (0).
DIRECTIONS = {
    "support_odds": 1,
    "contradiction_odds": -1,
    "missing_words": -1,
    "doubts": -1,
    "claim_length": 0,
}
KEYWORD_VOTE = 0.45
SIMILARITY_VOTE = 0.78
# Cosines of the similarity model: another model needs its own (docs/verification.md).
PARAPHRASE = 0.85
INFERENCE = 0.7
_LIKELY = 0.5
_LARGEST_ODDS = 7


@dataclass(frozen=True)
class Signals:
    features: Mapping[str, float]
    entailment: float
    contradiction: float
    overlap: float  # the share of the claim's words that its evidence has
    cosine: float
    literals_hold: bool
    is_opposed: bool

    @property
    def votes(self) -> dict[str, bool]:
        return {
            "literals": self.literals_hold,
            "scope": not self.is_opposed,
            "keyword": self.overlap >= KEYWORD_VOTE,
            "similarity": self.cosine >= SIMILARITY_VOTE,
            "entailment": self.entailment >= _LIKELY,
        }

    @property
    def vetoed(self) -> bool:
        """Whether the claim fails whatever the combiner says."""
        return self.is_opposed or not self.literals_hold

    @property
    def alignment(self) -> Alignment:
        if self.cosine > PARAPHRASE:
            return Alignment.PARAPHRASE
        return Alignment.INFERENCE if self.cosine > INFERENCE else Alignment.NONE

    @property
    def is_on_topic(self) -> bool:
        return self.votes["keyword"] or self.votes["similarity"]

    def contradicts(self, has_rival: bool) -> bool:
        """Whether evidence about the same thing says otherwise. `has_rival`: it has another figure."""
        return self.is_opposed or (self.is_on_topic and (has_rival or self.contradiction >= _LIKELY))


def measure(finding: Finding) -> Signals:
    quick, reading, sources = finding.literals, finding.reading, finding.ranking.sources
    terms = set(stems(quick.statement, finding.claim.language))
    overlap = len(terms & sources.terms_of(quick.window.whole)) / len(terms) if terms else 0.0
    is_translated = sources.passages[quick.window.best].language != finding.claim.language
    features = {
        "support_odds": _log_odds(reading.entailment),
        "contradiction_odds": _log_odds(reading.contradiction),
        # Where the checker is unsure, new words tell an invention from a summary.
        "missing_words": 0 if is_translated else (1 - overlap) * (1 - reading.entailment),
        "doubts": min(quick.doubts, 1),
        "claim_length": math.log(max(1, len(terms))),
    }
    cosine = float(finding.ranking.cosines[list(quick.window.whole)].max())
    return Signals(
        features,
        reading.entailment,
        reading.contradiction,
        overlap,
        cosine,
        not quick.vetoes,
        bool(finding.against),
    )


def _log_odds(probability: float) -> float:
    odds = math.log((probability + 1e-9) / (1 - probability + 1e-6))
    return min(max(odds, -_LARGEST_ODDS), _LARGEST_ODDS)
