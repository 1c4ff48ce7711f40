"""The meetings or messages that a question selects by their own dates, their series or their sender."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from uuid import UUID

from django.db.models import DateTimeField, Exists, ExpressionWrapper, F, OuterRef, Q, QuerySet
from django.db.models.functions import ExtractDay, ExtractMonth, ExtractYear
from django.db.models.lookups import Exact

from assistant.answer.evidence.scope import Scope
from retrieval.audience import not_hidden, readable_by, reads_whole
from retrieval.masks import dated_for, partly_readable_by
from retrieval.models import Chunk, Document, DocumentKind
from retrieval.text import meetings
from retrieval.text.document_kinds import BODY, MEETING, MINUTES
from retrieval.text.language import detect_language
from retrieval.text.literals import Date
from retrieval.text.periods import Period, When, read_when
from retrieval.text.words import fold, words
from tenancy.days import day_of, today

_MOST_CONSIDERED = 3000  # the newest
_MOST_SELECTED = 60
_TIME_ZONES = timedelta(hours=14)  # how far a sender's day may be from ours
_MEETING_WORD = re.compile(f"{MEETING}|{MINUTES}|{meetings.GATHERING}")


def of_meetings(path: str = "") -> Q:
    return Q(**{f"{path}series__gt": ""}) | Q(**{f"{path}kind": DocumentKind.MINUTES})


@dataclass(frozen=True)
class Occasion:
    document_ids: list[UUID]  # oldest first; empty if there is none of that date
    question: str  # without the words that selected them
    is_explicit: bool  # the question speaks of a meeting or a message
    ruled_out: Q  # the chunks of the other meetings or messages


@dataclass(frozen=True)
class _Record:
    pk: UUID
    moment: datetime
    series: str
    names: frozenset[str]  # of its series, or of its sender
    own_names: frozenset[str]  # of its title and file

    @property
    def day(self) -> date:
        return day_of(self.moment)


def select_occasion(scope: Scope, question: str) -> Occasion | None:
    """Returns None if the question selects nothing in this way, or the site has no such documents."""
    when = read_when(question, detect_language(question), today())
    folded, is_timed = fold(when.rest), when.period is not None or when.place is not None
    looks_back, of_mail = meetings.LOOKS_BACK.search(folded), bool(re.search(meetings.MAIL, folded))
    of_meeting = bool(
        _MEETING_WORD.search(folded if looks_back else meetings.ANY_ONE_MEETING.sub("", folded))
    )
    asks_part = bool(meetings.parts_asked(folded) or re.search(meetings.SUMMARY, folded))
    # In "how did the May event change", one date names the topic and sets no limits.
    spans = when.period and when.period.start != when.period.end and meetings.ASKS_HISTORY.search(folded)
    reports = asks_part or (looks_back and re.search(meetings.SAYING, folded)) or spans
    # "What does the first session cost?" asks for a rule.
    is_general = when.place == 0 and not (looks_back or asks_part or re.search(MINUTES, folded))
    if is_general or meetings.ASKS_AHEAD.search(folded):
        return None
    if sent := _by_sender(scope, when, of_mail):
        return sent
    if of_mail:
        return _messages(scope, when, _dated(scope).exclude(thread=""), True) if is_timed else None
    if not (is_timed and (of_meeting or reports)) and not (of_meeting and asks_part):
        return None
    met = _meetings(scope, when, of_meeting)
    if of_meeting or (met and met.document_ids):
        return met
    sent = _messages(scope, when, _dated(scope).exclude(thread=""), False)
    return sent if sent and (sent.document_ids or not met) else met


def held_on(scope: Scope, dates: Sequence[Date]) -> list[UUID]:
    """The meetings and messages of these days, in any time zone. A date with no year stands for each year."""
    days = Q()
    for each in (each for each in dates if each.day and each.month):
        for shift in (-_TIME_ZONES, timedelta(), _TIME_ZONES):
            moment = ExpressionWrapper(F("published_at") + shift, DateTimeField())
            parts = ((ExtractDay, each.day), (ExtractMonth, each.month), (ExtractYear, each.year))
            days |= Q(*(Exact(part(moment), value) for part, value in parts if value))
    records = _dated(scope).filter(of_meetings() | Q(thread__gt=""), days)
    return list(records.values_list("pk", flat=True)[:_MOST_SELECTED]) if days else []


def _dated(scope: Scope) -> QuerySet[Document]:
    viewer, ids = scope.viewer, scope.document_ids
    answers = Chunk.unscoped.filter(document=OuterRef("pk"), published=True)
    allowed = (readable_by(viewer) & not_hidden()) | partly_readable_by(viewer)
    documents = Document.objects.of_tenant(viewer.site_id).filter(allowed, dated_for(viewer), Exists(answers))
    documents = documents.filter(is_official_answer=False)
    return documents.filter(Q(pk__in=ids) | Q(parent__in=ids) if ids else Q()).order_by("-published_at", "pk")


def _meetings(scope: Scope, when: When, is_explicit: bool) -> Occasion | None:
    held = _dated(scope).filter(of_meetings()).exclude(kind=DocumentKind.ARCHIVED)
    if not (records := _records(scope, held)):
        return None
    asked = set(meetings.topic_words(when.rest))
    series: dict[str, list[_Record]] = defaultdict(list)
    for record in records:
        series[record.series].append(record)
    naming = {name: _naming(when.rest, asked, own) for name, own in series.items()}
    most = max(map(len, naming.values()))
    named = [name for name in series if len(naming[name]) == most]
    used = set().union(*(naming[name] for name in named))
    if most or len(series) == 1:
        used |= {word for word in asked if re.fullmatch(BODY, word) and (most or _is_nameless(records))}
    if when.period or when.place is not None or not asked - used:
        chosen = [own for name in named if (own := _at(series[name], when))]
    else:  # "the kickoff meeting"
        rest = asked - used
        chosen = [[each] for name in named for each in series[name] if rest <= each.own_names]
        if len(chosen) != 1:
            return None
        used = asked
    if len(chosen) > 1 and not asked - used:
        chosen = [
            max(chosen, key=lambda own: (_is_in(scope, own[-1], detect_language(when.rest)), own[-1].moment))
        ]
    selected = sorted((each for own in chosen for each in own), key=lambda each: each.moment)
    ids = [each.pk for each in selected[-_MOST_SELECTED:]]
    return Occasion(ids, _without(when.rest, used), is_explicit, of_meetings("document__"))


def _by_sender(scope: Scope, when: When, of_mail: bool) -> Occasion | None:
    if not (found := meetings.NAMES_A_SENDER.search(fold(when.rest))):
        return None
    name = set(words(found[found.lastindex or 0]))
    messages = _dated(scope).filter(readable_by(scope.viewer)).exclude(thread="")
    authors = messages.order_by().values_list("author", flat=True).distinct()
    senders = [each for each in authors if name <= set(words(each.partition("@")[0]))]
    sent = _messages(scope, when, messages.filter(author__in=senders), of_mail, name) if senders else None
    # Someone who sends mail may also have spoken at a meeting of that day.
    return sent if sent and (sent.document_ids or not re.search(r"sa(y|id)|disse|falou", when.rest)) else None


def _messages(
    scope: Scope, when: When, messages: QuerySet[Document], is_explicit: bool, used: set[str] | None = None
) -> Occasion | None:
    if not messages.exists():
        return None
    has_topic = bool(set(meetings.topic_words(when.rest)) - (used or set()))
    if has_topic and not when.period:  # the last message on a topic is found from the topic
        when = When(when.rest)
        if not used:
            return None
    if when.period and when.period.start and when.period.start.year:
        first, last = when.period.days(when.period.start.year)
        messages = messages.filter(published_at__year__range=(first.year - 1, min(last.year, 9998) + 1))
    records = _records(scope, messages)
    chosen = _at(records, when) if when.period or when.place is not None else records
    for shift in (-_TIME_ZONES, _TIME_ZONES):
        chosen = chosen or _sent_on(scope, records, when, shift)
    ids = [each.pk for each in chosen[-_MOST_SELECTED:]]
    return Occasion(ids, _without(when.rest, used or set()), is_explicit, Q(document__thread__gt=""))


def _sent_on(scope: Scope, records: Sequence[_Record], when: When, shift: timedelta) -> list[_Record]:
    """The messages that have the day asked for in their sender's time zone, though not in ours."""
    moved = [_Record(each.pk, each.moment + shift, "", each.names, each.own_names) for each in records]
    near = {each.pk: each for each in _at(moved, when)}
    places = Chunk.objects.of_tenant(scope.viewer.site_id).filter(document__in=near, position=0)
    return [
        near[pk]
        for pk, location in places.values_list("document", "location")
        if location.get("message", "").endswith(near[pk].day.isoformat())
    ]


