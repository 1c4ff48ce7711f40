"""A finding as votes, and as the numbers that the combiner weighs."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from retrieval.text.words import stems
from verification.verifier.claims import Claim
from verification.verifier.findings import Finding
from verification.verifier.passages import Passage
from verification.verifier.plans import tells_plan_as_fact
from verification.verifier.premises import Frame
from verification.verifier.results import Alignment
from verification.verifier.windows import BROAD_LENGTH, WINDOW_LENGTH

# Whether more of each can only help a claim (1), only harm it (-1), or do either (0).
DIRECTIONS = {
    "over_denial": 1,
    "over_silence": 1,
    "claim_length": 0,
    "unread": 1,
    "is_record": -1,
    "line_alone": 1,
}
KEYWORD_VOTE = 0.45
SIMILARITY_VOTE = 0.78
# Cosines of the similarity model: another model needs its own (docs/verification.md).
PARAPHRASE = 0.85
INFERENCE = 0.7
_LIKELY = 0.5
_LARGEST_ODDS = 5
_SURE_OF_A_REPLY, _SURE_OF_A_RULE, _LEAST_SUPPORT = 0.9, 0.75, 0.1


@dataclass(frozen=True)
class Signals:
    features: Mapping[str, float]
    entailment: float
    contradiction: float
    overlap: float  # the share of the claim's words that its evidence has
    cosine: float
    literals_hold: bool
    is_opposed: bool
    overreaches: bool
    is_yes_or_no: bool
    least_support: float

    @property
    def votes(self) -> dict[str, bool]:
        return {
            "literals": self.literals_hold,
            "scope": not (self.is_opposed or self.overreaches),
            "keyword": self.overlap >= KEYWORD_VOTE,
            "similarity": self.cosine >= SIMILARITY_VOTE,
            "entailment": self.entailment >= _LIKELY,
        }

    @property
    def vetoed(self) -> bool:
        """Whether the claim fails whatever the combiner says."""
        is_weak = self.entailment < self.least_support
        return self.is_opposed or self.overreaches or not self.literals_hold or is_weak

    @property
    def alignment(self) -> Alignment:
        if self.cosine > PARAPHRASE:
            return Alignment.PARAPHRASE
        return Alignment.INFERENCE if self.cosine > INFERENCE else Alignment.NONE

    def contradicts(self, has_rival: bool) -> bool:
        """Whether evidence about the same thing says otherwise. `has_rival`: it has another figure."""
        least = _SURE_OF_A_REPLY if self.is_yes_or_no else _LIKELY
        on_topic = self.votes["keyword"] or self.votes["similarity"]
        return self.is_opposed or (on_topic and (has_rival or self.contradiction >= least))


def measure(finding: Finding) -> Signals:
    quick, reading, sources = finding.literals, finding.reading, finding.ranking.sources
    terms = set(stems(quick.statement, finding.claim.language))
    overlap = len(terms & sources.terms_of(quick.window.whole)) / len(terms) if terms else 0.0
    best = sources.passages[quick.window.best]
    features = {
        "over_denial": _log_ratio(reading.entailment, reading.contradiction),
        "over_silence": _log_ratio(reading.entailment, reading.neutral),
        "claim_length": math.log(max(1, len(terms))),
        # A window of a long text may lack a part of what a summary says.
        "unread": reading.neutral * (len(best.origin.text) > BROAD_LENGTH),
        # A meeting, a message or a row is one of many alike, so a false claim is often nearly its words.
        "is_record": float(best.is_record),
        "line_alone": _log_ratio(finding.alone, 1 - finding.alone) if best.is_record else 0.0,
    }
    cosine = float(finding.ranking.cosines[list(quick.window.whole)].max())
    return Signals(
        features,
        reading.entailment,
        0.0 if quick.denial_follows else reading.contradiction,  # the checker compares figures poorly
        overlap,
        cosine,
        not quick.vetoes,
        bool(finding.against),
        tells_plan_as_fact(finding.claim, quick.window, sources),
        finding.claim.is_yes_or_no,
        _least_support(finding.claim, best),
    )


def _least_support(claim: Claim, best: Passage) -> float:
    """No other signal makes up for less support than this."""
    if claim.is_yes_or_no:  # a whole answer rides on one word
        return _SURE_OF_A_REPLY
    if best.frame == Frame():  # a summary of a long text rests on more than was read
        return _LEAST_SUPPORT if len(best.origin.text) > WINDOW_LENGTH else _LIKELY
    # A policy has many rules alike. So has a record, but there the combiner was fitted to ask more.
    return _LIKELY if best.is_record else _SURE_OF_A_RULE


def _log_ratio(probability: float, other: float) -> float:
    return min(max(math.log((probability + 1e-4) / (other + 1e-4)), -_LARGEST_ODDS), _LARGEST_ODDS)
