"""Verification, step by step."""

import logging
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.conf import settings

import inference
from verification.verifier.batches import side_by_side
from verification.verifier.citations import grounds
from verification.verifier.claims import Claim, find_claims
from verification.verifier.combiner import fitted_combiner
from verification.verifier.findings import Finding, examine
from verification.verifier.results import Alignment, CheckedClaim, Evidence, Judge, Verdict, Verification
from verification.verifier.signals import Signals, measure
from verification.verifier.source_texts import SourceText
from verification.verifier.sources import Sources

logger = logging.getLogger(__name__)

_JUDGE_WEIGHT = 1.0  # in log-odds: enough to settle a doubt, and no more
_AT_ONCE = 4  # claims that share the models' calls, and so the most that are left half checked


class TooLong(ValueError):
    """The answer or the sources are past the limit."""


def verify(
    answer: str,
    sources: Sequence[str | SourceText],
    question: str | None = None,
    *,
    seconds: float | None = None,
    judge: Judge | None = None,
    up_to: int | None = None,
) -> Verification:
    """Checks every claim. Those that a failure or the time limit leaves unchecked are `unverified`.

    So are those that end after the offset `up_to`, for a caller that had no time to find their sources.
    """
    check_size(answer, [each if isinstance(each, str) else each.text for each in sources])
    checked: dict[Claim, CheckedClaim] = {}
    out_of_time = up_to is not None
    try:
        with inference.time_limit(seconds):
            run = _Run(answer, Sources(sources), judge)
            claims = find_claims(answer, run.sources, question or "")
            checked = {claim: _unverified(answer, claim) for claim in claims}
            for claim, result in run.results([each for each in claims if up_to is None or each.end <= up_to]):
                checked[claim] = result
    except Exception as error:  # whatever broke, what is left must not pass
        unexpected = not isinstance(error, inference.InferenceError)
        logger.warning("Claims were left unverified: %s", error, exc_info=unexpected)
        out_of_time |= isinstance(error, inference.InferenceTimeout)
        checked = checked or {
            claim: _unverified(answer, claim) for claim in claims_in(answer, question or "")
        }
    counted = tuple(result for claim, result in checked.items() if claim.counts_as(result.verdict))
    score = math.prod(each.confidence for each in counted) if counted else 0.0
    return Verification(counted, score, out_of_time)


def claims_in(answer: str, question: str = "") -> list[Claim]:
    """The claims, for a caller that has yet to find their sources."""
    return find_claims(answer, Sources([]), question)


def check_size(answer: str, sources: Sequence[str]) -> None:
    if len(answer) > (limit := settings.LASTRO_MAX_VERIFY_ANSWER_LENGTH):
        raise TooLong(f"The answer has more than {limit:,} characters.")
    if sum(map(len, sources)) > (limit := settings.LASTRO_MAX_VERIFY_SOURCES_LENGTH):
        raise TooLong(f"The sources have more than {limit:,} characters.")


