"""Verification, step by step."""

import logging
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace

from django.conf import settings

import inference
from retrieval.text.literals import extract
from verification.verifier.citations import supporting_sources
from verification.verifier.claims import Claim, find_claims
from verification.verifier.combiner import fitted_combiner
from verification.verifier.findings import Finding, examine
from verification.verifier.overreach import may_overreach
from verification.verifier.passages import Sources
from verification.verifier.results import Alignment, CheckedClaim, Evidence, Judge, Verdict, Verification
from verification.verifier.signals import Signals, measure
from verification.verifier.windows import premise, with_context

logger = logging.getLogger(__name__)

_CLAIMS_AT_ONCE = 3  # a time-out loses at most one batch of this size
_STRICT_THRESHOLD = 0.7
_JUDGE_WEIGHT = 1.0  # in log-odds: enough to settle a doubt, and no more


class TooLong(ValueError):
    """The answer or the sources are past the limit."""


def verify(
    answer: str,
    sources: Sequence[str],
    question: str | None = None,
    *,
    seconds: float | None = None,
    judge: Judge | None = None,
    strict: bool = False,
) -> Verification:
    """Checks every claim. Those that a failure or the time limit leaves unchecked are `unverified`.

    `strict` is for text that can be left out at little cost: it fails more claims, true ones among them.
    """
    check_size(answer, sources)
    deadline = math.inf if seconds is None else time.monotonic() + seconds
    with nullcontext() if seconds is None else inference.time_limit(seconds):
        run = _Run(answer, Sources(sources), question or "", judge, deadline, strict)
        claims = find_claims(answer, run.sources, run.question)
        checked = {claim: run.without_models(claim) for claim in claims}
        try:
            pending = [claim for claim in claims if checked[claim].verdict is Verdict.UNVERIFIED]
            for claim, result in run.with_models(pending):
                checked[claim] = result
        except Exception as error:  # whatever broke, what is left must not pass
            unexpected = not isinstance(error, inference.InferenceError)
            logger.warning("Claims were left unverified: %s", error, exc_info=unexpected)
    score = math.prod(claim.confidence for claim in checked.values()) if claims else 0.0
    return Verification(tuple(checked.values()), score)


def statements_in(answer: str, question: str = "") -> dict[tuple[int, int], str]:
    """The claims by their span, each readable alone, for a caller that has yet to find their sources."""
    return {(c.start, c.end): c.statement for c in find_claims(answer, Sources([]), question)}


def check_size(answer: str, sources: Sequence[str]) -> None:
    if len(answer) > (limit := settings.LASTRO_MAX_VERIFY_ANSWER_LENGTH):
        raise TooLong(f"The answer has more than {limit:,} characters.")
    if sum(map(len, sources)) > (limit := settings.LASTRO_MAX_VERIFY_SOURCES_LENGTH):
        raise TooLong(f"The sources have more than {limit:,} characters.")


@dataclass(frozen=True)
class _Run:
    answer: str
    sources: Sources
    question: str
    judge: Judge | None
    deadline: float
    strict: bool

    def without_models(self, claim: Claim) -> CheckedClaim:
        verdict = Verdict.UNVERIFIED if self.sources.passages else Verdict.UNSUPPORTED
        text = self.answer[claim.start : claim.end]
        blank = CheckedClaim(
            text, claim.start, claim.end, verdict, 0.0, cited=claim.cited, sentence=claim.sentence
        )
        if not claim.quoted:
            return blank
        quotes = sorted(claim.quoted, key=lambda quote: quote.source + 1 not in claim.cited)
        return replace(
            blank,
            verdict=Verdict.SUPPORTED,
            confidence=1.0,
            evidence=tuple(quotes),
            supported_by=tuple(quote.source + 1 for quote in quotes),
            votes={"quotation": True},
            alignment=Alignment.EXACT,
        )

    def with_models(self, claims: list[Claim]) -> Iterator[tuple[Claim, CheckedClaim]]:
        """Yields each claim's result, starting with those that have figures, dates or names.

        A supported claim is yielded again once its citations are checked.
        """
        ordered = sorted(claims, key=lambda c: all(found.loose for found in extract(c.statement, c.language)))
        passed = []
        for first in range(0, len(ordered), _CLAIMS_AT_ONCE):
            for finding in examine(ordered[first : first + _CLAIMS_AT_ONCE], self.sources, self.question):
                result = self._decide(finding)
                yield finding.claim, result
                if result.is_supported:
                    passed.append((finding, result))
        for finding, result in passed:
            supporters = supporting_sources(finding, self.sources, self.question)
            evidence = self._grounds(finding, supporters)
            yield (
                finding.claim,
                replace(result, supported_by=supporters, evidence=evidence or result.evidence),
            )

    def _grounds(self, finding: Finding, supporters: Sequence[int]) -> tuple[Evidence, ...]:
        """What each supporting source says of the claim, without the sentences only read beside it."""
        window, passages = finding.window, self.sources.passages
        # Across languages no shared word tells which sentences were needed.
        translated = passages[window.best[0]].language != finding.claim.language
        needed = window.whole if translated else window.needed
        numbers = [n for n in needed if passages[n].evidence.source + 1 in supporters]
        for source in supporters:
            own = [n for n in window.candidates if passages[n].evidence.source + 1 == source]
            numbers += own[:1] if set(own).isdisjoint(numbers) else []
        shown = dict.fromkeys([*numbers, *with_context(numbers, self.sources)])
        return tuple(passages[number].evidence for number in shown)

    def _decide(self, finding: Finding) -> CheckedClaim:
        signals, combiner = measure(finding, self.sources), fitted_combiner()
        if self.strict and may_overreach(finding, self.sources):
            signals = replace(signals, overreaches=True)
        threshold = max(combiner.threshold, _STRICT_THRESHOLD) if self.strict else combiner.threshold
        votes, confidence = signals.votes, 0.0
        if not signals.vetoed:
            opinion = self._ask_judge(finding)
            votes = votes if opinion is None else votes | {"judge": opinion}
            confidence = combiner.probability(signals.features, _JUDGE_WEIGHT if opinion else 0.0)
            if opinion is False:
                confidence = min(confidence, combiner.threshold / 2)
        rivals = [veto.rival for veto in finding.literals.vetoes if veto.rival is not None]
        verdict = _verdict(signals, confidence >= threshold, bool(rivals))
        shown = dict.fromkeys(
            [*rivals, *finding.window.whole, *with_context(finding.window.whole, self.sources)]
        )
        evidence = tuple(self.sources.passages[number].evidence for number in shown)
        supporters = dict.fromkeys(item.source + 1 for item in evidence if verdict is Verdict.SUPPORTED)
        return replace(
            self.without_models(finding.claim),
            verdict=verdict,
            confidence=confidence,
            evidence=evidence,
            correction=evidence[0].text if verdict is Verdict.CONTRADICTED else None,
            supported_by=tuple(supporters),
            votes=votes,
            alignment=signals.alignment,
        )

    def _ask_judge(self, finding: Finding) -> bool | None:
        if self.judge is None:
            return None
        if time.monotonic() >= self.deadline:
            raise inference.InferenceTimeout("There was no time left for the judge.")
        return self.judge(finding.claim.statement, premise(finding.window.whole, self.sources))


def _verdict(signals: Signals, passes: bool, has_rival: bool) -> Verdict:
    if passes:
        return Verdict.SUPPORTED
    return Verdict.CONTRADICTED if signals.contradicts(has_rival) else Verdict.UNSUPPORTED
