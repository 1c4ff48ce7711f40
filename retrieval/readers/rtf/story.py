"""Building paragraphs and tables from RTF, which marks only where each of them ends."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from retrieval.readers import limits
from retrieval.readers.base import Block
from retrieval.readers.struck import Outline, one_line, standing, standing_rows
from retrieval.readers.tables import Row, emphasized_row, table_blocks
from retrieval.readers.word.numbering import bullet
from retrieval.readers.word.paragraphs import (
    WIDEST_SPAN,
    is_contents,
    is_frame,
    is_under_struck,
    paragraph_blocks,
    styled_level,
)

ROW_WORDS = ("trowd", "trhdr", "clmrg", "clvmrg", "cellx")
_DEEPEST_TABLE = 20


@dataclass
class _Cell:
    blocks: list[Block] = field(default_factory=list)
    is_bold: bool = True
    outline: Outline = field(default_factory=Outline)


@dataclass
class _Layout:
    """A row's definition, which holds for the rows after it until there is another."""

    edges: list[int] = field(default_factory=list)
    merges: dict[int, str] = field(default_factory=dict)
    is_head: bool = False


@dataclass
class _Table:
    rows: list[tuple[list[_Cell], _Layout]] = field(default_factory=list)
    cells: list[_Cell] = field(default_factory=list)
    current: _Cell = field(default_factory=_Cell)


class Story:
    """A flow of text: the body, or a note, comment, text box, header or footer."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.struck: list[str] = []
        self.marker: list[str] = []
        self.attached: list[Block] = []
        self.is_bold = self.is_struck_bold = True
        self._body = _Cell()
        self._tables: list[_Table] = []  # the open ones, from the outermost in
        self._layout = _Layout()

    def define_row(self, word: str, number: int) -> None:
        if word == "trowd":
            self._layout = _Layout()
        elif word == "trhdr":
            self._layout.is_head = True
        elif word == "cellx":
            self._layout.edges.append(number)
        else:
            self._layout.merges[len(self._layout.edges)] = word

    def end_paragraph(self, formats: dict[str, int], style: str) -> None:
        in_row = bool(self._tables and self._tables[0].cells)
        cell = self._cell_at(max(formats.get("itap", 0), formats.get("intbl", 0), in_row))
        text, marker, struck = joined(self.pieces), joined(self.marker), joined(self.struck)
        if len(marker) == 1 and not marker.isdigit():
            marker = bullet(marker)
        level = styled_level(style, formats.get("outlinelevel"))
        depth = min(max(formats.get("ilvl", 0), 0), 8)
        if not is_under_struck(cell.outline, text, struck, depth if marker and not level else None):
            if (text or struck) and not is_contents(style):
                cell.blocks += paragraph_blocks(text, marker, depth, level, self.is_bold, struck)
                cell.is_bold &= self.is_bold if text else self.is_struck_bold
            cell.blocks += self.attached
        self.pieces, self.struck, self.marker, self.attached = [], [], [], []
        self.is_bold = self.is_struck_bold = True

    def end_cell(self, formats: dict[str, int], style: str, is_nested: bool) -> None:
        depth = max(formats.get("itap", 0), 2) if is_nested else 1
        self.end_paragraph(formats | {"itap": depth}, style)
        table = self._tables[-1]
        table.cells.append(table.current)
        table.current = _Cell()

    def end_row(self) -> None:
        if self._tables and (table := self._tables[-1]).cells:
            table.rows.append((table.cells, self._layout))
            table.cells = []
            limits.check_rows(len(table.rows))

    def finished(self, formats: dict[str, int], style: str) -> list[Block]:
        self.end_paragraph(formats, style)
        return standing(self._cell_at(0).blocks)

    def _cell_at(self, depth: int) -> _Cell:
        """The cell that takes text at this depth of tables. Deeper tables have ended."""
        depth = min(depth, _DEEPEST_TABLE)
        while len(self._tables) > depth:
            self.end_row()
            table = self._tables.pop()
            outer = self._tables[-1].current if self._tables else self._body
            outer.blocks += [*_blocks(table), *table.current.blocks]
        self._tables += [_Table() for _ in range(depth - len(self._tables))]
        return self._tables[-1].current if self._tables else self._body


def joined(pieces: list[str]) -> str:
    """RTF writes a character past U+FFFF as two halves."""
    text = "".join(pieces).replace("\0", "")
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").strip()


def _blocks(table: _Table) -> Iterator[Block]:
    if is_frame([cells for cells, _ in table.rows]):
        yield from (block for cells, _ in table.rows for cell in cells for block in cell.blocks)
        return
    # Word saves a cell that spans columns just as a wider one, so the fullest row gives the columns.
    fullest, grid = max(table.rows, key=lambda row: len(row[0]))
    middles = [(left + right) / 2 for left, right in pairwise([0, *grid.edges])]
    rows: list[Row] = []
    size = count = 0
    for cells, layout in table.rows:
        texts: list[str | None] = []
        for index, cell in enumerate(cells):
            text: str | None = one_line(cell.blocks)
            if layout.merges.get(index) == "clvmrg" and rows and len(texts) < len(rows[-1].cells):
                text = rows[-1].cells[len(texts)]
            elif layout.merges.get(index) == "clmrg" and texts and not cell.blocks:
                text = None
            texts.append(text)
            if len(cells) < len(fullest) and index < len(layout.edges):
                texts += [None] * min(bisect(middles, layout.edges[index]) - len(texts), WIDEST_SPAN)
        rows.append(emphasized_row(texts, [cell.is_bold for cell in cells if cell.blocks], layout.is_head))
        size, count = size + sum(map(len, rows[-1].filled)), count + len(texts)
        limits.check_markup(size)
        limits.check_rows(len(rows), count)
    yield from table_blocks(standing_rows(rows))
