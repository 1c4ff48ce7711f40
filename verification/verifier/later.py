"""What a later message or meeting says against a claim that its own evidence supports."""

import re

from retrieval.text.meetings import REVISES
from retrieval.text.patterns import any_word
from retrieval.text.words import fold
from verification.verifier.batches import Reads
from verification.verifier.quick_pass import QuickPass, premise_of
from verification.verifier.windows import Ranking

_CHANGES, _AGREES = 0.5, 0.8  # the checker's probabilities of a contradiction, and of support
_MOST_LATER, _LATER_SENTENCES, _SHORT_REPLY = 2, 2, 3
# How much less like the claim a later sentence may be than its evidence: another's, and the same sender's.
_SAME_MATTER = (0.12, 0.3)
_REVISING_BONUS = 0.15
_OF_NOW = re.compile(
    any_word(r"(?:is|are|has|have)_(?:\w+_)?(?:still|now|yet) currently remains? atualmente agora continua")
    + r"|\bainda (?:nao )?(?:esta|estao|e|tem|ha)\b"
)
_REWORDED = 1.0  # a quotation is closer to its source than any later sentence can be


def changed_later(ranking: Ranking, quick: QuickPass) -> Reads[tuple[int, ...]]:
    window, sources = quick.window, ranking.sources
    own = max((sources.passages[number] for number in window.needed), key=lambda each: each.origin.moment)
    if not sources.is_followed(own.origin):
        return ()
    following = [n for n in ranking.order if sources.passages[n].origin.follows(own.origin)]
    revising = {n for n in following if REVISES.search(fold(sources.passages[n].reading))}
    closeness = {n: float(ranking.likeness[n] + _REVISING_BONUS * (n in revising)) for n in following}
    in_mail, of_evidence = bool(own.frame.sender), min(ranking.likeness[window.best], _REWORDED)
    is_of_now = _OF_NOW.search(fold(ranking.claim.statement))  # any reply may have ended that state
    later: dict[str, list[int]] = {}
    for number in sorted(following, key=closeness.__getitem__, reverse=True):
        passage = sources.passages[number]
        may_correct = in_mail and (passage.frame.sender == own.frame.sender or number in revising)
        is_close = closeness[number] >= of_evidence - _SAME_MATTER[may_correct]
        # A short reply changes a plan without naming it again: "I've moved it".
        if is_close or (in_mail and (is_of_now or len(sources.numbers_in[passage.source]) <= _SHORT_REPLY)):
            later.setdefault(passage.origin.document, []).append(number)
    for numbers in list(later.values())[:_MOST_LATER]:
        changes = tuple(numbers[:_LATER_SENTENCES])
        together = yield premise_of([*window.needed[:2], *changes], ranking.claim, sources), quick.statement
        if together.contradiction >= _CHANGES:
            # The model may take a later line that confirms the claim for a change.
            alone = yield premise_of(changes, ranking.claim, sources), quick.statement
            if alone.entailment < _AGREES:
                return changes
    return ()
