"""A finding as votes, and as the numbers that the combiner weighs."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from retrieval.text.words import stems
from verification.verifier.findings import Finding
from verification.verifier.opposites import is_negated
from verification.verifier.passages import Sources
from verification.verifier.results import Alignment
from verification.verifier.windows import premise

# Whether more of each can only help a claim (1), only harm it (-1), or do either (0).
DIRECTIONS = {
    "entailment": 1,
    "window_entailment_odds": 1,
    "best_entailment_odds": 1,
    "contradiction": -1,
    "contradiction_odds": -1,
    "added_negation": -1,
    "doubtful_literals": -1,
    "claim_length": 0,
    "passages_needed": 0,
}
KEYWORD_VOTE = 0.45
SIMILARITY_VOTE = 0.78
PARAPHRASE = 0.9
INFERENCE = 0.75
_LIKELY = 0.5
_CONFIDENT = 0.9
_LARGEST_ODDS = 7


@dataclass(frozen=True)
class Signals:
    features: Mapping[str, float]
    overlap: float  # the share of the claim's words that its evidence has
    cosine: float
    literals_hold: bool

    @property
    def votes(self) -> dict[str, bool]:
        return {
            "literals": self.literals_hold,
            "keyword": self.overlap >= KEYWORD_VOTE,
            "similarity": self.cosine >= SIMILARITY_VOTE,
            "entailment": self.features["entailment"] >= _LIKELY,
        }

    @property
    def vetoed(self) -> bool:
        """Whether the claim fails whatever the combiner says."""
        refuted = self.features["contradiction"] >= _CONFIDENT and not self.votes["entailment"]
        return not self.literals_hold or refuted

    @property
    def alignment(self) -> Alignment:
        if self.cosine > PARAPHRASE:
            return Alignment.PARAPHRASE
        return Alignment.INFERENCE if self.cosine > INFERENCE else Alignment.NONE

    def contradicts(self, has_rival: bool) -> bool:
        """Whether evidence about the same thing says otherwise. `has_rival`: it has another figure."""
        on_topic = self.votes["keyword"] or self.votes["similarity"]
        return on_topic and (has_rival or self.features["contradiction"] >= _LIKELY)


def measure(finding: Finding, sources: Sources, question: str) -> Signals:
    statement, language = finding.literals.statement, finding.claim.language
    evidence = premise(finding.window.whole, sources)
    evidence_language = sources.passages[finding.window.best[0]].language
    terms = set(stems(statement, language))
    entailment = max(finding.whole.entailment, finding.best.entailment)
    features = {
        "entailment": entailment,
        "window_entailment_odds": _log_odds(finding.whole.entailment),
        "best_entailment_odds": _log_odds(entailment),
        "contradiction": finding.whole.contradiction,
        "contradiction_odds": _log_odds(finding.whole.contradiction),
        "added_negation": float(
            is_negated(statement, language) and not is_negated(evidence, evidence_language)
        ),
        "doubtful_literals": min(finding.literals.doubts, 2),
        "claim_length": math.log(max(1, len(terms))),
        "passages_needed": len(finding.window.needed),
    }
    overlap = len(terms.intersection(stems(evidence, evidence_language))) / max(1, len(terms))
    return Signals(features, overlap, finding.window.cosine, not finding.literals.vetoes)


def _log_odds(probability: float) -> float:
    odds = math.log((probability + 1e-9) / (1 - probability + 1e-6))
    return min(max(odds, -_LARGEST_ODDS), _LARGEST_ODDS)
