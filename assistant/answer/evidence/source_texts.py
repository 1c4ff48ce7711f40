"""Passages as the verifier reads them: with their headings, sender, day and layout."""

import re
from collections.abc import Collection, Sequence
from datetime import date

from django.db.models import prefetch_related_objects

from assistant.answer.types.blocks import Source
from retrieval.description.dates import day_first_of
from retrieval.models import Chunk, TableRow
from retrieval.search.hits import Hit
from tenancy import days
from verification.verifier import Frame, Line, SourceText

# Headers that the frame gives, and the words of an earlier message.
_NOT_THE_SENDERS = re.compile(
    r"^(?:From|Date|Subject): |^>|(?:\b(?:wrote|writes|escreveu)|crit|\w>) ?:(?:$|\s*>)"
)


def source_of(hit: Hit) -> Source:
    above = [heading for heading in hit.chunk.headings if heading not in hit.sentence_texts]
    return Source(hit, "\n".join([*above, hit.chunk.current_text]))


def source_texts(sources: Sequence[Source]) -> list[SourceText]:
    chunks = [source.hit.chunk for source in sources]
    prefetch_related_objects([each.document for each in chunks if each.document.site_id], "site")
    ids = {each.pk for each in chunks if each.pk and any(line.role == "row" for line in each.lines)}
    rows = TableRow.unscoped.filter(chunk__in=ids)
    unread = TableRow.unscoped.filter(table__in=rows.values("table"), is_total=False).exclude(chunk__in=ids)
    totals = set(rows.filter(is_total=True).values_list("chunk", "sentence") if ids else ())
    in_part = set(
        rows.filter(table__in=unread.values("table")).values_list("chunk", flat=True) if ids else ()
    )
    return [_source_text(source, totals, source.hit.chunk.pk in in_part) for source in sources]


def _source_text(source: Source, totals: Collection[tuple[int, int]], lacks_rows: bool) -> SourceText:
    chunk, document = source.hit.chunk, source.hit.chunk.document
    # An earlier message that a reply repeats comes before all that the thread has itself.
    moment = document.published_at.timestamp() if document.published_at and not chunk.is_quoted else 0
    frame = _frame(chunk)
    return SourceText(
        source.text,
        frame,
        str(document.pk),
        document.thread or ("" if chunk.partial else document.series),  # masked names all look alike
        moment,
        _lines(source, frame.sender, totals),
        lacks_rows,
        day_first_of(document) if document.site_id else None,
    )


def _frame(chunk: Chunk) -> Frame:
    document = chunk.document
    if chunk.is_quoted or not document.published_at or not (document.is_message or document.is_meeting):
        return Frame(chunk.topic_line)
    day = days.day_of(document.published_at)
    sender, _, sent = chunk.location.get("message", "").rpartition(", ")
    try:
        return Frame(chunk.topic_line, sender, date.fromisoformat(sent))  # the day where it was written
    except ValueError:
        return Frame(chunk.topic_line, day=day)


def _lines(source: Source, sender: str, totals: Collection[tuple[int, int]]) -> list[Line] | None:
    """The chunk's own sentences and nesting, which its plain text has lost."""
    chunk, lines = source.hit.chunk, []
    last_of: dict[int | None, int] = {}
    at = max(0, len(source.text) - len(chunk.current_text))
    for place, line in enumerate(chunk.lines):
        for number in line.numbers:
            (text,) = chunk.wording([number])
            is_in_frame = line.role == "heading" and text in chunk.topic_line and len(chunk.lines) > 1
            is_no_statement = sender and (text.strip("-–.~ ") in sender or _NOT_THE_SENDERS.search(text))
            if number in chunk.retired or is_in_frame or is_no_statement:
                continue
            if (start := source.text.find(text, at)) < 0:
                return None
            at, is_row = start + len(text), line.role == "row" and (chunk.pk, number) not in totals
            lines.append(Line(start, at, last_of.get(line.parent), is_row))
            last_of[place] = len(lines) - 1
    return lines if chunk.lines else None
