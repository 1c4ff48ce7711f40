"""Plain text, and the blocks of Markdown. People type lists and headings in both."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.token import Token

from retrieval.readers import limits
from retrieval.readers.base import Block, BlockKind, Cells, Header, Reading, decode, row_text
from retrieval.readers.html import fragment_blocks
from retrieval.readers.html.tables import is_labelled_value, within_limit
from retrieval.readers.struck import Outline, Struck, standing_records, struck_columns, without_columns
from retrieval.readers.tables import Row, table_blocks

Content = Callable[[Token], list[str | Block]]  # a token's texts, and the blocks that its HTML made

_LONGEST_HEADING = 150
SHORTEST_WRAPPED_LINE = 55
FULL_LINE = "\U0001d0f4"  # ends a line that was long enough to wrap before its markup was removed
_LEADING_ON = {"de", "do", "da", "em", "e", "com", "para", "até", "of", "the", "and", "to"}
_LABEL = re.compile(r"[^\W\d][\w .'-]{0,30}:\s|[•·▪◦–]\s")
_TABULATED = re.compile(r"(?! *(?:[•·▪◦–*-]|\(?\w{1,4}\)|\d[\d.]*\.)[ \t])\t*[^\t]{1,150}\t.*")
_BOX = re.compile(r"(?<!\S)\[([ xX])\](?!\S)")

# Past its nesting limit the parser drops text, and a reply can be quoted that many times over.
PARSER_OPTIONS = {"html": False, "maxNesting": 100}
_PLAIN = MarkdownIt("commonmark", PARSER_OPTIONS).enable("table")
_PLAIN.disable(["code", "reference", "blockquote", "inline"])


def read_text(data: bytes) -> Reading:
    limits.check_text(data)
    text = decode(data)
    blocks = token_blocks(_PLAIN.parse(text), text, _plain_content)
    return Reading(blocks, title=opening_title(blocks))


def _plain_content(token: Token) -> list[str | Block]:
    if token.type != "inline":
        return [token.content]
    if token.content.startswith("<table") and token.content.endswith("</table>"):
        return [*fragment_blocks(token.content)]
    return [with_boxes(token.content)]


def opening_title(blocks: list[Block]) -> str:
    return blocks[0].text if blocks and blocks[0].level == 1 else ""


def with_boxes(text: str) -> str:
    """Writes "[x]" and "[ ]" as tick boxes, where one opens its line or there are several to choose from."""
    return "\n".join(
        _BOX.sub(lambda box: "☐" if box[1] == " " else "☒", line)
        if _BOX.match(line.lstrip()) or len(_BOX.findall(line)) > 1
        else line
        for line in text.split("\n")
    )


def token_blocks(tokens: list[Token], text: str, content: Content) -> list[Block]:
    blocks = _Walk(re.split(r"\r\n?|\n", text), content).blocks(tokens)
    return [block for block in within_limit(blocks) if block.text.strip()]


@dataclass(frozen=True)
class _Item:
    nesting: int  # as the parser has it
    column: int
    number: str


@dataclass
class _Walk:
    lines: list[str]
    content: Content
    line: int = 1
    marker: str = ""
    outline: list[_Item] = field(default_factory=list)  # the last item, and those that it is indented under
    depths: list[int] = field(default_factory=list)  # of the open items and definitions
    term: str = ""
    is_term_shown: bool = True
    is_term_in_row: bool = False  # then each further definition repeats it

    def blocks(self, tokens: list[Token]) -> Iterator[Block]:
        outline = Outline()
        for block in self._all_blocks(tokens):
            is_struck_item = bool(self.marker) and isinstance(block.text, Struck)
            if outline.keeps(self.depths[-1] if self.depths else None, is_struck_item):
                yield block

    def _all_blocks(self, tokens: list[Token]) -> Iterator[Block]:
        rows: list[Row] = []
        cells: list[str] = []
        for previous, token in zip([None, *tokens], tokens, strict=False):
            self.line = token.map[0] + 1 if token.map else self.line
            if token.type == "list_item_open":
                yield from self._pending_term()
                self._open_item(token)
            elif token.type == "dd_open":
                self.depths.append(len(self.depths))
                self.is_term_shown &= not self.is_term_in_row
            elif token.type in ("list_item_close", "dd_close"):
                self.marker = ""
                self.depths.pop()
            elif token.type in ("dt_open", "dl_close"):
                yield from self._pending_term()
            elif token.type == "table_open":
                yield from self._pending_term()
                rows = []
            elif token.type == "tr_close":
                rows.append(Row(cells, {"line": self.line}))
                cells = []
            elif token.type == "table_close":
                yield from _records(rows)
            elif token.type in ("fence", "code_block"):  # a step's command does not end its list
                yield from self._pending_term()
                yield self._placed(Block(self._joined(token).strip("\n"), self._kind))
            elif token.type == "inline" and previous and previous.tag in ("th", "td"):
                cells.append(self._one_line(token))
            elif token.type == "inline" and previous and previous.tag == "dt":
                self.term, self.is_term_shown = self._one_line(token), False
            elif token.type == "inline" and previous:
                yield from self._text_blocks(token, previous)
            if token.type in ("inline", "fence", "code_block", "hr") and not self.depths:
                self.outline = []

    def _open_item(self, token: Token) -> None:
        """Nests an item by how it is indented, since people type fewer spaces than the parser asks for."""
        written = self.lines[self.line - 1].expandtabs(4)
        item = _Item(len(self.depths), len(written) - len(written.lstrip(" >")), token.info)
        while self.outline and not _is_under(item, self.outline[-1]):
            self.outline.pop()
        self.depths.append(max(len(self.outline), item.nesting))
        self.outline.append(item)
        self.marker = f"{token.info}{token.markup} "

    def _text_blocks(self, token: Token, opening: Token) -> Iterator[Block]:
        pieces = self.content(token)
        if pieces and isinstance(pieces[0], Struck):
            yield Block(pieces[0])
            return
        if opening.type == "heading_open":
            text = self._joined(token).strip()
            if len(text) <= _LONGEST_HEADING and "\n" not in text:
                yield Block(text, "heading", {"line": self.line}, level=int(opening.tag[1]))
                return
        if not self.is_term_shown and is_labelled_value(self.term, value := self._one_line(token)):
            self.is_term_shown = self.is_term_in_row = True
            text = ": ".join(filter(None, [self.term.rstrip(": "), value]))
            yield Block(text, "item" if self.depths[1:] else "row", {"line": self.line})
            return
        yield from self._pending_term()
        for piece in pieces:
            if isinstance(piece, Block):
                depth = piece.depth + (self.depths[-1] + 1 if self.depths else 0)
                yield replace(piece, location={"line": self.line}, depth=depth * (piece.kind == "item"))
                continue
            if (text := piece.strip()).strip(FULL_LINE) not in ("", "☐", "☒"):
                line = self.line + piece[: piece.index(text)].count("\n")
                yield from map(self._placed, _typed(self.marker + text, self._kind, line))
                self.marker = ""
            self.line += piece.count("\n")

    def _pending_term(self) -> Iterator[Block]:
        if not self.is_term_shown:
            self.is_term_shown, self.is_term_in_row = True, False
            yield Block(self.term, location={"line": self.line})

    @property
    def _kind(self) -> BlockKind:
        return "item" if self.depths else "paragraph"

    def _placed(self, block: Block) -> Block:
        depth = self.depths[-1] if self.depths else 0
        return replace(block, location=block.location or {"line": self.line}, depth=depth)

    def _joined(self, token: Token) -> str:
        texts = [piece if isinstance(piece, str) else piece.text for piece in self.content(token)]
        if texts and isinstance(texts[0], Struck):
            return texts[0]
        return " ".join(filter(None, texts)).replace(FULL_LINE, "")

    def _one_line(self, token: Token) -> str:
        text = self._joined(token)
        return text and text.strip().replace("\n", " ")  # a struck text stays as it is


def _records(rows: list[Row]) -> Iterator[Block]:
    """The rows of a table with pipes, whose first row is always its header."""
    columns = struck_columns(rows[:1])
    first, *body = (without_columns(row, columns) for row in rows)
    names = [cell or "" for cell in first.cells]
    header = Header(names)
    for row in standing_records(body):
        cells = [cell or "" for cell in row.cells]
        yield Block(row_text(names, cells), "row", row.location, cells=Cells(header, cells))


def _is_under(item: _Item, above: _Item) -> bool:
    if item.nesting != above.nesting:
        return item.nesting > above.nesting
    counts_on = bool(item.number and above.number) and int(item.number) == int(above.number) + 1
    return item.column > above.column and not counts_on


def _typed(text: str, kind: BlockKind, line: int) -> Iterator[Block]:
    """Yields typed lines as paragraphs, or as a table where they have tabs, as pasted from a spreadsheet."""
    for has_tabs, group in groupby(text.split("\n"), lambda each: bool(_TABULATED.fullmatch(each))):
        lines = list(group)
        if has_tabs and len(lines) > 1 and kind != "item":
            grid = [[cell.removesuffix(FULL_LINE).strip() for cell in each.split("\t")] for each in lines]
            if len(grid[0]) + 1 == len(grid[1]):  # the parser strips an empty corner
                grid[0].insert(0, "")
            yield from table_blocks([Row(cells, {"line": line + n}) for n, cells in enumerate(grid)])
        else:
            yield from _paragraphs([each.strip() for each in lines], kind, line)
        line += len(lines)


def _paragraphs(lines: list[str], kind: BlockKind, first_line: int) -> Iterator[Block]:
    """Joins lines that were only wrapped, and keeps apart those that were typed as lines."""
    starts = [i for i in range(len(lines)) if i == 0 or not _is_wrapped(lines[i - 1], lines[i])]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        line_kind: BlockKind = "item" if lines[start].startswith(("•", "·", "▪", "◦")) else kind
        text = " ".join(line.removesuffix(FULL_LINE).rstrip() for line in lines[start:end]).strip()
        yield Block(text, line_kind, {"line": first_line + start})


def _is_wrapped(line: str, following: str) -> bool:
    if _LABEL.match(following) and not following[0].islower():
        return False
    leads_on = line.rpartition(" ")[2] in _LEADING_ON or line.endswith(FULL_LINE)
    return len(line) >= SHORTEST_WRAPPED_LINE or following[:1].islower() or leads_on
