"""All that is measured about a claim, before any verdict: the best evidence for it, and against it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import inference
from inference import Entailment
from retrieval.text.meetings import REVISES
from retrieval.text.words import fold
from verification.verifier.claims import Claim
from verification.verifier.passages import Sources
from verification.verifier.quick_pass import QuickPass, check_literals, premise_of
from verification.verifier.windows import Ranking

_SETTLED = 0.8  # support that needs no second look
_WORTH_OPPOSING = 0.1  # support below which nothing is looked for against the claim
_DENIES, _CHANGES = 0.9, 0.5  # contradiction, by a closer source and by a later one
_MOST_READ = 4  # windows
_MOST_LATER, _LATER_SENTENCES = 2, 2
# How much less like the claim a later sentence may be than its evidence: in meetings, and in mail.
_SAME_MATTER = (0.1, 0.3)
_REVISING_BONUS = 0.15


@dataclass(frozen=True)
class Finding:
    claim: Claim
    ranking: Ranking
    literals: QuickPass
    reading: Entailment
    against: tuple[int, ...] = ()  # closer or later passages that say otherwise


def examine(claim: Claim, sources: Sources) -> Finding:
    """Measures the claim against the sources. Raises InferenceError if a model fails or time runs out."""
    (vector,) = inference.embed([claim.statement])
    ranking, findings = Ranking(claim, vector, sources), []
    for quick in _worth_reading(ranking):
        findings.append(read(ranking, quick))
        if findings[-1].reading.entailment >= _SETTLED or len(findings) == _MOST_READ:
            break
    best = max(findings, key=lambda each: each.reading.entailment)
    if best.literals.vetoes:
        return best
    if best.reading.entailment < _WORTH_OPPOSING:
        # Another figure in the closest place tells more than a far one that has the claim's.
        closest = check_literals(claim, next(ranking.windows()), sources)
        return read(ranking, closest) if any(v.rival is not None for v in closest.vetoes) else findings[0]
    if ranking.is_of_its_day(sources.passages[best.literals.window.best].source):
        return best  # what was said on a day stays true of that day
    closer = findings[: findings.index(best)]
    return replace(best, against=_closer_against(best, closer, sources) or _later_against(best, sources))


def read(ranking: Ranking, quick: QuickPass) -> Finding:
    (reading,) = inference.check([(quick.premise, quick.statement)])
    return Finding(ranking.claim, ranking, quick, reading)


def _worth_reading(ranking: Ranking) -> Iterator[QuickPass]:
    """Yields the windows that hold the claim's literals or, if none does, the closest."""
    closest, premises = None, set()
    for window in ranking.windows():
        quick = check_literals(ranking.claim, window, ranking.sources)
        closest = closest or quick
        if not quick.vetoes and quick.premise not in premises:
            premises.add(quick.premise)
            yield quick
    if closest and not premises:
        yield closest


def _closer_against(best: Finding, closer: Sequence[Finding], sources: Sources) -> tuple[int, ...]:
    """Another source that is closer to the claim and denies it, unless the claim's own has replaced it."""
    own = [sources.passages[number] for number in best.literals.window.needed]
    for other in closer:
        its = sources.passages[other.literals.window.best]
        is_earlier = its.origin.moment < max(each.origin.moment for each in own)
        is_read = any(
            each.origin.document == its.origin.document != "" or each.source == its.source for each in own
        )
        if other.reading.contradiction >= _DENIES and not (is_earlier or is_read):
            return other.literals.window.needed
    return ()


def _later_against(best: Finding, sources: Sources) -> tuple[int, ...]:
    """What a later message or meeting changes."""
    window, ranking = best.literals.window, best.ranking
    own = sources.passages[window.best]

    def closeness(number: int) -> float:
        revises = REVISES.search(fold(sources.passages[number].reading))
        return float(ranking.scores[number] + _REVISING_BONUS * bool(revises))

    later: dict[str, list[int]] = {}
    for number in sorted(ranking.order, key=closeness, reverse=True):
        passage = sources.passages[number]
        # A thread is about one matter, and a series of meetings about many.
        is_related = closeness(number) >= ranking.scores[window.best] - _SAME_MATTER[bool(own.frame.sender)]
        if passage.origin.follows(own.origin) and is_related:
            later.setdefault(passage.origin.document, []).append(number)
    for numbers in list(later.values())[:_MOST_LATER]:
        changes = tuple(numbers[:_LATER_SENTENCES])
        both = premise_of([*window.needed, *changes], best.claim, sources)
        if inference.check([(both, best.literals.statement)])[0].contradiction >= _CHANGES:
            return changes
    return ()
