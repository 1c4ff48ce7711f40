"""Web pages and HTML mail: what a reader sees, without the site's navigation."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

from selectolax.lexbor import LexborHTMLParser, LexborNode

from retrieval.readers import limits
from retrieval.readers.base import Block, BlockKind, Reading, decode
from retrieval.readers.tables import Row, emphasized_row, table_blocks

_NEVER_CONTENT = re.compile("head|script|style|template|noscript|svg|iframe|object|canvas|select|nav|title")
_BLOCK = re.compile(
    "address|article|aside|blockquote|body|caption|center|d[dlt]|details|div|fieldset|figcaption|figure"
    "|footer|form|h[1-6r]|header|legend|li|main|[ou]l|p|pre|section|summary|table|t[dhr]"
)
_FURNITURE = re.compile(r"\b(?:nav|navbar|menu|breadcrumbs?|sidebar|footer|toc|pagination|skip|share)", re.I)
_INVISIBLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_FOLDED = re.compile("tab|collaps|accordion|panel|answer|faq", re.I)
_UNPRINTED = dict.fromkeys(map(ord, "\u200b\u00ad\ufeff"))
_SHORTEST_WRAPPED_LINE = 55
_WIDEST_SPAN = 100
_LONGEST_VALUE = 200


def read_html(data: bytes) -> Reading:
    limits.check_markup(len(data))
    limits.check_tags(data.count(b"<"))
    page = LexborHTMLParser(decode(data))
    blocks = _Walk().blocks_of(page.body) if page.body else []
    title = page.css_first("head > title")
    heading = next((block.text for block in blocks if block.level == 1), "")
    return Reading(
        blocks,
        title=_meta(page, "og:title") or (_tidy(title.text()) if title else "") or heading,
        author=_meta(page, "author", "dc.creator"),
        published_at=_date(page),
    )


def html_blocks(html: str) -> list[Block]:
    body = LexborHTMLParser(html).body
    return _Walk().blocks_of(body) if body else []


@dataclass
class _List:
    numbered: bool
    count: int = 0


@dataclass
class _Walk:
    """Goes through the tree with a stack of its own, since pages nest deeper than Python recurses."""

    blocks: list[Block] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)
    lists: list[_List] = field(default_factory=list)
    marker: str = ""
    level: int = 0

    def blocks_of(self, root: LexborNode) -> list[Block]:
        pending = [(node, False) for node in reversed(list(root.iter(include_text=True)))]
        while pending:
            node, leaving = pending.pop()
            if leaving:
                self._leave(node)
            elif self._enter(node):
                pending.append((node, True))
                pending += [(child, False) for child in reversed(list(node.iter(include_text=True)))]
        self._flush()
        return self.blocks

    def _enter(self, node: LexborNode) -> bool:
        """Whether its children are still to be read."""
        tag = node.tag or ""
        if node.is_text_node:
            self.parts.append((node.text_content or "").replace("\n", " "))
        if not node.is_element_node or _is_left_out(node):
            return False
        if _BLOCK.fullmatch(tag) and not self.level:
            self._flush()
        if tag == "br":
            self.parts.append(" " if self.level else "\n")
        elif tag in ("sup", "sub") and node.text().strip().isdigit():  # or 10<sup>2</sup> would read 102
            self.parts.append("^" if tag == "sup" else "")
        elif tag == "pre":
            for line_break in node.css("br"):
                line_break.replace_with("\n")
            self.blocks += [Block(text)] if (text := node.text().strip()) else []
            return False
        elif tag == "table" and _holds_data(node):
            self.blocks += [Block(_cell_text(child)) for child in node.iter() if child.tag == "caption"]
            self.blocks += table_blocks(list(_rows(node)))
            return False
        elif tag == "dl" and (pairs := _labelled_values(node)):
            self.blocks += pairs
            return False
        elif tag in ("ul", "ol"):
            self.lists.append(_List(tag == "ol", _number(node, "start") - 1))
        elif tag == "li" and self.lists:
            current = self.lists[-1]
            current.count += 1
            self.marker = f"{current.count}. " if current.numbered else "- "
        elif re.fullmatch("h[1-6]", tag):
            self.level = int(tag[1])
        return True

    def _leave(self, node: LexborNode) -> None:
        tag = node.tag or ""
        is_heading = re.fullmatch("h[1-6]", tag)
        if is_heading or (_BLOCK.fullmatch(tag) and not self.level):
            self._flush()
        if is_heading:
            self.level = 0
        elif tag in ("ul", "ol"):
            self.lists.pop()
        elif tag == "li":
            self.marker = ""

    def _flush(self) -> None:
        lines: list[list[str]] = []
        previous = ""
        for line in map(_tidy, "".join(self.parts).split("\n")):
            if len(previous) >= _SHORTEST_WRAPPED_LINE and previous[-1] not in ".:;" and line[:1].islower():
                lines[-1].append(line)
            elif line:
                lines.append([line])
            previous = line
        kind: BlockKind = "heading" if self.level else "item" if self.lists else "paragraph"
        for joined in lines:
            marker, self.marker = "" if self.level else self.marker, ""
            depth = max(len(self.lists) - 1, 0)
            self.blocks.append(Block(marker + " ".join(joined), kind, level=self.level, depth=depth))
        self.parts = []


def _is_left_out(node: LexborNode) -> bool:
    tag, attributes = node.tag or "", node.attributes
    role = attributes.get("role") or ""
    names = f"{attributes.get('class') or ''} {attributes.get('id') or ''} {role}"
    if _NEVER_CONTENT.fullmatch(tag) or role in ("navigation", "search", "menu", "menubar"):
        return True
    if tag in ("s", "del", "strike") or "line-through" in (attributes.get("style") or ""):
        return True  # an old price or a revoked clause, which must not be quoted as if it held
    if "hidden" in attributes or _INVISIBLE.search(attributes.get("style") or ""):
        return not _FOLDED.search(names)  # a closed tab or answer is one click away
    if tag == "button":  # the questions of a folding list are buttons
        return "aria-expanded" not in attributes and not _FOLDED.search(names)
    if tag == "a" and node.text().strip() in ("#", "¶"):
        return True
    return (tag in ("header", "footer", "aside") or bool(_FURNITURE.search(names))) and _is_mostly_links(node)


def _is_mostly_links(node: LexborNode) -> bool:
    if node.css_first("h1, main, article"):
        return False
    linked = sum(len(_tidy(link.text())) for link in node.css("a[href]"))
    return linked > 0.6 * len(_tidy(node.text()))


def _labelled_values(terms: LexborNode) -> list[Block]:
    """A row for each term and its value. Empty if the list holds prose, which is read as prose."""
    if terms.css_first("dd dl, dt dl, ul, ol, table, pre, p + p"):
        return []
    pairs: list[tuple[list[str], list[str]]] = []
    groups = (child for child in terms.iter() if child.is_element_node and not _is_left_out(child))
    for node in (each for child in groups for each in (child.iter() if child.tag == "div" else [child])):
        if node.tag not in ("dt", "dd"):
            return []
        if not pairs or (node.tag == "dt" and pairs[-1][1]):
            pairs.append(([], []))
        if not _is_left_out(node):
            pairs[-1][node.tag == "dd"].append(_cell_text(node))
    rows = [[", ".join(labels).rstrip(": "), "; ".join(values)] for labels, values in pairs]
    if any(len(value) > _LONGEST_VALUE or label.endswith("?") for label, value in rows):
        return []
    return [Block(": ".join(filter(None, row)), "row") for row in rows]


def _holds_data(table: LexborNode) -> bool:
    """Whether the table holds data, since mail and old pages also use tables to lay out prose."""
    if table.attributes.get("role") == "presentation" or table.css_first(":is(td, th) :is(table, h1, h2)"):
        return False
    if table.css_first("th"):
        return True
    return len(table.css("tr")) > 1 and table.css_first("td + td") is not None


def _rows(table: LexborNode) -> Iterator[Row]:
    spanning: dict[int, tuple[int, str | None]] = {}  # by column: the last row that it covers, and its text
    size = 0
    for number, row in enumerate(row for row in table.css("tr") if not _is_left_out(row)):
        cells = {column: text for column, (last, text) in spanning.items() if last >= number}
        nodes = [node for node in row.iter() if node.tag in ("td", "th")]
        column = 0
        for node in nodes:
            while column in cells:
                column += 1
            for text in [_cell_text(node)] + [None] * (min(_number(node, "colspan"), _WIDEST_SPAN) - 1):
                cells[column] = text
                spanning[column] = (number + _number(node, "rowspan") - 1, text)
                column += 1
        size += len(cells)
        limits.check_rows(number + 1, size)
        bold = [node.tag == "th" or _is_bold(node) for node in nodes if node.text().strip()]
        in_head = row.parent is not None and row.parent.tag == "thead"
        yield emphasized_row([cells.get(i, "") for i in range(max(cells, default=-1) + 1)], bold, in_head)


def _is_bold(cell: LexborNode) -> bool:
    bold = cell.css_first("b, strong")
    return bold is not None and bold.text().strip() == cell.text().strip()


def _cell_text(cell: LexborNode) -> str:
    """Returns the cell's text or, if it has only pictures such as a tick, their alt text."""
    text = " ".join(block.text for block in _Walk().blocks_of(cell))
    return text or _tidy(" ".join(image.attributes.get("alt") or "" for image in cell.css("img")))


def _number(node: LexborNode, attribute: str) -> int:
    value = (node.attributes.get(attribute) or "").strip()
    return max(int(value), 1) if value.isdecimal() and len(value) < 7 else 1


def _tidy(text: str) -> str:
    return " ".join(text.translate(_UNPRINTED).split())


def _meta(page: LexborHTMLParser, *names: str) -> str:
    for name in names:
        if node := page.css_first(f'meta[name="{name}" i], meta[property="{name}" i]'):
            return _tidy(node.attributes.get("content") or "")
    return ""


def _date(page: LexborHTMLParser) -> datetime | None:
    stated = _meta(page, "article:modified_time", "article:published_time", "date", "dc.date")
    if not stated and (time := page.css_first("article header time[datetime]")):
        stated = time.attributes["datetime"] or ""
    with suppress(ValueError):
        date = datetime.fromisoformat(stated)
        return date if date.tzinfo else date.replace(tzinfo=UTC)
    return None
