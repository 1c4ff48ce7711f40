"""A table as one viewer may see it. Nothing else in this package reads a table's names or cells unmasked."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

from assistant.answer.evidence.scope import Scope
from assistant.documents.visibility import masker_for
from defense.policy import Rules, rules_for
from retrieval.masks import MASK
from retrieval.models import Chunk, Status, Table, TableRow
from retrieval.readers.base import split_name
from retrieval.tables.columns import Column, ColumnKind
from retrieval.tables.engine import Rows
from retrieval.tables.keys import before_cell, key_of

_HIDDEN = MASK * 5
_LINES_ABOVE = 3
_MAY_BE_PERSONAL = re.compile(r"[@:]|(?:\d\D{0,3}){4}")
_MOST_READ = 15
_LONGEST_LINE, _LONGEST_LABEL = 300, 80


@dataclass(frozen=True, eq=False)
class View:
    table: Table
    opening: Chunk  # as the viewer is shown it
    rules: Rules
    mask: Callable[[str], str]

    @cached_property
    def rows(self) -> Rows:
        return Rows(self.table)

    @property
    def columns(self) -> list[Column]:
        return self.table.columns

    @cached_property
    def names(self) -> list[str]:
        """The columns' names. One with no name is called by its place."""
        return [self.mask(column.name) or f"#{n + 1}" for n, column in enumerate(self.columns)]

    @cached_property
    def masked(self) -> set[int]:
        """The columns that can't be shown, filtered or added, since any of those would reveal their cells."""
        return {n for n, column in enumerate(self.columns) if self._is_masked(column)}

    @cached_property
    def filled(self) -> list[int]:
        return [n for n, column in enumerate(self.columns) if column.filled]

    @property
    def title(self) -> str:
        label = [
            line.rstrip(":")
            for line in self._above[-1:]
            if len(line) <= _LONGEST_LABEL and not line.endswith(".")
        ]
        return " > ".join(dict.fromkeys([self.opening.document.title, *self.opening.heading_path, *label]))

    @property
    def is_data(self) -> bool:
        """Whether it is a sheet or a long table. A short one among prose is read as well as it is queried."""
        return self.table.row_count > _MOST_READ or "row" in self.opening.location

    @cached_property
    def _above(self) -> list[str]:
        chunk = self.opening
        above = [n for n, each in enumerate(chunk.sentences) if chunk.start + each.end <= self.table.start]
        lines = chunk.wording(
            n for n in above[-_LINES_ABOVE:] if n not in chunk.retired and chunk.sentences[n].kind != "row"
        )
        return [line for line in (lines if above else chunk.lead_ins) if len(line) <= _LONGEST_LINE]

    @cached_property
    def about(self) -> str:
        """What is said of the whole table: its titles, its file's name and the lines just above it."""
        document = self.opening.document
        files = document.revisions.filter(status=Status.READY).values_list("file_name", flat=True)
        names = [] if document.masked else [split_name(name)[0] for name in files]
        return re.sub(r"https?://\S+", "", " ".join([self.title, *self._above, *names]))

    def cell(self, row: TableRow, column: int) -> str:
        return self.text(row.cells[column], column, before_cell(self._stored_names, row.cells, column))

    def text(self, cell: str, column: int, before: str = "") -> str:
        if column in self.masked:
            return _HIDDEN if cell else ""
        if not (self.opening.partial or _MAY_BE_PERSONAL.search(cell)):
            return cell
        before = before or f"{self.columns[column].name}: "
        return self.mask(before + cell)[len(before) :]

    @cached_property
    def _stored_names(self) -> list[str]:
        return [column.name for column in self.columns]

    def _is_masked(self, column: Column) -> bool:
        if any(map(self.rules.restricts, column.personal)):
            return True
        if not self.opening.partial:
            return False
        # With partial access, a column is open only if all of its texts are known to need no mask.
        are_all = len(set(map(key_of, column.categories))) == column.distinct
        in_rows = (self.mask(f"see also; {column.name}: {cell}").endswith(cell) for cell in column.categories)
        return column.kind is not ColumnKind.TEXT or not are_all or not all(in_rows)


def views_of(scope: Scope, table_ids: Collection[int]) -> list[View]:
    """Returns those of the tables that the scope has, in the order given."""
    viewer = scope.viewer
    tables = Table.objects.of_tenant(viewer.site_id).select_related("document").in_bulk(table_ids)
    openings = {
        chunk.pk: chunk for chunk in scope.chunks(pk__in=[each.opening_id for each in tables.values()])
    }
    rules = rules_for(viewer)
    return [
        View(table, openings[table.opening_id], rules, masker_for(viewer, table.document))
        for table in (tables[pk] for pk in table_ids if pk in tables)
        if table.opening_id in openings
    ]
