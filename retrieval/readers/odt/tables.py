"""The tables of an OpenDocument text."""

from collections.abc import Callable, Iterator

from lxml.etree import _Element

from retrieval.readers import limits
from retrieval.readers.base import Block
from retrieval.readers.odt.styles import attributes, count, local
from retrieval.readers.struck import Struck, one_line, standing_rows
from retrieval.readers.tables import Row, emphasized_row, table_blocks
from retrieval.readers.word.paragraphs import WIDEST_SPAN, is_frame


class Tables:
    def __init__(self, read: Callable[[_Element], Iterator[Block]], spend: Callable[[int], None]) -> None:
        """`read` gives a cell's blocks, and `spend` counts characters against the limit."""
        self._read, self._spend = read, spend
        self._rows = self._cells = 0
        self.plain_paragraphs = 0  # a cell is bold if reading it adds none

    def blocks(self, table: _Element) -> Iterator[Block]:
        nodes = list(_rows(table))
        cells = [node.findall("{*}table-cell") for node in nodes]
        if is_frame(cells):
            yield from (block for row in cells for cell in row for block in self._read(cell))
            return
        rows: list[Row] = []
        above: dict[int, tuple[int, str | None]] = {}  # by column: the row where a span ends, and its text
        for node in nodes:
            row = self._row(node, len(rows), above)
            times = count(attributes(node).get("number-rows-repeated")) if row.filled else 1
            self._rows, self._cells = self._rows + times, self._cells + times * len(row.cells)
            limits.check_rows(self._rows, self._cells)
            self._spend(times * sum(map(len, row.filled)))
            rows += [row] * times
        yield from table_blocks(standing_rows(rows))

    def _row(self, node: _Element, number: int, above: dict[int, tuple[int, str | None]]) -> Row:
        texts: list[str | None] = []
        bold: list[bool] = []
        for cell in node.iterchildren("{*}table-cell", "{*}covered-table-cell"):
            stated, plain = attributes(cell), self.plain_paragraphs
            is_covered = local(cell.tag) == "covered-table-cell"
            text = "" if is_covered else one_line(self._read(cell))
            for _ in range(min(count(stated.get("number-columns-repeated")), WIDEST_SPAN)):
                end, spanning = above.get(len(texts), (0, None))
                if not is_covered:
                    above[len(texts)] = number + count(stated.get("number-rows-spanned")), text
                    bold += [self.plain_paragraphs == plain] if text or isinstance(text, Struck) else []
                texts.append(text if not is_covered else spanning if number < end else None if texts else "")
            limits.check_rows(0, len(texts))
        return emphasized_row(texts, bold, local(next(node.iterancestors()).tag) == "table-header-rows")


def _rows(parent: _Element) -> Iterator[_Element]:
    for node in parent.iterfind("*"):
        yield from [node] if local(node.tag) == "table-row" else _rows(node)
