"""Keeping a reply from repeating, in answers, a message that the site has in the original."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from django.db import connection

from retrieval.audience import all_may_read
from retrieval.models import Chunk
from retrieval.readers.base import QUOTED
from retrieval.retired_sentences import retire_each
from retrieval.text.words import words
from tenancy.batches import batched

_REASON = "quoted"
_READ = ("text", "sentence_spans", "groups", "retired_sentences", "extraction", "document__thread")


def wait_for_thread(site_id: int, thread: str) -> None:
    """Holds the thread until the transaction ends. Two messages added at once would not see each other."""
    if thread:
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, %s))", [thread, site_id])


def retire_repeated(site_id: int, *threads: str) -> None:
    """Retires the quoted sentences of these threads whose originals the site has.

    Otherwise a statement that was corrected, or lost a conflict, would go on answering from every reply.
    Call it in the transaction that adds or removes a message. A quotation stays for those who may not
    read its original.
    """
    published = Chunk.objects.of_tenant(site_id).filter(published=True)
    for some in batched(sorted(set(threads) - {""})):
        quoted = published.filter(document__thread__in=some, extraction__method=QUOTED.method)
        chunks = published.filter(document__thread__in=quoted.values("document__thread"))
        chunks = chunks.select_related("document").only(*_READ).order_by("document__thread", "pk")
        by_thread = groupby(chunks.iterator(), attrgetter("document.thread"))
        for changes in batched(change for _, thread in by_thread for change in _changes(list(thread))):
            retire_each(site_id, _REASON, dict(changes))


def _changes(thread: list[Chunk]) -> Iterator[tuple[Chunk, set[int]]]:
    """Yields each quoted chunk whose repeated sentences are no longer those retired, with their numbers."""
    # By words alone, since mail programs wrap and mark quoted lines anew.
    originals: dict[frozenset[str], str] = defaultdict(str)
    for chunk in (each for each in thread if not each.is_quoted):
        originals[frozenset(chunk.groups)] += f"{_wording(chunk.text)}\n"
    for chunk in (each for each in thread if each.is_quoted):
        readable = "".join(
            text for groups, text in originals.items() if all_may_read(chunk.groups, list(groups))
        )
        said = {n: each for n, each in enumerate(chunk.sentences) if each.kind != "header"}
        repeated = {n for n, each in said.items() if _wording(chunk.text[each.start : each.end]) in readable}
        if repeated == said.keys():
            repeated = set(range(len(chunk.sentences)))
        if repeated != set(chunk.retired_sentences.get(_REASON, [])):
            yield chunk, repeated


def _wording(text: str) -> str:
    return f" {' '.join(words(text))} "
