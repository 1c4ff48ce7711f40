"""Storing an answer with its claims and citations."""

from django.conf import settings
from django.db import transaction

from assistant.answering.reply import Reply
from retrieval.models import Chunk
from retrieval.search.hits import Hit
from retrieval.spaces import active_space
from tenancy.viewer import Viewer
from verification.models import Answer, Citation, Claim
from verification.verifier import CheckedClaim


@transaction.atomic
def record_answer(
    viewer: Viewer, question: str, language: str, reply: Reply, timings: dict[str, int]
) -> Answer:
    claims = reply.verification.claims if reply.verification else ()
    answer = Answer.objects.create(
        site_id=viewer.site_id,
        user_id=viewer.user_id,
        question=question,
        language=language,
        route=reply.route,
        status=reply.status,
        text=reply.text,
        notes=reply.notes,
        raw_confidence=reply.confidence,
        confidence=reply.confidence,
        support_ratio=reply.verification.support_ratio if reply.verification else 0,
        factuality=reply.factuality,
        provider=reply.author.provider,
        model=reply.author.model,
        fallback_used=reply.author.fallback_used,
        input_tokens=reply.author.input_tokens,
        output_tokens=reply.author.output_tokens,
        made_with={
            "embedding_model": active_space().model,
            "reranker_model": settings.LASTRO_RERANKER_MODEL,
            "entailment_model": settings.LASTRO_ENTAILMENT_MODEL,
        },
        timings=timings,
    )
    Claim.objects.bulk_create(_claim(answer, claim) for claim in claims)
    Citation.objects.bulk_create(_citations(answer, reply, claims))
    return answer


def _claim(answer: Answer, claim: CheckedClaim) -> Claim:
    return Claim(
        site_id=answer.site_id,
        answer=answer,
        text=claim.text,
        start=claim.start,
        end=claim.end,
        verdict=claim.verdict,
        confidence=claim.confidence,
        evidence=[
            {"n": e.source + 1, "start": e.start, "end": e.end, "text": e.text} for e in claim.evidence
        ],
        source_valid=claim.source_valid,
        correction=claim.correction or "",
        votes=dict(claim.votes),
    )


def _citations(answer: Answer, reply: Reply, claims: tuple[CheckedClaim, ...]) -> list[Citation]:
    cited = {number for claim in claims for number in claim.cited}
    citations = []
    for n, source in enumerate(reply.sources, 1):
        spans = sorted({(e.start, e.text) for claim in claims for e in claim.evidence if e.source == n - 1})
        use = Citation.Use.CITED if n in cited else Citation.Use.CONSULTED
        citations.append(_citation(answer, use, n, source.hit, [text for _, text in spans]))
    for n, hit in enumerate(reply.nearest, len(citations) + 1):
        closest = hit.sentence_texts[hit.sentence_cosines.index(max(hit.sentence_cosines))]
        citations.append(_citation(answer, Citation.Use.NEAREST, n, hit, [closest]))
    return citations


def _citation(answer: Answer, use: Citation.Use, n: int, hit: Hit, quoted: list[str]) -> Citation:
    chunk, document = hit.chunk, hit.chunk.document
    return Citation(
        site_id=answer.site_id,
        answer=answer,
        use=use,
        n=n,
        chunk=chunk,
        document=document,
        external_id=document.external_id,
        title=document.title,
        published_at=document.published_at,
        quote=_covering(chunk, quoted),
        location=_location(chunk, quoted),
        relevance=hit.relevance,
        trust_score=chunk.trust_score,
        trust_breakdown=chunk.trust_breakdown,
    )


def _covering(chunk: Chunk, quoted: list[str]) -> str:
    """One unbroken stretch of the chunk that has all that was quoted, so that a reader can find it."""
    spans = [(start, start + len(text)) for text in quoted if (start := chunk.text.find(text)) >= 0]
    if not spans:
        return " ".join(quoted)
    return chunk.text[min(start for start, _ in spans) : max(end for _, end in spans)]


def _location(chunk: Chunk, quoted: list[str]) -> dict[str, str | int]:
    """A chunk can span pages or lines, so the citation takes the place of what it quotes."""
    start = max(chunk.text.find(quoted[0]), 0) if quoted else 0
    return chunk.location | next((s.location for s in chunk.sentences if s.end > start), {})
