"""Tables whose cells are drawn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pdfplumber.table import cells_to_tables, edges_to_intersections, intersections_to_cells, merge_edges

from retrieval.readers.pdf.forms import is_field, labelled_phrases
from retrieval.readers.pdf.geometry import TICKS, Box, Text, around, joined, lines
from retrieval.readers.tables import Row, is_figure

_NEAR = 3
_MOST_CROSSINGS = 5000  # more is a drawing
_MOST_WORDS_IN_A_CELL = 250  # more is a frame around prose

Stacks = list[list[Text]]  # the lines of each cell of a row


@dataclass(slots=True)
class Table(Box):
    rows: list[Row]
    columns: list[Box]
    stacks: list[Stacks]  # one for each row
    inferred: bool = False  # from the spacing alone


def ruled_tables(rules: list[Box], words: list[Text], page: int) -> tuple[list[Table], list[Text]]:
    """The tables, and the words outside them."""
    edges = _merged(rules)
    upright = [edge for edge in edges if edge["orientation"] == "v"]
    if not upright or len(upright) * (len(edges) - len(upright)) > 10 * _MOST_CROSSINGS:
        return [], words
    crossings = edges_to_intersections(_merged([*rules, *_missing_sides(edges)]), _NEAR, _NEAR)
    tables = []
    for corners in (
        cells_to_tables(intersections_to_cells(crossings)) if len(crossings) < _MOST_CROSSINGS else []
    ):
        cells = [Box(*each) for each in corners]
        contents = [[word for word in words if cell.holds(word)] for cell in cells]
        if max(map(len, contents)) <= _MOST_WORDS_IN_A_CELL:
            table = _table(cells, contents, page)
            if any(sum(map(bool, stacks)) > 1 for stacks in table.stacks):
                tables.append(table)
                taken = {word.order for content in contents for word in content}
                words = [word for word in words if word.order not in taken]
    return tables, words


def _merged(rules: Sequence[Box]) -> list[dict[str, Any]]:
    edges = []
    for rule in rules:
        is_level = rule.right - rule.left > rule.bottom - rule.top
        x0, x1 = (rule.left, rule.right) if is_level else (rule.centre, rule.centre)
        top, bottom = (rule.middle, rule.middle) if is_level else (rule.top, rule.bottom)
        size = {"width": x1 - x0, "height": bottom - top, "orientation": "h" if is_level else "v"}
        edges.append({"x0": x0, "x1": x1, "top": top, "bottom": bottom, **size})
    return merge_edges(edges, _NEAR, _NEAR, _NEAR, _NEAR)


def _missing_sides(edges: list[dict[str, Any]]) -> Iterator[Box]:
    """Yields the borders that close a table which is open at its sides or cut by a page."""
    boxes = [Box(edge["x0"], edge["top"], edge["x1"], edge["bottom"]) for edge in edges]
    for upright in (box for box in boxes if box.left == box.right):
        crossing = [
            box
            for box in boxes
            if box.left + _NEAR < upright.left < box.right - _NEAR
            and upright.top - _NEAR <= box.top <= upright.bottom + _NEAR
        ]
        if len(crossing) > 1:
            left, right = max(box.left for box in crossing), min(box.right for box in crossing)
            yield from (Box(x, upright.top, x, upright.bottom) for x in (left, right))
            yield from (Box(left, y, right, y) for y in (upright.top, upright.bottom))


def _table(cells: list[Box], contents: list[list[Text]], page: int) -> Table:
    lefts = sorted({cell.left for cell in cells})
    box = around(cells)
    columns = [Box(left, 0, right, 0) for left, right in zip(lefts, [*lefts[1:], box[2]], strict=True)]
    stacks = [_stack(content) for content in contents]
    rows, row_stacks = [], []
    for top in sorted({cell.top for cell in cells}):
        here = [
            (cell, stack) for cell, stack in zip(cells, stacks, strict=True) if cell.top <= top < cell.bottom
        ]
        for start, end in _undrawn_rows([stack for cell, stack in here if cell.top == top]):
            texts: list[str | None] = [""] * len(lefts)
            placed: Stacks = [[] for _ in lefts]
            bold = []
            for cell, stack in here:
                own = [line for line in stack if cell.top < top or start <= line.middle < end]
                first = lefts.index(cell.left)
                span = sum(cell.left <= left < cell.right for left in lefts)
                texts[first : first + span] = [cell_text(own), *[None] * (span - 1)]
                placed[first] = own
                bold += [line.bold for line in own]
            if any(texts):
                rows.append(Row(texts, {"page": page}, marked=all(bold)))
                row_stacks.append(placed)
    return Table(*box, _with_ticks_first(rows), columns, row_stacks)


def _stack(words: list[Text]) -> list[Text]:
    return [joined(line) for line in lines(labelled_phrases(words) if any(map(is_field, words)) else words)]


def _with_ticks_first(rows: list[Row]) -> list[Row]:
    """Joins boxes in cells of their own to their labels, in a table with no header to name those cells."""
    first = next((row for row in rows if not row.is_banner), None)
    if not first or not any(cell in TICKS for cell in first.filled):
        return rows
    return [replace(row, cells=_ticked(row), marked=False) if not row.is_banner else row for row in rows]


def _ticked(row: Row) -> Sequence[str | None]:
    filled = row.filled
    for boxes, labels in ((filled[::2], filled[1::2]), (filled[1::2], filled[::2])):
        if len(boxes) == len(labels) and set(boxes) <= set(TICKS) and set(labels).isdisjoint(TICKS):
            text = " ".join(f"{box} {label}" for box, label in zip(boxes, labels, strict=True))
            return [text, *[None] * (len(row.cells) - 1)]
    return row.cells


def _undrawn_rows(stacks: list[list[Text]]) -> list[tuple[float, float]]:
    """Returns the (top, bottom) of each row within one ruled row, which is split at stacked figures."""
    filled = [stack for stack in stacks if stack]
    # The first of several may be the header.
    numeric = (stack for stack in filled if all(is_figure(line.text) for line in stack[len(stack) > 2 :]))
    figures = max(numeric, key=len, default=[])
    # A long number may just be wrapped, beside cells of one line.
    several = sum(len(stack) >= len(figures) for stack in filled) > max(1, len(filled) / 2)
    cuts = [line.top for line in figures[1:]] if several else []
    return list(zip([float("-inf"), *cuts], [*cuts, float("inf")], strict=True))


def cell_text(stack: Sequence[Text]) -> str:
    return "".join(
        line.text + " " * (not line.text.endswith("-") or line.text.endswith(" -")) for line in stack
    ).strip()
