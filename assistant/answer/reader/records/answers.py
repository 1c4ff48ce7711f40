"""Choosing how minutes or mail answer a question: in brief, by topic, or over time."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import timedelta
from uuid import UUID

from django.db.models import Q

from assistant.answer.evidence.conflicts import leaders_of
from assistant.answer.evidence.occasions import Occasion
from assistant.answer.evidence.scope import Scope
from assistant.answer.reader.assessment import ANSWERED_FROM, Assessment
from assistant.answer.reader.records import digests
from assistant.answer.reader.records.entries import Entry, entries_of, labelled, sections
from assistant.answer.reader.records.series import through_meetings
from assistant.answer.reader.records.threads import thread_summary, through_thread
from assistant.answer.reader.records.topic import Topic
from assistant.answer.types.blocks import Block
from retrieval.models import Chunk, Document, DocumentKind
from retrieval.text import meetings
from retrieval.text.words import fold

_SURE_OF_DIGEST = 0.75
_MOST_CHUNKS, _MOST_DIGESTED, _MOST_MESSAGES = 120, 4, 40
_BEST_MATCHES, _NEWEST_MATCHES = 16, 12
_HITS_CONSIDERED = 5
_TELLING_SUBJECT, _SAME_SUBJECT = 25, 55  # characters
_NEAR = timedelta(days=14)
_REPLY_MARKS = re.compile(r"^(?:\w{2,3}: )+")


@dataclass(frozen=True)
class Told:
    blocks: list[Block]
    confidence: float


def in_brief(scope: Scope, occasion: Occasion, language: str) -> Told | None:
    """Answers a question that asks for the selected meetings or messages, or a usual part, and no topic."""
    question = fold(occasion.question)
    parts, ids = meetings.parts_asked(question), occasion.document_ids
    if meetings.topic_words(question) or (re.search(r"\b(?:who|quem)\b", question) and not parts):
        return None
    shown, blocks = ids[-_MOST_DIGESTED:], []
    for pk in shown:
        own = sections(scope, scope.chunks(_MOST_CHUNKS, document=pk, born_of=None))
        room = digests.ROOM // min(len(shown), 2)
        if not own:
            continue
        if own[0].hits[0].chunk.document.is_message:
            blocks += thread_summary(entries_of(own), language)
        elif meetings.ASKS_WHEN_OR_WHERE.search(question):
            blocks += labelled(digests.opening(own), language)
        elif excerpts := digests.parts_of(own, parts, room):
            blocks += labelled(excerpts, language)
        elif meetings.ATTENDANCE not in parts:
            blocks += labelled(digests.summary(own, room), language)
    if blocks and len(ids) > len(shown):
        blocks[-1] = replace(blocks[-1], is_cut=True)
    return Told(blocks, _SURE_OF_DIGEST) if blocks else None


def by_topic(scope: Scope, part: Assessment, selected: Collection[UUID] = ()) -> Told | None:
    """Answers from the series or thread that the best passage is in. Returns None if it is in neither."""
    is_sure = part.confidence >= ANSWERED_FROM
    hits = [hit for hit in part.found.hits if not hit.aside and hit.chunk.pk]
    leads = [hit.chunk for hit in hits[: 1 if is_sure else _HITS_CONSIDERED]]
    records = [each.document for each in leads if _is_own_text_of_record(each)]
    if not records or (part.about_another and not selected and is_sure):
        return None
    topic, scope = Topic(part), replace(scope, as_said=True)
    families = {each.series or each.thread: each for each in records}.values()
    groups = [entries for each in families if (entries := _family(scope, part, each, selected))]
    if not groups:
        return None
    if not (groups := [each for each in groups if topic.has_versions(each)]):
        return Told([], 0) if is_sure else None
    best, entries = max(
        ((max(own, key=topic.score), own) for own in groups), key=lambda each: topic.score(each[0])
    )
    found = best
    if not (selected or topic.wants_history or topic.wants_summary):
        if not (prevailing := _prevailing(scope, best, entries)):
            return None
        best = prevailing
    if not best.document.is_message:
        as_timeline = topic.wants_history or (len(selected) > 1 and not topic.asked.expects)
        blocks, shown = through_meetings(topic, best, entries, as_timeline)
    elif topic.wants_summary or topic.wants_history:
        blocks, shown = thread_summary(entries, topic.asked.query.language), entries
    else:
        blocks, shown = through_thread(topic, best, entries)
    # The words of "and who does that?" leave out most of what it is about, so only the reader may decide.
    is_fragment = scope.follows_up and not selected
    confidence = part.confidence if is_fragment else topic.confidence(found, shown, bool(selected))
    return Told(blocks, confidence) if blocks and confidence >= ANSWERED_FROM else None


def _prevailing(scope: Scope, best: Entry, entries: list[Entry]) -> Entry | None:
    """The entry that outranks this one in a conflict, or itself. None if that is in another document."""
    leaders = leaders_of(scope.viewer, list(best.stretch.hits), scope.trust_threshold)
    ahead = [leaders[place].key for place in best.places if place in leaders]
    return next((each for each in entries if ahead[0] in each.places), None) if ahead else best


def _is_own_text_of_record(chunk: Chunk) -> bool:
    is_aside = chunk.is_quoted or bool(chunk.subject)
    return (chunk.document.is_meeting or chunk.document.is_message) and not is_aside


def _family(scope: Scope, part: Assessment, document: Document, selected: Collection[UUID]) -> list[Entry]:
    if document.is_message:
        chunks = scope.chunks(_MOST_CHUNKS, document__in=_thread(scope, document), born_of=None)
    elif 0 < len(selected) <= _MOST_DIGESTED:
        chunks = scope.chunks(_MOST_CHUNKS, document__in=selected, born_of=None)
    else:
        chunks = scope.chunks(pk__in=_matching_in_series(scope, part, document))
    # The hits' own chunks may have sentences set aside, which a history shows.
    known = [
        replace(hit, chunk=chunk) for chunk in chunks for hit in part.found.hits if hit.chunk.pk == chunk.pk
    ]
    signed = bool(meetings.ASKS_FOR_CONTACT.search(fold(part.found.query.text)))
    own = sections(scope, chunks, known, signed)
    # A roll call has every name and says nothing of anyone.
    is_asked = meetings.ATTENDANCE in meetings.parts_asked(part.found.query.text)
    return entries_of(
        each
        for each in own
        if is_asked or part.confidence >= ANSWERED_FROM or not digests.is_headed(each, meetings.ATTENDANCE)
    )


def _thread(scope: Scope, message: Document) -> list[UUID]:
    """The ids of its newest messages, with those that a participant sent anew under the same subject."""
    readable, threads = Document.objects.for_viewer(scope.viewer), {message.thread}
    subject = _REPLY_MARKS.sub("", message.title)[:_SAME_SUBJECT]
    if len(subject) >= _TELLING_SUBJECT and (sent := message.published_at):
        senders = readable.filter(thread=message.thread).values("author")
        near = readable.filter(author__in=senders, published_at__range=(sent - _NEAR, sent + _NEAR))
        threads.update(
            near.filter(title__icontains=subject).exclude(thread="").values_list("thread", flat=True)
        )
    documents = readable.filter(thread__in=threads).order_by("-published_at")[:_MOST_MESSAGES]
    return [message.pk, *(each.pk for each in documents if each.is_message)]


def _matching_in_series(scope: Scope, part: Assessment, meeting: Document) -> list[int]:
    """The ids of the series' chunks that match best or most lately, and of their neighbours."""
    of_site = Chunk.objects.of_tenant(scope.viewer.site_id).filter(born_of=None)
    others = Q(document__series=meeting.series) & ~Q(document__kind=DocumentKind.ARCHIVED)
    same = Q(document=meeting.pk) | (others if meeting.series else Q())
    scores, found = part.found.matches.scores, [hit.chunk.pk for hit in part.found.hits]
    matching = of_site.filter(same, pk__in=[*scores, *found]).order_by("-document__published_at")
    rows = list(matching.values_list("pk", "document", "position"))
    best = sorted(rows, key=lambda row: (row[0] not in found, -scores.get(row[0], 0)))[:_BEST_MATCHES]
    least = max((scores.get(row[0], 0) for row in rows), default=0) / 3
    newest = [row for row in rows if scores.get(row[0], 0) >= least][:_NEWEST_MATCHES]
    near = Q(pk__in=[])
    for _, document, position in {*best, *newest}:
        near |= Q(document=document, position__range=(position - 1, position + 1))
    return list(of_site.filter(near).values_list("pk", flat=True))
