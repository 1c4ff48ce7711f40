"""Feedback and settled conflicts of chunks that a new version drops. They return with their text."""

import hashlib
from collections import defaultdict
from typing import Any

from django.db.models import Q, QuerySet

from retrieval.models import Chunk, Document
from retrieval.text.words import words
from tenancy.batches import batched, update_rows
from trust.links.settlements import sides_of
from trust.links.ties import Side
from trust.links.upkeep import follow_links
from trust.models import Link, Relation, Resolution, Shelved, Signal
from trust.models.links import touching

_OF_SIGNAL = ("kind", "by_expert", "score_before", "breakdown_before")
_TIMES = ("created_at", "renewed_at")


def put_away(document: Document, leaving: QuerySet[Chunk]) -> None:
    site_id, rows = document.site_id, []
    for signal in Signal.objects.of_tenant(site_id).filter(chunk__in=leaving).select_related("chunk"):
        said = {name: getattr(signal, name) for name in _OF_SIGNAL} | {"text": _body(signal.chunk)}
        said |= {name: getattr(signal, name).isoformat() for name in _TIMES}
        rows.append(Shelved(site_id=site_id, document=document, user_id=signal.user_id, said=said))
    settled = Link.objects.of_tenant(site_id).exclude(resolution=Resolution.OPEN)
    for link in settled.filter(touching(leaving)).select_related("first", "second"):
        one, other = sorted(sides_of(link), key=lambda side: side.chunk.pk != link.winner_id)
        said = {
            "sides": [[_digest(side.text), _digest(*side.chunk.heading_path)] for side in (one, other)],
            "resolution": link.resolution,
            "resolved_at": link.resolved_at and link.resolved_at.isoformat(),
        }
        ends = {"document_id": one.chunk.document_id, "other_id": other.chunk.document_id}
        rows.append(Shelved(site_id=site_id, user_id=link.resolved_by_id, said=said, **ends))
    Shelved.objects.bulk_create(rows)


def bring_back(document: Document) -> set[int]:
    """Restores the signals and settlements whose text is back. Returns the chunk ids that got signals."""
    shelved = Shelved.objects.of_tenant(document.site_id).filter(Q(document=document) | Q(other=document))
    signals, conflicts = list(shelved.filter(other=None)), list(shelved.exclude(other=None).order_by("pk"))
    bodies = {_body(chunk): chunk for chunk in document.chunks.all()} if signals else {}
    back = [(row, bodies[row.said["text"]]) for row in signals if row.said["text"] in bodies]
    for batch in batched(back):
        _restore_signals(document.site_id, batch)
    ends = {pk for row in conflicts for pk in (row.document_id, row.other_id)}
    sentences = _sentences_of(
        Chunk.objects.of_tenant(document.site_id).filter(document__in=ends, published=True)
    )
    linked = {pk for row in conflicts for pk in _restore_conflict(row, sentences)}
    follow_links(document.site_id, linked, "conflict_settled")
    return {chunk.pk for _, chunk in back}


def _restore_signals(site_id: int, back: list[tuple[Shelved, Chunk]]) -> None:
    standing = Signal.objects.of_tenant(site_id).filter(chunk__in=[chunk for _, chunk in back])
    taken: set[tuple[int, int | None, str]] = set(standing.values_list("chunk", "user", "kind"))
    restored = []
    for row, chunk in back:
        key = (chunk.pk, row.user_id, row.said["kind"])
        if not (row.user_id and key in taken):
            taken.add(key)
            fields = {name: row.said[name] for name in _OF_SIGNAL}
            restored.append((Signal(site_id=site_id, chunk=chunk, user_id=row.user_id, **fields), row.said))
    Signal.objects.bulk_create(signal for signal, _ in restored)
    update_rows(Signal, ({"pk": each.pk} | {name: said[name] for name in _TIMES} for each, said in restored))
    Shelved.objects.of_tenant(site_id).filter(pk__in=[row.pk for row, _ in back]).delete()


def _sentences_of(chunks: QuerySet[Chunk]) -> dict[tuple[Any, str], list[Side]]:
    sentences = defaultdict(list)
    for chunk in chunks:
        for side in (Side(chunk, number) for number in range(len(chunk.sentences))):
            sentences[chunk.document_id, _digest(side.text)].append(side)
    return sentences


def _restore_conflict(row: Shelved, sentences: dict[tuple[Any, str], list[Side]]) -> set[int]:
    ends = []
    for document_id, (text, headings) in zip((row.document_id, row.other_id), row.said["sides"], strict=True):
        found = sentences.get((document_id, text), [])
        ends.append([each for each in found if _digest(*each.chunk.heading_path) == headings] or found)
    if not all(ends):
        return set()
    for winner, other in ((one, other) for one in ends[0] for other in ends[1] if one.chunk != other.chunk):
        link = Link.between(winner.chunk, winner.number, other.chunk, other.number, Relation.CONTRADICTS)
        place = {
            name: getattr(link, name) for name in ("first", "second", "first_sentence", "second_sentence")
        }
        decision = {name: row.said[name] for name in ("resolution", "resolved_at")}
        decision["winner"] = None if row.said["resolution"] == Resolution.NO_CONFLICT else winner.chunk
        decision |= {"relation": Relation.CONTRADICTS, "resolved_by_id": row.user_id}
        Link.objects.of_tenant(row.site_id).update_or_create(site_id=row.site_id, defaults=decision, **place)
    row.delete()
    return {side.chunk.pk for sides in ends for side in sides}


def _body(chunk: Chunk) -> str:
    return _digest(*chunk.wording((n for n, each in enumerate(chunk.sentences) if each.kind != "heading")))


def _digest(*texts: str) -> str:
    return hashlib.sha256(" ".join(words(" ".join(texts))).encode()).hexdigest()[:16]