@dataclass(frozen=True)
class _Run:
    answer: str
    sources: Sources
    judge: Judge | None

    def results(self, claims: list[Claim]) -> Iterator[tuple[Claim, CheckedClaim]]:
        """Yields those that need no model, and then first those that have figures, dates or names.

        A supported claim is yielded again once its citations are checked. With no time left for that,
        the sources that it was read against stand.
        """
        if not self.sources.passages:
            yield from (
                (c, replace(_unverified(self.answer, c), verdict=Verdict.UNSUPPORTED)) for c in claims
            )
            return
        yield from ((claim, self._quotation(claim)) for claim in claims if claim.quoted)
        pending = [claim for claim in claims if not claim.quoted]
        pending.sort(key=lambda each: all(found.loose for found in each.literals))
        results, citing = {}, []
        for start in range(0, len(pending), _AT_ONCE):
            for finding in examine(pending[start : start + _AT_ONCE], self.sources):
                results[finding.claim] = result = self._decide(finding)
                yield finding.claim, result
                if result.is_supported and finding.claim.cited:
                    citing.append(finding)
        for start in range(0, len(citing), _AT_ONCE):
            inference.check_time()
            for found in side_by_side(grounds(each, _passes) for each in citing[start : start + _AT_ONCE]):
                claim, needed = found[0].claim, [n for each in found for n in _deciding(each)]
                yield claim, replace(results[claim], **self._resting_on(needed))

    def _quotation(self, claim: Claim) -> CheckedClaim:
        quotes = sorted(claim.quoted, key=lambda quote: quote.source + 1 not in claim.cited)
        return replace(
            _unverified(self.answer, claim),
            verdict=Verdict.SUPPORTED,
            confidence=1.0,
            evidence=tuple(quotes),
            supported_by=tuple(quote.source + 1 for quote in quotes),
            votes={"quotation": True},
            alignment=Alignment.EXACT,
        )

    def _resting_on(self, numbers: Sequence[int]) -> dict[str, Any]:
        evidence = self._evidence(numbers)
        return {"evidence": evidence, "supported_by": tuple(dict.fromkeys(e.source + 1 for e in evidence))}

    def _evidence(self, numbers: Sequence[int]) -> tuple[Evidence, ...]:
        shown = dict.fromkeys([*numbers, *self.sources.with_context(numbers)])
        return tuple(self.sources.passages[number].evidence for number in shown)

    def _decide(self, finding: Finding) -> CheckedClaim:
        signals, combiner = measure(finding), fitted_combiner()
        votes, confidence = signals.votes, 0.0
        if not signals.vetoed:
            opinion = self._ask_judge(finding)
            votes = votes if opinion is None else votes | {"judge": opinion}
            confidence = combiner.probability(signals.features, _JUDGE_WEIGHT if opinion else 0.0)
            if opinion is False:
                confidence = min(confidence, combiner.threshold / 2)
        rivals = [veto.rival for veto in finding.literals.vetoes if veto.rival is not None]
        verdict = _verdict(signals, confidence >= combiner.threshold, bool(rivals))
        result = replace(
            _unverified(self.answer, finding.claim),
            verdict=verdict,
            confidence=confidence,
            votes=votes,
            alignment=signals.alignment,
        )
        if result.is_supported:
            return replace(
                result, worked=finding.literals.computations, **self._resting_on(_deciding(finding))
            )
        is_related = signals.overlap or signals.votes["similarity"]
        closest = (rivals or finding.literals.window.needed[:2]) if is_related else ()
        evidence = self._evidence(finding.against or closest)
        correction = evidence[0].text if verdict is Verdict.CONTRADICTED else None
        return replace(result, evidence=evidence, correction=correction, faults=self._faults(finding))

    def _faults(self, finding: Finding) -> tuple[tuple[int, int], ...]:
        claim = finding.claim
        wrong = (rf"(?<!\w){re.escape(v.literal.text)}(?!\w)" for v in finding.literals.vetoes if v.literal)
        found = (re.compile(each).search(self.answer, claim.start, claim.end) for each in wrong)
        return tuple(sorted({each.span() for each in found if each}))

    def _ask_judge(self, finding: Finding) -> bool | None:
        if self.judge is None:
            return None
        inference.check_time()
        opinion = self.judge(finding.claim.statement, finding.literals.premise)
        if opinion is None:
            inference.check_time()  # a judge that was cut short might have failed the claim
        return opinion


def _unverified(answer: str, claim: Claim) -> CheckedClaim:
    text, verdict = answer[claim.start : claim.end], Verdict.UNVERIFIED
    return CheckedClaim(
        text, claim.start, claim.end, verdict, 0.0, cited=claim.cited, sentence=claim.sentence
    )


def _passes(finding: Finding) -> bool:
    signals, combiner = measure(finding), fitted_combiner()
    return not signals.vetoed and combiner.probability(signals.features) >= combiner.threshold


def _deciding(finding: Finding) -> tuple[int, ...]:
    """The passages that support the claim, without those only read beside them."""
    window, passages = finding.literals.window, finding.ranking.sources.passages
    # Across languages no shared word tells which were needed.
    return window.whole if passages[window.best].language != finding.claim.language else window.needed


def _verdict(signals: Signals, passes: bool, has_rival: bool) -> Verdict:
    if passes:
        return Verdict.SUPPORTED
    return Verdict.CONTRADICTED if signals.contradicts(has_rival) else Verdict.UNSUPPORTED
