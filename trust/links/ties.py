"""Stored links, as each of their two chunks sees them."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime

from django.db.models import QuerySet

from retrieval.audience import all_may_read
from retrieval.models import Chunk
from tenancy.viewer import Viewer
from trust.links.succession import with_successor
from trust.models import Link, Relation, Resolution
from trust.models.links import touching


@dataclass(frozen=True)
class Side:
    """One sentence of a chunk."""

    chunk: Chunk
    number: int

    @property
    def key(self) -> tuple[int, int]:
        return self.chunk.pk, self.number

    @property
    def text(self) -> str:
        sentence = self.chunk.sentences[self.number]
        return self.chunk.text[sentence.start : sentence.end]

    @property
    def around(self) -> tuple[str, str]:
        """The chunk's text before it, and after it."""
        sentence = self.chunk.sentences[self.number]
        return self.chunk.text[: sentence.start], self.chunk.text[sentence.end :]

    @property
    def is_current(self) -> bool:
        return self.number not in self.chunk.retired


@dataclass(frozen=True)
class Tie:
    link: Link
    ours: Side
    theirs: Side

    @property
    def is_current(self) -> bool:
        return self.ours.is_current and self.theirs.is_current

    @property
    def corroborates(self) -> bool:
        return self.link.relation == Relation.CORROBORATES and self.is_current

    @property
    def is_open_conflict(self) -> bool:
        unsettled = self.link.relation == Relation.CONTRADICTS and self.link.resolution == Resolution.OPEN
        return unsettled and self.is_current

    @property
    def is_superseded(self) -> bool:
        return self.is_open_conflict and self.link.successor == self.theirs.chunk.pk

    @property
    def supersedes(self) -> bool:
        return self.is_open_conflict and self.link.successor == self.ours.chunk.pk

    @property
    def is_lost(self) -> bool:
        return self.link.winner_id == self.theirs.chunk.pk

    @property
    def counts(self) -> bool:
        """Whether the link may affect our chunk's score.

        It may only if all who read our chunk may read theirs, since the score would reveal the other chunk.
        """
        return all_may_read(self.ours.chunk.groups, self.theirs.chunk.groups)

    @property
    def binds(self) -> bool:
        """Like `counts`, but by the documents' groups, so that a missing document undoes no decision."""
        return all_may_read(self.ours.chunk.document.groups, self.theirs.chunk.document.groups)


@dataclass(frozen=True)
class Linked:
    """A sentence of each chunk that confirms, or is in open conflict with, a given one."""

    agreeing: list[Side]
    disagreeing: list[Side]


def ties_of(links: QuerySet[Link], chunk_ids: Collection[int]) -> dict[int, list[Tie]]:
    """Returns the ties of each of these chunks, by chunk id."""
    rows = list(with_successor(links.filter(touching(chunk_ids))))
    ends = Chunk.unscoped.filter(pk__in={pk for link in rows for pk in (link.first_id, link.second_id)})
    chunks = ends.select_related("document", "born_of").in_bulk() if rows else {}
    ties: dict[int, list[Tie]] = defaultdict(list)
    for link in rows:
        if link.first_id in chunks and link.second_id in chunks:  # one may have been deleted just now
            first = Side(chunks[link.first_id], link.first_sentence)
            second = Side(chunks[link.second_id], link.second_sentence)
            for ours, theirs in ((first, second), (second, first)):
                if ours.chunk.pk in chunk_ids:
                    ties[ours.chunk.pk].append(Tie(link, ours, theirs))
    return ties


def visible_ties(viewer: Viewer, chunk_ids: Collection[int]) -> dict[int, list[Tie]]:
    """Returns, by chunk id, the ties whose two chunks the viewer may read unmasked."""
    # Most chunks have none, and this query is far quicker to build than the full one.
    if not Link.unscoped.filter(touching(chunk_ids)).exists():
        return defaultdict(list)
    return ties_of(Link.objects.for_viewer(viewer), chunk_ids)


def linked_by(ties: list[Tie], sentences: Collection[int] | None = None) -> Linked:
    """Returns what agrees and disagrees with the chunk that has these ties, or with some of its sentences."""
    copies = {tie.theirs.chunk.pk for tie in ties if tie.link.relation == Relation.COPY}
    ties = [tie for tie in ties if sentences is None or tie.ours.number in sentences]
    agreeing = {tie.theirs.chunk.pk: tie.theirs for tie in ties if tie.corroborates}
    disagreeing = {tie.theirs.chunk.pk: tie.theirs for tie in ties if tie.is_open_conflict}
    return Linked([side for pk, side in agreeing.items() if pk not in copies], list(disagreeing.values()))


def linked_ids(site_id: int, chunk_ids: Collection[int]) -> set[int]:
    links = Link.objects.of_tenant(site_id).filter(touching(chunk_ids))
    return {pk for ends in links.values_list("first", "second") for pk in ends} - set(chunk_ids)


def date_of(chunk: Chunk) -> datetime:
    """The chunk's date: that of its correction, of the message that it quotes, or else of its document."""
    if correction := getattr(chunk, "born_of", None):
        return correction.created_at
    own = chunk.document.published_at or chunk.document.uploaded_at
    if chunk.is_quoted:
        return min(own, datetime.fromisoformat(chunk.location.get("date", "1970-01-01")).replace(tzinfo=UTC))
    return own
