"""Conflicts in answers: the side that prevails leads, and the other is shown beside the answer."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from assistant.answer.types.blocks import Source
from assistant.answer.types.phrases import say
from assistant.answer.types.reply import Reply
from assistant.documents.visibility import shown_chunks
from retrieval.search.hits import Hit
from tenancy.viewer import Viewer
from trust.links.precedence import leader
from trust.links.ties import Side, visible_ties
from verification.flags import Flag
from verification.verifier import CheckedClaim

_OUTRANKED = "outranked"  # a reason to retire a sentence for this answer alone; never saved
_NEARLY_AS_CLOSE = 0.1  # how far a sentence's cosine may be below the best in its chunk
_MOST_SHOWN = 5

Key = tuple[int, int]


def set_aside_outranked(viewer: Viewer, hits: list[Hit], trust_threshold: float) -> dict[Key, Side]:
    """Retires outranked sentences in these hits, in memory only. Returns the side that prevails over each."""
    leaders, chunks = _leaders(viewer, hits, trust_threshold), {hit.chunk.pk: hit.chunk for hit in hits}
    for chunk_id, number in leaders:
        chunks[chunk_id].retired_sentences.setdefault(_OUTRANKED, []).append(number)
    return leaders


def leaders_first(viewer: Viewer, hits: list[Hit]) -> list[Hit]:
    """Reorders search hits so that one found for an outranked sentence follows the hit that prevails."""
    by_id, ahead = {hit.chunk.pk: hit for hit in hits}, defaultdict(list)
    for (chunk_id, number), side in _leaders(viewer, hits, 0).items():
        cosines = by_id[chunk_id].sentence_cosines
        if side.chunk.pk in by_id and cosines[number] >= max(cosines) - _NEARLY_AS_CLOSE:
            ahead[chunk_id].append(by_id[side.chunk.pk])
    return list(dict.fromkeys(each for hit in hits for each in [*ahead[hit.chunk.pk], hit]))


def _leaders(viewer: Viewer, hits: list[Hit], trust_threshold: float) -> dict[Key, Side]:
    """Maps each outranked sentence, as (chunk id, sentence number), to the side that prevails over it."""
    ties = visible_ties(viewer, {hit.chunk.pk for hit in hits if hit.chunk.pk})
    disputed = {t.ours.key: t.ours for each in ties.values() for t in each if t.is_open_conflict or t.is_lost}
    leaders = {key: leader(viewer, side, trust_threshold) for key, side in disputed.items()}
    return {key: side for key, side in leaders.items() if side.key != key}


def with_other_sides(viewer: Viewer, reply: Reply, language: str) -> Reply:
    """Adds the sentences that contradict those that the reply rests on, and sends it to review."""
    conflicts = other_sides(viewer, reply.verification.claims if reply.verification else (), reply.sources)
    if not conflicts:
        return reply
    notes = [*reply.notes, say("conflict", language)]
    return replace(reply, conflicts=conflicts[:_MOST_SHOWN], notes=notes, flags=reply.flags | {Flag.CONFLICT})


def other_sides(viewer: Viewer, claims: Iterable[CheckedClaim], passages: list[Source]) -> list[Source]:
    """The sentences in open conflict with these claims' evidence, most trusted first."""
    used: dict[int, list[str]] = defaultdict(list)
    for claim in claims:
        for evidence in claim.evidence:
            used[passages[evidence.source].hit.chunk.pk].append(evidence.text)
    sources = {source.hit.chunk.pk: source.hit for source in passages}
    others = {
        tie.theirs.key
        for chunk_id, ties in visible_ties(viewer, used.keys() - {None}).items()
        for tie in ties
        if tie.is_open_conflict
        and _is_among(sources[chunk_id].sentence_texts[tie.ours.number], used[chunk_id])
    }
    if not others:
        return []
    chunks = shown_chunks(viewer, pk__in=[chunk_id for chunk_id, _ in others])[:]
    hits = [Hit(chunk, 0, [], 0) for chunk in sorted(chunks, key=lambda each: (-each.trust_score, each.pk))]
    return [
        Source(hit, hit.sentence_texts[number])
        for hit in hits
        for chunk_id, number in sorted(others)
        if chunk_id == hit.chunk.pk
    ]


def _is_among(sentence: str, evidence: list[str]) -> bool:
    return any(sentence in text or text in sentence for text in evidence)
