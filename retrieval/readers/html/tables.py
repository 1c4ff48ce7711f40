"""A page's tables and lists of terms, as rows."""

from collections.abc import Callable, Iterable, Iterator

from selectolax.lexbor import LexborNode

from retrieval.readers import limits
from retrieval.readers.base import Block
from retrieval.readers.html.hidden import is_hidden, is_left_out, is_struck
from retrieval.readers.struck import Struck, standing_rows, struck_text
from retrieval.readers.tables import Row, emphasized_row, table_blocks

CellText = Callable[[LexborNode], str]

_WIDEST_SPAN = 100
_LONGEST_VALUE = 200


def is_labelled_value(term: str, definition: str) -> bool:
    """Whether the two make a row, unlike a question and its answer, or a long definition."""
    return len(definition) <= _LONGEST_VALUE and not term.endswith("?")


def labelled(terms: LexborNode, cell_text: CellText) -> list[Block]:
    """A row for each term and its value. Empty if the list holds prose, which is read as prose."""
    if terms.css_first("dd dl, dt dl, ul, ol, table, pre, p + p"):
        return []
    pairs: list[tuple[list[str], list[str]]] = []
    previous = ""
    groups = (child for child in terms.iter() if child.is_element_node and not is_left_out(child))
    for node in (each for child in groups for each in (child.iter() if child.tag == "div" else [child])):
        if not node.is_element_node:
            continue
        if node.tag not in ("dt", "dd"):
            return []
        if not pairs or (node.tag == "dt" and previous == "dd"):
            pairs.append(([], []))
        previous = node.tag
        if is_struck(node) or not is_left_out(node):
            pairs[-1][node.tag == "dd"].append(_text(node, cell_text))
    rows = [
        [", ".join(filter(None, labels)).rstrip(": "), "; ".join(filter(None, values))]
        for labels, values in pairs
        if any(labels) or not any(isinstance(label, Struck) for label in labels)
    ]
    if not all(is_labelled_value(label, value) for label, value in rows):
        return []
    blocks = [Block(": ".join(filter(None, row)), "row") for row in rows if any(row)]
    return blocks or ([Block(struck_text(terms.text()))] if len(rows) < len(pairs) else [])


def holds_data(table: LexborNode) -> bool:
    """Whether the table holds data, since mail and old pages also use tables to lay out prose."""
    if table.attributes.get("role") == "presentation" or table.css_first(
        ":is(td, th, caption) :is(table, h1, h2)"
    ):
        return False
    if table.css_first("th"):
        return True
    return len(table.css("tr")) > 1 and table.css_first("td + td") is not None


def data_blocks(table: LexborNode, cell_text: CellText) -> Iterator[Block]:
    yield from (Block(cell_text(child)) for child in table.iter() if child.tag == "caption")
    yield from within_limit(table_blocks(standing_rows(list(_rows(table, cell_text)))))


def within_limit(blocks: Iterable[Block]) -> Iterator[Block]:
    """Every row repeats its headers, so a small file can make a huge text."""
    size = 0
    for block in blocks:
        size += len(block.text)
        if size > 2**20:
            limits.check_markup(size)
        yield block


def _is_shown(row: LexborNode) -> bool:
    return not is_left_out(row) and not (row.parent and is_hidden(row.parent))


def _rows(table: LexborNode, cell_text: CellText) -> Iterator[Row]:
    spanning: dict[int, tuple[int, str | None]] = {}  # by column: the last row that it covers, and its text
    size = 0
    for index, row in enumerate(row for row in table.css("tr") if _is_shown(row)):
        spanning = {column: span for column, span in spanning.items() if span[0] >= index}
        cells = {column: text for column, (_last, text) in spanning.items()}
        nodes = [node for node in row.iter() if node.tag in ("td", "th")]
        column = 0
        for node in nodes:
            while column in cells:
                column += 1
            for text in [_text(node, cell_text)] + [None] * (min(number(node, "colspan"), _WIDEST_SPAN) - 1):
                cells[column] = text
                spanning[column] = (index + number(node, "rowspan") - 1, text)
                column += 1
        size += len(cells)
        limits.check_rows(index + 1, size)
        bold = [node.tag == "th" or _is_bold(node) for node in nodes if node.text().strip()]
        in_head = row.parent is not None and row.parent.tag == "thead"
        yield emphasized_row([cells.get(i, "") for i in range(max(cells, default=-1) + 1)], bold, in_head)


def _text(cell: LexborNode, cell_text: CellText) -> str:
    if is_struck(cell) and (was := cell.text().strip()):
        return struck_text(was)
    return "" if is_hidden(cell) else cell_text(cell)


def _is_bold(cell: LexborNode) -> bool:
    bold = cell.css_first("b, strong")
    return bold is not None and bold.text().strip() == cell.text().strip()


def number(node: LexborNode, attribute: str) -> int:
    value = (node.attributes.get(attribute) or "").strip()
    return max(int(value), 1) if value.isdecimal() and len(value) < 7 else 1
