"""The check flow: verifying a text against given sources or against the documents."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from assistant.answer.drafts.judge import configured_judge
from assistant.answer.evidence.conflicts import other_sides, set_aside_outranked
from assistant.answer.guards.mediator import origin_of
from assistant.answer.types.blocks import Source
from assistant.documents.visibility import filters_for, shown_chunks
from defense.findings import Finding
from defense.hallucinations import Origin, Reading, find_hallucinations
from defense.policy import hidden_from_models, rules_for
from feedback.budgets import within_budget
from retrieval.masks import MASK
from retrieval.models import Chunk
from retrieval.search.hits import Hit
from retrieval.search.hybrid import CONTENDER_MARGIN, find
from retrieval.search.query import parse_query
from tenancy.viewer import Viewer
from trust.formulas import least_passing
from verification.verifier import CheckedClaim, Verdict, Verification, statements_in, verify
from verification.verifier.markup import blank_marks

_PASSAGES = 4  # passages retrieved for each claim
_ON_TOPIC = -5.0  # the least reranker logit: search accepts lower, but the verifier expects related sources

Span = tuple[int, int]


@dataclass(frozen=True)
class Checked:
    """A check's result. If it used the documents, evidence offsets are in `chunks[evidence.source].text`."""

    verification: Verification
    chunks: list[Chunk] = field(default_factory=list)  # as the viewer is shown them
    conflicts: list[Source] = field(default_factory=list)  # sentences that contradict the supported claims
    patterns: list[Finding] = field(default_factory=list)


def check_text(
    viewer: Viewer,
    answer: str,
    sources: Sequence[str] | None = None,
    question: str | None = None,
    trust_threshold: float = 0,
    earlier_answers: Sequence[str] = (),
) -> Checked:
    """Checks each claim against `sources` or, with None, against the documents that the viewer may read."""
    if sources is not None:
        verification = _verify(viewer, answer, sources, question)
        origins = [Origin(text) for text in sources]
        reading = Reading(answer, verification.claims, origins, question or "", earlier_answers)
        return Checked(verification, patterns=find_hallucinations(reading))
    statements, trust_threshold = _statements(answer, question), least_passing(trust_threshold)
    # A short reply, such as "45 days", is only found by what was asked.
    found = _look_up(viewer, [*statements.values(), *filter(None, [question])], trust_threshold)
    passages = _within_limit(_current(viewer, found.values(), trust_threshold))
    verification = _verify(viewer, answer, [passage.text for passage in passages], question)
    if not (question and found[question]):
        verification = _failing(verification, [span for span, text in statements.items() if not found[text]])
    chunks = [passage.hit.chunk for passage in passages]
    claims = tuple(_placed(claim, passages) for claim in verification.claims)
    conflicts = other_sides(viewer, [claim for claim in claims if claim.is_supported], passages)
    unmarked, origins = [replace(c, cited=()) for c in verification.claims], list(map(origin_of, passages))
    patterns = find_hallucinations(
        Reading(blank_marks(answer), unmarked, origins, question or "", earlier_answers)
    )
    return Checked(replace(verification, claims=claims), chunks, conflicts, patterns)


def _verify(viewer: Viewer, answer: str, sources: Sequence[str], question: str | None) -> Verification:
    with hidden_from_models(rules_for(viewer)), within_budget(viewer.site_id):
        return verify(answer, sources, question, judge=configured_judge())


def _statements(answer: str, question: str | None) -> dict[Span, str]:
    statements = statements_in(answer, question or "")
    if len(statements) > (limit := settings.LASTRO_MAX_CHECKED_CLAIMS):
        cause = _("This text makes %(count)d claims, and the limit is %(limit)d. Check it in parts.")
        raise ValidationError({"answer": cause % {"count": len(statements), "limit": limit}})
    return statements


def _look_up(viewer: Viewer, queries: list[str], trust_threshold: float) -> dict[str, list[Hit]]:
    rules, filters, found = rules_for(viewer), filters_for(viewer, trust_threshold), {}
    for query in dict.fromkeys(queries):
        hits = find(viewer, parse_query(rules.mask(query)), _PASSAGES, filters, CONTENDER_MARGIN).hits
        found[query] = [hit for hit in hits if hit.logit >= _ON_TOPIC and not hit.aside]
    return found


def _current(viewer: Viewer, rankings: Iterable[list[Hit]], trust_threshold: float) -> list[Source]:
    """Returns the passages with outranked sentences replaced, so that an old rule can't confirm a claim."""
    # Each claim's best passage comes before any claim's second.
    hits = {hit.chunk.pk: hit for rank in zip_longest(*rankings) for hit in rank if hit}
    leaders = set_aside_outranked(viewer, list(hits.values()), trust_threshold)
    unfound = {side.chunk.pk for side in leaders.values()} - hits.keys()
    leading = [Hit(chunk, 0, [], 0) for chunk in shown_chunks(viewer, pk__in=unfound)[:]]
    set_aside_outranked(viewer, leading, trust_threshold)
    return [Source(hit, _readable(hit.chunk)) for hit in [*leading, *hits.values()] if hit.chunk.current_text]


def _readable(chunk: Chunk) -> str:
    """Returns the chunk's current text under its title and headings, which often name its subject."""
    names = dict.fromkeys([chunk.document.title, *chunk.headings])
    heading = " > ".join(" ".join(name.split()) for name in names if not chunk.text.startswith(name))
    return f"# {heading}\n\n{chunk.current_text}" if heading else chunk.current_text


def _within_limit(passages: list[Source]) -> list[Source]:
    room, kept = settings.LASTRO_MAX_VERIFY_SOURCES_LENGTH, []
    for passage in passages:
        if (room := room - len(passage.text)) >= 0:
            kept.append(passage)
    return kept


def _failing(verification: Verification, unfound: list[Span]) -> Verification:
    """Marks claims that found no passage as unsupported, since other claims' passages can fool the models."""

    def judged(claim: CheckedClaim) -> CheckedClaim:
        if claim.votes.get("quotation") or (claim.start, claim.end) not in unfound:
            return claim
        return CheckedClaim(
            claim.text, claim.start, claim.end, Verdict.UNSUPPORTED, 0.0, sentence=claim.sentence
        )

    claims = tuple(map(judged, verification.claims))
    return replace(
        verification, claims=claims, score=verification.score if claims == verification.claims else 0.0
    )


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
