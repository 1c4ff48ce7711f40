"""The check flow: verifying a text against given sources or against the documents."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

import inference
from assistant.answer.drafts.judge import configured_judge
from assistant.answer.evidence.conflicts import other_sides
from assistant.answer.evidence.for_claims import passages_for
from assistant.answer.evidence.scope import Scope
from assistant.answer.evidence.source_texts import source_texts
from assistant.answer.guards.mediator import origin_of
from assistant.answer.types.blocks import Source
from defense.findings import Finding
from defense.hallucinations import Origin, Reading, find_hallucinations
from defense.policy import hidden_from_models, rules_for
from feedback.budgets import within_budget
from retrieval.masks import MASK
from retrieval.models import Chunk
from tenancy.models import Site
from tenancy.viewer import Viewer
from trust.formulas import least_passing
from verification.verifier import CheckedClaim, Claim, SourceText, Verdict, Verification, claims_in, verify
from verification.verifier.markup import blank_marks

# The shares of the time left that a step may use, so that the claims it reached still get the next steps.
_FOR_SEARCH, _FOR_VERIFYING = 0.4, 0.9


@dataclass(frozen=True)
class Checked:
    """A check's result. If it used the documents, evidence offsets are in `chunks[evidence.source].text`."""

    verification: Verification
    chunks: list[Chunk] = field(default_factory=list)  # as the viewer is shown them
    conflicts: list[Source] = field(default_factory=list)  # sentences that contradict the supported claims
    patterns: list[Finding] = field(default_factory=list)

    @property
    def notes(self) -> list[str]:
        return why_unverified(
            [each.verdict for each in self.verification.claims], self.verification.out_of_time
        )


def why_unverified(verdicts: Sequence[Verdict], out_of_time: bool) -> list[str]:
    if not (count := verdicts.count(Verdict.UNVERIFIED)):
        return []
    if out_of_time:
        note = _("Time ran out with %(count)d of %(total)d claims not checked. Check the rest in parts.")
    else:
        note = _("A failure left %(count)d of %(total)d claims not checked. Try again in a moment.")
    return [note % {"count": count, "total": len(verdicts)}]


def check_text(
    viewer: Viewer,
    answer: str,
    sources: Sequence[str] | None = None,
    question: str | None = None,
    trust_threshold: float = 0,
    earlier_answers: Sequence[str] = (),
) -> Checked:
    """Checks each claim against `sources` or, with none, against the documents that the viewer may read.

    Under `inference.time_limit`, the claims that it does not reach are `unverified`.
    """
    if sources:
        day_first = Site.objects.get(pk=viewer.site_id).day_first
        texts = [SourceText(text, day_first=day_first) for text in sources]
        verification = _verify(viewer, answer, texts, question)
        origins = [Origin(text) for text in sources]
        reading = Reading(answer, verification.claims, origins, question or "", earlier_answers)
        return Checked(verification, patterns=find_hallucinations(reading))
    scope = Scope(viewer, least_passing(trust_threshold))
    found = passages_for(
        scope, _claims(answer, question), question or "", _FOR_SEARCH * inference.seconds_left()
    )
    passages = found.sources
    verification = _verify(viewer, answer, source_texts(passages), question, found.up_to)
    chunks = [passage.hit.chunk for passage in passages]
    claims = tuple(_placed(claim, passages) for claim in verification.claims)
    conflicts = other_sides(viewer, [claim for claim in claims if claim.is_supported], passages)
    unmarked, origins = [replace(c, cited=()) for c in verification.claims], list(map(origin_of, passages))
    patterns = find_hallucinations(
        Reading(blank_marks(answer), unmarked, origins, question or "", earlier_answers)
    )
    return Checked(replace(verification, claims=claims), chunks, conflicts, patterns)


def _verify(
    viewer: Viewer, answer: str, sources: Sequence[SourceText], question: str | None, up_to: int | None = None
) -> Verification:
    with hidden_from_models(rules_for(viewer)), within_budget(viewer.site_id):
        seconds = _FOR_VERIFYING * inference.seconds_left()
        return verify(answer, sources, question, seconds=seconds, judge=configured_judge(), up_to=up_to)


def _claims(answer: str, question: str | None) -> list[Claim]:
    claims = claims_in(answer, question or "")
    if len(claims) > (limit := settings.LASTRO_MAX_CHECKED_CLAIMS):
        cause = _("This text makes %(count)d claims, and the limit is %(limit)d. Check it in parts.")
        raise ValidationError({"answer": cause % {"count": len(claims), "limit": limit}})
    return claims


def _placed(claim: CheckedClaim, passages: list[Source]) -> CheckedClaim:
    """Makes the claim's evidence offsets relative to the chunk, dropping evidence in the added heading."""
    evidence = []
    for each in claim.evidence:
        read, chunk = passages[each.source].text, passages[each.source].hit.chunk
        if (start := each.start - (len(read) - len(chunk.current_text))) >= 0:
            at = chunk.text.find(each.text, start)
            evidence += [replace(each, start=at, end=at + len(each.text))] if at >= 0 else []
    correction = evidence[0].text if claim.correction and evidence else claim.correction
    if correction and MASK in correction:  # the masked value may well agree with the claim
        claim, correction = replace(claim, verdict=Verdict.UNSUPPORTED), None
    # The text's own [n] marks refer to a list of sources that we never saw.
    return replace(claim, evidence=tuple(evidence), correction=correction, cited=())
