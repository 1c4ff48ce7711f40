"""Filling a document's date, kind and series from what it says of itself."""

from collections.abc import Iterable
from datetime import datetime, time, timedelta

from django.utils import timezone

from retrieval.description.cover import Cover
from retrieval.description.dates import date_of
from retrieval.description.kinds import is_record, kind_of, meeting_origin, series_of
from retrieval.models import Channel, Document, Origin, Revision

# Raise it when documents that are already stored should be described again.
VERSION = 1


def describe_from_text(document: Document, revision: Revision, text: Iterable[str]) -> None:
    """Sets what nobody declared. Call it once the title, and any date of the file's own, are set."""
    origins: dict[str, str] = {}
    if document.published_at:
        of_file = Origin.MESSAGE if document.channel == Channel.EMAIL else Origin.PROPERTIES
        origins["published_at"] = Origin.DECLARED if revision.declared["published_at"] else of_file
    document.kind, document.series = "", ""
    document.described_from, document.description_version = origins, VERSION
    if document.is_message:  # its headers have said it all
        return
    cover = Cover.of(document.title, text, revision.file_name, document.external_id)
    meeting, latest = meeting_origin(cover), timezone.localdate(revision.created_at) + timedelta(days=1)
    dated = date_of(cover, bool(meeting), latest)
    if meeting and not is_record(cover, dated):
        meeting, dated = None, date_of(cover, False, latest)
    is_declared = origins.get("published_at") == Origin.DECLARED
    if dated and not is_declared:
        document.published_at = timezone.make_aware(datetime.combine(dated.day, time()))
        origins["published_at"] = dated.origin
        if dated.other_reading:
            origins["other_date"] = dated.other_reading.isoformat()
    if kind := kind_of(cover, meeting):
        document.kind, origins["kind"] = kind
    if meeting:
        document.series, origins["series"] = series_of(cover), Origin.TITLE
