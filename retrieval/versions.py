"""Carrying over the chunks that a new version of a document leaves unchanged, with all that hangs on them."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator

from django.db.models import QuerySet

from retrieval.models import Chunk

_PLACE = ["position", "start", "end", "location", "sentence_spans"]


class Carryover:
    def __init__(self, current: QuerySet[Chunk]) -> None:
        self._current = current
        self._unclaimed: dict[Hashable, deque[int]] = defaultdict(deque)
        for chunk in current.defer("trust_inputs", "trust_breakdown").iterator():
            self._unclaimed[_content(chunk), *chunk.lead_ins].append(chunk.pk)
        self.former = sum(map(len, self._unclaimed.values()))
        self.kept: list[Chunk] = []

    def changed(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        """Yields the chunks that have to be stored. Each of the others takes the id of the row it repeats."""
        for chunk in chunks:
            content = _content(chunk)
            # A row that names no lead-in has none that could have changed.
            if same := self._unclaimed.get((content, *chunk.lead_ins)) or self._unclaimed.get((content,)):
                chunk.pk = same.popleft()
                self.kept.append(chunk)
            else:
                yield chunk

    def move(self) -> None:
        """Gives the kept rows their places in the new version. Call it in the transaction that publishes."""
        self._current.bulk_update(self.kept, _PLACE, batch_size=100)


def fingerprint(chunk: Chunk) -> bytes:
    """All that a reading says of a chunk."""
    return repr([_content(chunk), chunk.headings, *(getattr(chunk, name) for name in _PLACE)]).encode()


def _content(chunk: Chunk) -> Hashable:
    sentences = tuple((span["start"], span["end"], span["kind"]) for span in chunk.sentence_spans)
    return (
        chunk.text,
        tuple(chunk.heading_path),
        sentences,
        chunk.language,
        chunk.keyword_only,
        str(sorted(chunk.extraction.items())),
    )