def _records(scope: Scope, documents: QuerySet[Document]) -> list[_Record]:
    """Returns them oldest first. A masked one has no names, or guessing would reveal them."""
    fields = ("pk", "published_at", "series", "title", "external_id", "groups")
    records = []
    for pk, moment, series, title, path, groups in documents.values_list(*fields)[:_MOST_CONSIDERED]:
        folder, _, file = path.rpartition("/")
        names, own = _names(f"{series} {folder}"), frozenset(words(f"{title} {file}"))
        is_whole = reads_whole(scope.viewer, groups)
        records.append(_Record(pk, moment, fold(series), *((names, own) if is_whole else (frozenset(),) * 2)))
    return records[::-1]


def _names(series: str) -> frozenset[str]:
    """Its words, and the initials by which people shorten it."""
    said = words(series)
    initials = "".join(word[0] for word in re.findall(r"\b[A-ZÀ-Ý]\w+", series)).lower()
    return frozenset(
        [*said, *(initials[n : n + size] for size in (2, 3, 4) for n in range(len(initials) - 1))]
    )


def _naming(question: str, asked: set[str], records: Sequence[_Record]) -> set[str]:
    """The words that name this series, also shortened as in "the docs team" for "Documentation"."""
    names = frozenset.intersection(*(each.names for each in records))
    before = re.findall(rf"(\w{{3,}}) (?=(?:\w+ )?(?:{MEETING}|{BODY}))", fold(question))
    return asked & names.union(word for word in before if any(n.startswith(word.rstrip("s")) for n in names))


