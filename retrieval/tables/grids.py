"""A document's tables in memory, typed, before they are stored."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from retrieval.chunks import clean, rows_of
from retrieval.readers import limits
from retrieval.readers.base import Block, Cells, Exact, Header
from retrieval.text.language import by_spelling

FIRST_ROWS = 200  # each has a vector, whatever it holds
_FEWEST_ROWS = 2
_PROSE_WORDS = 6
_MOST_NEW_TEXTS = 100  # a column with more is one of names or codes, which keywords find better
_LETTERS = re.compile(r"[^\W\d_]{2,}")
_ADDRESS = re.compile(r" \(https?://\S+\)")  # a link's, which the readers put after its text
_GROUP = {"en": "Group", "pt": "Grupo"}


@dataclass(frozen=True)
class Grid:
    header: Header
    rows: list[tuple[int, int, Cells]]  # each with its start and end in the document

    @cached_property
    def language(self) -> str:
        texts = dict.fromkeys(cell for *_, row in islice(self.rows, 30) for cell in row.values)
        said = " ".join([*self.header.names, *(text for text in texts if "://" not in text)])
        return by_spelling(" ".join(_LETTERS.findall(said)))

    @cached_property
    def names(self) -> list[str]:
        own = self.header.names
        return [clean(own[n]) if n < len(own) else "" for n in self._used] + [
            _GROUP[self.language]
        ] * self._is_grouped

    @cached_property
    def cells(self) -> list[list[str]]:
        """Raises Unreadable past the limit of cells, which counts the empty ones here."""
        limits.check_rows(0, len(self.rows) * len(self._used))
        return [
            [_cleaned(row.values[n]) if n < len(row.values) else "" for n in self._used]
            + [_cleaned(row.group)] * self._is_grouped
            for *_, row in self.rows
        ]

    @cached_property
    def _used(self) -> list[int]:
        """The places of the columns that have a name or a value."""
        lines = (self.header.names, *(row.values for *_, row in self.rows))
        return sorted({n for line in lines for n, cell in enumerate(line) if cell})

    @cached_property
    def _is_grouped(self) -> bool:
        return any(row.group for *_, row in self.rows)


def grids_of(blocks: Iterable[Block]) -> list[Grid]:
    under = defaultdict(list)
    for row in rows_of(blocks):
        under[row[2].header].append(row)
    return [Grid(header, rows) for header, rows in under.items() if len(rows) >= _FEWEST_ROWS]


def rows_without_news(grid: Grid) -> Iterator[int]:
    """Yields the starts of the later rows that only repeat texts, beside figures, names and codes."""
    if len(grid.rows) <= FIRST_ROWS:
        return
    telling = set(range(FIRST_ROWS))
    for column in zip(*grid.cells, strict=True):
        first_with: dict[Sequence[str], int] = {}
        for cell, index in {cell: index for index, cell in reversed(list(enumerate(column)))}.items():
            wording = tuple(_LETTERS.findall(cell))
            first_with[wording] = min(index, first_with.get(wording, index))
        are_few = len(first_with) <= _MOST_NEW_TEXTS
        telling.update(index for wording, index in first_with.items() if are_few or _is_prose(wording))
    yield from (start for index, (start, *_) in enumerate(grid.rows) if index not in telling)


def _is_prose(wording: Sequence[str]) -> bool:
    return len(wording) >= _PROSE_WORDS


def _cleaned(cell: str) -> str:
    return cell if isinstance(cell, Exact) else " ".join(_ADDRESS.sub("", clean(cell)).split())
