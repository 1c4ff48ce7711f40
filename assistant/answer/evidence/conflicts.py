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
from trust.links.precedence import prevailing
from trust.links.ties import Side, Tie, visible_ties
from verification.flags import Flag
from verification.verifier import CheckedClaim

_OUTRANKED = "outranked"  # a reason to retire a sentence for this answer alone; never saved
_NEARLY_AS_CLOSE = 0.1  # how far a sentence's cosine may be below the best in its chunk
_MOST_SHOWN = 5

Key = tuple[int, int]


def set_aside_outranked(
    viewer: Viewer, hits: list[Hit], trust_threshold: float, as_said: bool = False
) -> dict[Key, Side]:
    """Retires outranked sentences in these hits, in memory only. Returns the side that prevails over each.

    With `as_said`, only what staff have settled gives way.
    """
    leaders = leaders_of(viewer, hits, trust_threshold, as_said)
    chunks = {hit.chunk.pk: hit.chunk for hit in hits}
    for chunk_id, number in leaders:
        chunks[chunk_id].retired_sentences.setdefault(_OUTRANKED, []).append(number)
    return leaders


def leaders_first(viewer: Viewer, hits: list[Hit]) -> list[Hit]:
    """Reorders search hits so that one found for an outranked sentence follows the hit that prevails."""
    by_id, ahead = {hit.chunk.pk: hit for hit in hits}, defaultdict(list)
    for (chunk_id, number), side in leaders_of(viewer, hits, 0).items():
        cosines = by_id[chunk_id].sentence_cosines
        if side.chunk.pk in by_id and cosines[number] >= max(cosines) - _NEARLY_AS_CLOSE:
            ahead[chunk_id].append(by_id[side.chunk.pk])
    return list(dict.fromkeys(each for hit in hits for each in [*ahead[hit.chunk.pk], hit]))


def leaders_of(
    viewer: Viewer, hits: list[Hit], trust_threshold: float, as_said: bool = False
) -> dict[Key, Side]:
    """Maps each outranked sentence, as (chunk id, sentence number), to the side that prevails over it."""
    ties = visible_ties(viewer, {hit.chunk.pk for hit in hits if hit.chunk.pk})
    disputed = {
        tie.ours.key: tie.ours
        for each in ties.values()
        for tie in each
        if tie.is_lost or (tie.is_open_conflict and not as_said)
    }
    return prevailing(viewer, disputed.values(), trust_threshold)


def with_other_sides(viewer: Viewer, reply: Reply, language: str) -> Reply:
    """Adds the sentences that contradict those that the reply rests on.

    The reply goes to review unless each conflict is one of an earlier source with a later one.
    """
    ties = _disputes(viewer, reply.verification.claims if reply.verification else (), reply.sources)
    if not ties:
        return reply
    is_open = any(not (tie.supersedes or tie.is_superseded) for tie in ties)
    answered = {tie.ours.key for tie in ties}
    is_outdated = any(tie.is_superseded and tie.theirs.key not in answered for tie in ties)
    note = "conflict" if is_open else "superseded" if is_outdated else "supersedes"
    return replace(
        reply,
        conflicts=_shown(viewer, ties)[:_MOST_SHOWN],
        notes=[*reply.notes, say(note, language)],
        flags=reply.flags | {Flag.CONFLICT} if is_open else reply.flags,
        is_outdated=is_outdated,
    )


def other_sides(viewer: Viewer, claims: Iterable[CheckedClaim], passages: list[Source]) -> list[Source]:
    """The sentences in open conflict with these claims' evidence, most trusted first."""
    return _shown(viewer, _disputes(viewer, claims, passages))


def _disputes(viewer: Viewer, claims: Iterable[CheckedClaim], passages: list[Source]) -> list[Tie]:
    used: dict[int, list[str]] = defaultdict(list)
    for claim in claims:
        for evidence in claim.evidence:
            used[passages[evidence.source].hit.chunk.pk].append(evidence.text)
    sources = {source.hit.chunk.pk: source.hit for source in passages}
    return [
        tie
        for chunk_id, ties in visible_ties(viewer, used.keys() - {None}).items()
        for tie in ties
        if tie.is_open_conflict
        and _is_among(sources[chunk_id].sentence_texts[tie.ours.number], used[chunk_id])
    ]


def _shown(viewer: Viewer, ties: list[Tie]) -> list[Source]:
    # Where an answer quotes both sides, the later one needs no second showing.
    answered = {tie.ours.key for tie in ties}
    others = {tie.theirs.key for tie in ties if not (tie.is_superseded and tie.theirs.key in answered)}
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