def _is_nameless(records: Sequence[_Record]) -> bool:
    return not re.search(BODY, records[0].series)


def _at(records: Sequence[_Record], when: When) -> list[_Record]:
    found = list(records)
    if when.period:
        found = _within(records, when.period)
        if not found and when.is_numeric and detect_language(when.rest) == "en":
            found = _within(records, swapped) if (swapped := when.period.swapped()) else []
        if when.place is None:
            return found
    days = sorted({each.moment for each in found})
    place = -1 if when.place is None else when.place
    meant = days[: when.count] if place == 0 else days[: place + 1 or None][-when.count :]
    return [each for each in found if each.moment in meant]


def _within(records: Sequence[_Record], period: Period) -> list[_Record]:
    """With no year given, takes the latest year that has any."""
    for year in sorted({each.day.year for each in records}, reverse=True):
        first, last = period.days(year)
        if found := [each for each in records if first <= each.day <= last]:
            return found
    return []


def _is_in(scope: Scope, record: _Record, language: str) -> bool:
    chunks = Chunk.objects.of_tenant(scope.viewer.site_id).filter(document=record.pk)
    return 2 * chunks.filter(language=language).count() > chunks.count()


def _without(question: str, used: set[str]) -> str:
    kept = re.sub(r"[^\W_]+(?:['’]s)?", lambda word: "" if words(word[0])[0] in used else word[0], question)
    return " ".join(kept.split())
