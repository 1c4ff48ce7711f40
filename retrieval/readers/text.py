"""Plain text and Markdown. People type lists and underlined headings in both, so one parser finds them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.token import Token

from retrieval.readers import limits
from retrieval.readers.base import Block, BlockKind, Cells, Header, Reading, decode, row_text
from retrieval.readers.html import html_blocks
from retrieval.readers.tables import Row, table_blocks

_LONGEST_HEADING = 150
_SHORTEST_WRAPPED_LINE = 55
_LEADING_ON = {"de", "do", "da", "em", "e", "com", "para", "até", "of", "the", "and", "to"}
_LABEL = re.compile(r"[^\W\d][\w .'-]{0,30}:\s|[•·▪◦–]\s")
_TABULATED = re.compile(r"(?! *(?:[•·▪◦–*-]|\(?\w{1,4}\)|\d[\d.]*\.)[ \t])\t*[^\t]{1,150}\t.*")
_LINE_BREAK = re.compile(r"<br ?/?>", re.I)
_FRONT_MATTER = re.compile(r"---\r?\n((?:[\w-]+:.*\n(?:[ -] .*\n)*)+)---\r?\n")

# Past its nesting limit the parser drops text, and a reply can be quoted that many times over.
_OPTIONS = {"html": False, "maxNesting": 100}
_MARKDOWN = MarkdownIt("commonmark", _OPTIONS).enable(["table", "strikethrough"])
_PLAIN = (
    MarkdownIt("commonmark", _OPTIONS).enable("table").disable(["code", "reference", "blockquote", "inline"])
)


def read_text(data: bytes) -> Reading:
    limits.check_text(data)
    return _reading(_PLAIN.parse(decode(data)), lambda token: token.content)


def read_markdown(data: bytes) -> Reading:
    limits.check_text(data)
    text = decode(data)
    if matter := _FRONT_MATTER.match(text):  # its closing rule would make it a heading
        text = f"\n{matter[1]}\n{text[matter.end() :]}"
    return _reading(_MARKDOWN.parse(text), _without_markup)


def _reading(tokens: list[Token], content: Callable[[Token], str]) -> Reading:
    blocks = [block for block in _blocks(tokens, content) if block.text.strip()]
    opens_with_title = bool(blocks) and blocks[0].level == 1
    return Reading(blocks, title=blocks[0].text if opens_with_title else "")


def _blocks(tokens: list[Token], content: Callable[[Token], str]) -> Iterator[Block]:
    marker, depth, line = "", 0, 1
    headers: list[str] = []
    cells: list[str] = []
    for previous, token in zip([None, *tokens], tokens, strict=False):
        line = token.map[0] + 1 if token.map else line
        if token.type == "list_item_open":
            marker, depth = f"{token.info}{token.markup} ", depth + 1
        elif token.type == "list_item_close":
            marker, depth = "", depth - 1
        elif token.type == "table_open":
            headers = []
            header = Header(headers)
        elif token.type == "tr_close":
            yield Block(row_text(headers, cells), "row", {"line": line}, cells=Cells(header, cells))
            cells = []
        elif token.type in ("fence", "code_block"):
            kind: BlockKind = "item" if depth else "paragraph"  # a step's command does not end its list
            yield Block(token.content.strip("\n"), kind, {"line": line}, depth=max(depth - 1, 0))
        elif token.type == "inline" and previous:
            text = content(token).strip()
            if previous.tag in ("th", "td"):
                (headers if previous.tag == "th" else cells).append(text.replace("\n", " "))
            elif text.startswith("<table") and text.endswith("</table>"):
                yield from (replace(block, location={"line": line}) for block in html_blocks(text))
            elif previous.type == "heading_open" and len(text) <= _LONGEST_HEADING and "\n" not in text:
                yield Block(text, "heading", {"line": line}, level=int(previous.tag[1]))
            else:
                typed = _typed(marker + text, "item" if depth else "paragraph", line)
                yield from (replace(block, depth=max(depth - 1, 0)) for block in typed)
                marker = ""


def _typed(text: str, kind: BlockKind, line: int) -> Iterator[Block]:
    """Yields typed lines as paragraphs, or as a table where they have tabs, as pasted from a spreadsheet."""
    for has_tabs, group in groupby(text.split("\n"), lambda each: bool(_TABULATED.fullmatch(each))):
        lines = list(group)
        if has_tabs and len(lines) > 1 and kind != "item":
            grid = [[cell.strip() for cell in each.split("\t")] for each in lines]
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
        yield Block(" ".join(lines[start:end]), line_kind, {"line": first_line + start})


def _is_wrapped(line: str, following: str) -> bool:
    if _LABEL.match(following) and not following[0].islower():
        return False
    leads_on = line.rpartition(" ")[2] in _LEADING_ON
    return len(line) >= _SHORTEST_WRAPPED_LINE or following[:1].islower() or leads_on


def _without_markup(token: Token) -> str:
    parts, targets, struck = [], [], 0
    for child in token.children or []:
        struck += child.nesting * (child.tag == "s")
        if child.type == "link_open":
            targets.append("" if child.markup == "autolink" else str(child.attrs["href"]))
        elif child.type == "link_close":
            target = targets.pop()
            parts.append(f" ({target})" if target.startswith("http") else "")
        elif child.type in ("softbreak", "hardbreak"):
            parts.append("\n")
        elif not struck:
            parts.append(_LINE_BREAK.sub("\n", child.content) if child.type == "text" else child.content)
    return re.sub(" {2,}", " ", "".join(parts))
