"""What a later message or meeting says against a claim that its own evidence supports."""

from collections import Counter

import inference
from retrieval.text.meetings import REVISES
from retrieval.text.words import fold
from verification.verifier.quick_pass import QuickPass, premise_of
from verification.verifier.windows import Ranking

_CHANGES = 0.5  # the checker's probability of a contradiction
_MOST_LATER, _LATER_SENTENCES, _SHORT_REPLY = 2, 2, 3
# How much less like the claim a later sentence may be than its evidence: another's, and the same sender's.
_SAME_MATTER = (0.12, 0.3)
_REVISING_BONUS = 0.15
_REWORDED = 1.0  # a quotation is closer to its source than any later sentence can be


def changed_later(ranking: Ranking, quick: QuickPass) -> tuple[int, ...]:
    window, sources = quick.window, ranking.sources
    own = max((sources.passages[number] for number in window.needed), key=lambda each: each.origin.moment)

    def closeness(number: int) -> float:
        revises = REVISES.search(fold(sources.passages[number].reading))
        return float(ranking.likeness[number] + _REVISING_BONUS * bool(revises))

    lengths = Counter(passage.source for passage in sources.passages)
    later: dict[str, list[int]] = {}
    following = (n for n in ranking.order if sources.passages[n].origin.follows(own.origin))
    for number in sorted(following, key=closeness, reverse=True):
        passage = sources.passages[number]
        in_mail = bool(own.frame.sender)
        may_correct = passage.frame.sender == own.frame.sender or closeness(number) > ranking.likeness[number]
        least = min(ranking.likeness[window.best], _REWORDED) - _SAME_MATTER[in_mail and bool(may_correct)]
        # A short reply changes a plan without naming it again: "I've moved it".
        if closeness(number) >= least or (in_mail and lengths[passage.source] <= _SHORT_REPLY):
            later.setdefault(passage.origin.document, []).append(number)
    for numbers in list(later.values())[:_MOST_LATER]:
        changes = tuple(numbers[:_LATER_SENTENCES])
        both = premise_of([*window.needed[:2], *changes], ranking.claim, sources)
        if inference.check([(both, quick.statement)])[0].contradiction >= _CHANGES:
            return changes
    return ()
