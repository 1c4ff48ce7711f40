"""What links say of chunks, as fields of `Facts`."""

from collections.abc import Sequence
from email.utils import parseaddr
from typing import Any

from retrieval.models import Chunk
from retrieval.text.words import words
from trust.links.sources import Witness, independent_sources
from trust.links.ties import Side, Tie, date_of, ties_of
from trust.models import Link, Relation

Key = tuple[int, int]


def link_facts(chunks: Sequence[Chunk]) -> dict[int, dict[str, Any]]:
    links = Link.objects.of_tenant(chunks[0].site_id)
    counting = {
        chunk_id: [tie for tie in ties if tie.counts]
        for chunk_id, ties in ties_of(links, {chunk.pk for chunk in chunks}).items()
    }
    involved = {tie.theirs.chunk.pk for ties in counting.values() for tie in ties} | counting.keys()
    among_them = links.filter(relation=Relation.COPY, first__in=involved, second__in=involved)
    copies = [((c.first_id, c.first_sentence), (c.second_id, c.second_sentence)) for c in among_them]
    return {
        chunk_id: {
            "in_conflict": any(tie.is_open_conflict and not tie.supersedes for tie in ties),
            "superseded": any(tie.is_superseded for tie in ties),
            "sources": max((_sources(tie.ours, ties, copies) for tie in ties if tie.corroborates), default=1),
        }
        for chunk_id, ties in counting.items()
    }


def _sources(side: Side, ties: list[Tie], copies: list[tuple[Key, Key]]) -> int:
    agreeing = (tie for tie in ties if tie.corroborates or tie.link.relation == Relation.COPY)
    sides = [side, *(tie.theirs for tie in agreeing if tie.ours.number == side.number)]
    documents = {each.key: each.chunk.document.external_id for each in sides}
    witnesses = [Witness(documents[each.key], _author(each.chunk), date_of(each.chunk)) for each in sides]
    same = [(documents[a], documents[b]) for a, b in copies if a in documents and b in documents]
    return independent_sources(witnesses, same)


def _author(chunk: Chunk) -> str:
    """Returns a key for the author that is the same for "Ana Reis" and "ana.reis@example.com"."""
    author = chunk.document.author
    mailbox, _, domain = parseaddr(author)[1].partition("@")
    if not domain:
        return " ".join(words(author))
    return " ".join(words(mailbox)) if len(words(mailbox)) > 1 else f"{mailbox}@{domain}".lower()
