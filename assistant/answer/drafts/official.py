"""An official answer as a reply: its whole text, quoted from its document."""

from collections.abc import Iterator

from assistant.answer.drafts.quotations import render
from assistant.answer.types.blocks import Block, Quotation, QuotedLine, Source
from assistant.answer.types.phrases import say
from assistant.answer.types.reply import Author, Reply
from assistant.documents.visibility import shown_chunks
from assistant.official.matching import Match
from retrieval.search.hits import Hit
from tenancy.viewer import Viewer
from verification.models import OFFICIAL, Answer


def passages_of(viewer: Viewer, match: Match, trust_threshold: float) -> list[Hit]:
    """All of the answer's passages as the viewer is shown them, or none."""
    chunks = shown_chunks(viewer, document=match.official.document_id, born_of=None)[:]
    if any(chunk.trust_score < trust_threshold or chunk.partial for chunk in chunks):
        return []
    return [Hit(chunk, 0, [], 0, relevance=match.probability) for chunk in chunks]


def official_reply(match: Match, hits: list[Hit], language: str) -> Reply | None:
    rendered = render([Block(tuple(_lines(hits)))], match.probability)
    if rendered is None:
        return None
    official = match.official
    verifier = official.verified_by.shown_name if official.verified_by else say("staff", language)
    day = say("day", language, day=official.verified_at)
    return Reply(
        Answer.Status.ANSWERED,
        rendered.draft.text,
        sources=rendered.draft.sources,
        verification=rendered.verification,
        confidence=match.probability,
        factuality=1,
        notes=[say("official", language, name=verifier, day=day)],
        author=Author(model=OFFICIAL, relevances=(match.probability,)),
        official={
            "id": str(official.pk),
            "verified_by": verifier,
            "verified_at": official.verified_at.isoformat(),
            "sources": [str(each.document_id) for each in official.sources.all()],
        },
    )


def _lines(hits: list[Hit]) -> Iterator[QuotedLine]:
    read_to = -1  # passages overlap, and each sentence is said once
    for hit in hits:
        chunk, source = hit.chunk, Source(hit, hit.chunk.text)
        for line in chunk.lines:
            fresh = [n for n in line.numbers if chunk.start + chunk.sentences[n].start >= read_to]
            if quotations := tuple(Quotation(source, text, is_key=True) for text in chunk.wording(fresh)):
                yield QuotedLine(quotations, "paragraph" if line.role == "heading" else line.role, line.depth)
        read_to = chunk.end
