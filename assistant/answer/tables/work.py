"""The rows behind a stored answer, as the viewer may see them now."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from assistant.answer.evidence.scope import Scope
from assistant.answer.tables.plain_words import Teller
from assistant.answer.tables.views import View, views_of
from retrieval.models import Chunk, TableRow
from retrieval.tables.engine import Result
from retrieval.tables.queries import BadQuery, Query
from tenancy.viewer import Viewer
from verification.models import Answer, Citation


@dataclass(frozen=True)
class ShownRow:
    cells: list[str]
    chunk_id: int
    number: int | None  # in its sheet


@dataclass(frozen=True)
class Work:
    """The answer's query, run again. It can be sliced and counted, and so paged."""

    view: View
    query: Query
    language: str

    @cached_property
    def result(self) -> Result:
        return self.view.rows.run(self.query)

    @property
    def in_words(self) -> str:
        return Teller(self.view, self.language).query(self.query)

    @property
    def header(self) -> list[str]:
        return [self.view.names[n] for n in self.view.filled]

    def count(self) -> int:
        return self.result.count

    def __getitem__(self, part: slice) -> list[ShownRow]:
        rows = list(self.result.rows[part])
        chunks = (
            Chunk.objects.of_tenant(self.view.table.site_id)
            .only("sentence_spans")
            .in_bulk({row.chunk_id for row in rows})
        )

        def number(row: TableRow) -> int | None:
            spans = chunks[row.chunk_id].sentence_spans if row.chunk_id in chunks else []
            return spans[row.sentence]["location"].get("row") if spans else None

        return [ShownRow(self._cells(row), row.chunk_id, number(row)) for row in rows]

    def lines(self) -> Iterator[list[str]]:
        yield self.header
        yield from map(self._cells, self.result.rows.defer("keys", "numbers").iterator())

    def _cells(self, row: TableRow) -> list[str]:
        return [self.view.cell(row, n) for n in self.view.filled]


def work_behind(viewer: Viewer, answer: Answer, n: int) -> Work | None:
    """Returns None unless citation `n` was computed and shown, and its table still opens for the viewer."""
    citation = answer.citations.filter(n=n).exclude(computed={}).exclude(Citation.closed_to(viewer)).first()
    released = (each.n for review in answer.reviews.all() for each in review.released.citations)
    if not citation or not (citation.use == Citation.Use.CITED or viewer.is_staff or n in released):
        return None
    for view in views_of(Scope(viewer), [citation.computed["table"]]):
        query = Query.of(citation.computed["query"])
        with suppress(BadQuery):  # as when a name in it was erased
            query.check(view.columns)
            return Work(view, query, answer.language) if view.masked.isdisjoint(query.computed_from) else None
    return None
