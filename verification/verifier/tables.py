"""The sources' rows, indexed by their columns and by what their cells hold."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from retrieval.text.literals import Kind, Literal, label_keys, supports
from retrieval.text.words import words
from verification.verifier.arithmetic import Mention, size_of
from verification.verifier.columns import Figures
from verification.verifier.passages import Passage, keys

_Shape = tuple[str, frozenset[str]]  # a document, and the columns that a row of it fills


class Tables:
    """Rows are known by their passage's number, and every list of them is in order."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = passages
        self._shapes: dict[_Shape, list[int]] = defaultdict(list)
        self._filled: dict[str, list[int]] = defaultdict(list)
        self._first_source: dict[tuple[str, str], int] = {}
        for number, row in enumerate(passages):
            if row.cells:
                self._shapes[row.origin.document, frozenset(row.cells)].append(number)
                self._first_source.setdefault((row.origin.document, row.reading), row.source)
            for name in row.cells:
                self._filled[name].append(number)
        self.has_repeats = any(row.cells and row.source != self.first_source(row) for row in passages)
        self._alike: dict[_Shape, list[int]] = {}
        self._columns: dict[str, Column] = {}
        self._figures: dict[tuple[int, ...], dict[str, Figures]] = {}

    def column(self, name: str) -> "Column":
        if name not in self._columns:
            self._columns[name] = Column(name, {n: self.passages[n] for n in self._filled[name]})
        return self._columns[name]

    def alike(self, row: Passage) -> list[int]:
        """The rows of its document that have its columns, with those that several sources repeat."""
        document, columns = shape = row.origin.document, frozenset(row.cells)
        if shape not in self._alike:
            self._alike[shape] = sorted(
                number
                for (its_document, its_columns), numbers in self._shapes.items()
                if its_document == document and len(its_columns & columns) > 1
                for number in numbers
            )
        return self._alike[shape]

    def first_source(self, row: Passage) -> int:
        return self._first_source[row.origin.document, row.reading]

    def figures(self, rows: Sequence[int]) -> dict[str, Figures]:
        """The cells of each column in which every one of these rows that fills it has one figure or date."""
        if (group := tuple(rows)) not in self._figures:
            columns: dict[str, list[Mention | None]] = defaultdict(list)
            for number in group:
                for name in self.passages[number].cells:
                    columns[name].append(self.column(name).figure(number))
            self._figures[group] = {
                name: Figures(filter(None, cells)) for name, cells in columns.items() if all(cells)
            }
        return self._figures[group]


@dataclass(frozen=True)
class Table:
    """The rows that have this one's columns. One that two overlapping passages hold is taken once."""

    row: Passage
    tables: Tables

    def __iter__(self) -> Iterator[int]:
        return filter(self._is_taken, self.tables.alike(self.row))

    def rows(self) -> list[int]:
        return list(self) if self.tables.has_repeats else self.tables.alike(self.row)

    def among(self, numbers: Iterable[int]) -> Iterator[int]:
        for number in numbers:
            other = self.tables.passages[number]
            is_alike = len(other.cells.keys() & self.row.cells.keys()) > 1
            if is_alike and other.origin.document == self.row.origin.document and self._is_taken(number):
                yield number

    def _is_taken(self, number: int) -> bool:
        other = self.tables.passages[number]
        is_own = other.reading == self.row.reading
        return other.source == (self.row.source if is_own else self.tables.first_source(other))


class Column:
    """The cells of one name, in any table."""

    def __init__(self, name: str, rows: Mapping[int, Passage]) -> None:
        self._name, self._rows = name, rows
        self._figures: dict[int, Mention | None] = {}

    def said_in(self, said: Sequence[str]) -> Iterator[list[int]]:
        """Yields the rows of each value that stands whole among these words, unless it is a number."""
        for length, values in self._by_words.items():
            for start in range(len(said) - length + 1):
                if rows := values.get(tuple(said[start : start + length])):
                    yield rows

    def holding(self, label: Literal) -> Iterator[int]:
        """The rows whose cell has this name or code."""
        found = [self._by_label.get(key, []) for key in label_keys(label)]
        rows = min(found, key=len, default=[]) if label.kind is Kind.NAME else sorted(set().union(*found))
        return (n for n in rows if any(supports(own, label) for own in self._rows[n].literals_in(self._name)))

    def with_keys(self, wanted: Iterable[str]) -> set[int]:
        return set.intersection(*sorted((self._by_key.get(key, set()) for key in wanted), key=len))

    def figure(self, number: int) -> Mention | None:
        if number not in self._figures:
            inside = self._rows[number].literals_in(self._name)
            is_one = len(inside) == 1 and size_of(inside[0]) is not None
            self._figures[number] = Mention(inside[0], number) if is_one else None
        return self._figures[number]

    @cached_property
    def _by_words(self) -> dict[int, dict[tuple[str, ...], list[int]]]:
        """By the number of a value's words, and then by those."""
        found: dict[int, dict[tuple[str, ...], list[int]]] = defaultdict(dict)
        for number, row in self._rows.items():
            value = tuple(words(row.cell(self._name)))
            if value and not "".join(value).isdigit():
                found[len(value)].setdefault(value, []).append(number)
        return found

    @cached_property
    def _by_label(self) -> dict[object, list[int]]:
        found = defaultdict(list)
        for number, row in self._rows.items():
            for key in {key for own in row.literals_in(self._name) for key in label_keys(own)}:
                found[key].append(number)
        return found

    @cached_property
    def _by_key(self) -> dict[str, set[int]]:
        found = defaultdict(set)
        for number, row in self._rows.items():
            for key in keys(row.cell(self._name)):
                found[key].add(number)
        return found
