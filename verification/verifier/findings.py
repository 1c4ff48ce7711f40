"""All that is measured about a claim, before any verdict: the best evidence for it, and against it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

import inference
from inference import Entailment
from verification.verifier.batches import Reads, side_by_side
from verification.verifier.claims import Claim
from verification.verifier.later import changed_later
from verification.verifier.occasions import dates_an_occasion
from verification.verifier.quick_pass import QuickPass, check_literals, premise_of
from verification.verifier.sources import Sources
from verification.verifier.windows import Ranking

_SETTLED = 0.8  # support that needs no second look
_WEAK = 0.3  # support that sends for more of a long text
_WORTH_OPPOSING = 0.1  # support below which nothing is looked for against the claim
_DOUBTS, _DENIES = 0.5, 0.9  # contradiction
_MOST_READ = 4  # windows
_MOST_ALONE = 3  # passages


@dataclass(frozen=True)
class Finding:
    claim: Claim
    ranking: Ranking
    literals: QuickPass
    reading: Entailment
    alone: float  # the most that one passage supports without the others, which may only seem to complete it
    against: tuple[int, ...] = ()  # closer or later passages that say otherwise


def examine(claims: Sequence[Claim], sources: Sources) -> Iterator[Finding]:
    """Measures the claims together, in any order. Raises InferenceError if a model fails or time runs out."""
    rankings = [Ranking(claim, sources) for claim in claims]
    sources.embed(text for ranking in rankings for text in ranking.texts)
    return side_by_side(map(_examine, rankings))


def _examine(ranking: Ranking) -> Reads[Finding]:
    claim, sources, findings = ranking.claim, ranking.sources, []
    for quick in _worth_reading(ranking):
        findings.append((yield from read(ranking, quick)))
        if findings[-1].reading.entailment >= _SETTLED or len(findings) == _MOST_READ:
            break
    best = max(findings, key=lambda each: each.reading.entailment)
    if best.reading.entailment < _WEAK and not best.literals.vetoes and (broad := ranking.broad_window()):
        findings.append((yield from read(ranking, check_literals(claim, broad, sources))))
        best = max(findings, key=lambda each: (not each.literals.vetoes, each.reading.entailment))
    if best.literals.vetoes:
        return best
    if best.reading.entailment < _WORTH_OPPOSING:
        # Another figure in the closest place tells more than a far one that has the claim's.
        closest = check_literals(claim, next(ranking.windows()), sources)
        has_rival = any(veto.rival is not None for veto in closest.vetoes)
        return (yield from read(ranking, closest)) if has_rival else findings[0]
    # What was said on a day stays true of that day, and of its writer.
    is_of_its_day = ranking.is_of_its_day(sources.passages[best.literals.window.best].source)
    closer = findings[: findings.index(best)]
    if is_of_its_day and any(dates_an_occasion(claim, each) for each in claim.literals):
        closer = [each for each in closer if _occasion(each) == _occasion(best)]
    against = _closer_against(best, closer, sources)
    if not (against or is_of_its_day):
        against = yield from changed_later(ranking, best.literals)
    return replace(best, against=against, alone=best.alone if against else (yield from _alone(best, sources)))


def read(ranking: Ranking, quick: QuickPass) -> Reads[Finding]:
    reading = yield quick.premise, quick.statement
    return Finding(ranking.claim, ranking, quick, reading, reading.entailment)


def _occasion(finding: Finding) -> tuple[str, date | None]:
    frame = finding.ranking.sources.passages[finding.literals.window.best].frame
    return frame.sender, frame.day


def _alone(best: Finding, sources: Sources) -> Reads[float]:
    quick = best.literals
    if (
        quick.computations
        or len(quick.window.whole) == 1
        or not sources.passages[quick.window.best].is_record
    ):
        return best.alone
    support = 0.0
    for number in quick.window.whole[:_MOST_ALONE]:
        reading = yield premise_of([number], best.claim, sources), quick.statement
        if (support := max(support, reading.entailment)) >= _SETTLED:
            break
    return support


def _worth_reading(ranking: Ranking) -> Iterator[QuickPass]:
    """Yields the windows that hold the claim's literals or, if none does, the closest."""
    closest, seen, premises = None, set(), set()
    for window in ranking.windows():
        if window in seen:
            continue
        seen.add(window)
        inference.check_time()
        quick = check_literals(ranking.claim, window, ranking.sources)
        closest = closest or quick
        if not quick.vetoes and quick.premise not in premises:
            premises.add(quick.premise)
            yield quick
    if closest and not premises:
        yield closest


def _closer_against(best: Finding, closer: Sequence[Finding], sources: Sources) -> tuple[int, ...]:
    """A closer window that denies the claim, unless a later source replaced it."""
    covered = best.ranking.coverage(best.literals.window)
    own = [sources.passages[number].origin for number in best.literals.window.needed]
    for other in closer:
        window = other.literals.window
        its = sources.passages[window.best].origin
        is_another = all(
            each is not its and (not its.document or each.document != its.document) for each in own
        )
        # A window that has more of the claim's words is believed sooner.
        least = _DOUBTS if best.ranking.coverage(window) > covered else _DENIES if is_another else 1
        if other.reading.contradiction > least and its.moment >= max(each.moment for each in own):
            return window.needed
    return ()
