"""A page's elements as blocks of text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from retrieval.readers.base import Block, BlockKind, repaired
from retrieval.readers.html import tables
from retrieval.readers.html.forms import BOXES
from retrieval.readers.html.hidden import is_furniture, is_hidden, is_struck, may_be_furniture, tidy
from retrieval.readers.links import address_after, picture_text
from retrieval.readers.struck import Outline, Struck, is_wholly_struck, one_line, struck_text

BLOCK_TAG = re.compile(
    "address|article|aside|blockquote|body|caption|center|d[dlt]|details|div|fieldset|figcaption|figure"
    "|footer|form|h[1-6r]|header|legend|li|main|[ou]l|p|pre|section|summary|table|t[dhr]"
)
_HEADING = re.compile("h[1-6]")
_LIST_LEVEL = re.compile(r"\blst-kix_\w+-(\d)\b|\bql-indent-(\d)")  # lists that are nested only in looks
_SHORTEST_WRAPPED_LINE = 55
_LONGEST_HEADING = 250
_MOST_INSPECTED = 20


@dataclass
class _List:
    numbered: bool
    count: int = 0
    depth: int = 0  # of its current item


@dataclass
class Walk:
    """Goes through the tree with a stack of its own, since pages nest deeper than Python recurses."""

    shows_addresses: bool
    blocks: list[Block] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)
    lists: list[_List] = field(default_factory=list)
    struck: list[str] = field(default_factory=list)  # what was struck out of `parts`
    outline: Outline = field(default_factory=Outline)
    marker: str = ""
    level: int = 0
    has_text: bool = False  # in `parts`, other than a tick box
    inspected: int = 0  # open elements whose whole text was looked at, which can't go on at every depth

    def blocks_of(self, root: LexborNode) -> list[Block]:
        pending: list[tuple[LexborNode, int | None]] = [(node, None) for node in _last_first(root)]
        while pending:
            node, inspected = pending.pop()
            if inspected is not None:
                self._leave(node)
                self.inspected = inspected
                continue
            before = self.inspected
            if self._enter(node):
                pending += [(node, before), *((child, None) for child in _last_first(node))]
            else:
                self.inspected = before
        self._flush()
        return self.blocks

    def _may_inspect(self) -> bool:
        self.inspected += 1
        return self.inspected <= _MOST_INSPECTED

    def _enter(self, node: LexborNode) -> bool:
        """Whether its children are still to be read."""
        tag = node.tag or ""
        if node.is_text_node:
            self.parts.append((node.text_content or "").replace("\n", " "))
            self.has_text = self.has_text or tidy(self.parts[-1]) not in BOXES
        if not node.is_element_node:
            return False
        if is_hidden(node):
            if is_struck(node):
                self._pass_struck(node)
            return False
        if may_be_furniture(node) and self._may_inspect() and is_furniture(node):
            return False
        if BLOCK_TAG.fullmatch(tag):
            self._break(tag)
        if tag == "br":
            self.parts.append("\n")
        elif tag == "textarea":
            self.parts.append(" ")
        elif tag == "sup" and self._may_inspect() and _is_power(node):  # or 10<sup>2</sup> would read 102
            self.parts.append("^")
        elif tag == "pre":
            self._add([Block(text)] if (text := _typed_text(node)) else [])
            return False
        elif tag == "table" and self._may_inspect() and tables.holds_data(node):
            self.level = 0
            self._add(tables.data_blocks(node, self._cell_text))
            return False
        elif tag == "dl" and self._may_inspect() and (pairs := tables.labelled(node, self._cell_text)):
            self._add(pairs)
            return False
        elif tag in ("ul", "ol") or _is_definition(node):
            start = tables.number(node, "start")
            self.lists.append(_List(tag == "ol", start - 1, len(self.lists) + _indent(node)))
        elif tag == "li" and self.lists:
            self._open_item(node)
        elif _HEADING.fullmatch(tag):
            self.level = int(tag[1])
        return True

    def _open_item(self, node: LexborNode) -> None:
        current = self.lists[-1]
        current.count += 1
        self.marker = f"{current.count}. " if current.numbered else "- "
        stated = tables.number(node, "aria-level") - 1 or _indent(node)
        current.depth = max(len(self.lists) - 1 + _indent(node.parent or node), stated)

    def _pass_struck(self, node: LexborNode) -> None:
        if node.tag == "li" and self.lists:  # it keeps its number, and its subitems may follow it
            self._break("li")
            self._open_item(node)
            self.struck.append(node.text())
            self._flush()
            self.marker = ""
        elif was := node.text().strip():
            self.struck.append(was)

    def _add(self, blocks: Iterable[Block]) -> None:
        for block in blocks:
            is_struck_item = bool(self.marker) and isinstance(block.text, Struck)
            if self.outline.keeps(self._depth if self.lists else None, is_struck_item):
                self.blocks.append(block)

    def _leave(self, node: LexborNode) -> None:
        tag = node.tag or ""
        if tag == "a" and self.shows_addresses and self.inspected <= _MOST_INSPECTED and self.has_text:
            self.parts.append(address_after(node.text(), node.attributes.get("href") or "", self.parts))
        elif tag == "li" and not self.has_text:  # a box whose label is struck out
            self.parts = self.parts if self._may_inspect() and tidy(node.text()) in BOXES else []
            self._flush()
        elif _HEADING.fullmatch(tag):
            self._flush()
        elif BLOCK_TAG.fullmatch(tag):
            self._break(tag)
        if tag in ("ul", "ol") or _is_definition(node):
            self.lists.pop()
        elif tag == "li":
            self.marker = ""

    def _break(self, tag: str) -> None:
        """Ends the text so far. A box waits for its label, and a heading that was left open ends here."""
        if self.level and tag == "div":
            self.parts.append("\n" * self.has_text)
        elif self.has_text or self.struck:
            self._flush()

    def _flush(self) -> None:
        # Entities can spell out a wrong encoding, which shows only once they are parsed.
        written = [tidy(repaired(line)) for line in "".join(self.parts).split("\n")]
        struck, self.struck = " ".join(self.struck), []
        if is_wholly_struck("".join(written), struck):
            self._add([Block(struck_text(struck))])
            written = []
        level, self.level, self.parts, self.has_text = self.level, 0, [], False
        if level and (filled := list(filter(None, written))):
            whole = " ".join(filled)
            has_body = len(whole) > _LONGEST_HEADING or any(line.endswith(".") for line in filled[1:])
            heading, written = (filled[0], filled[1:]) if has_body else (whole, [])
            if len(heading) <= _LONGEST_HEADING:
                self._add([Block(heading, "heading", level=level, depth=self._depth)])
            else:
                written = filled
        lines: list[list[str]] = []
        for previous, line in zip(["", *written], written, strict=False):
            if len(previous) >= _SHORTEST_WRAPPED_LINE and previous[-1] not in ".:;" and line[:1].islower():
                lines[-1].append(line)
            elif line:
                lines.append([line])
        kind: BlockKind = "item" if self.lists else "paragraph"
        for joined in lines:
            self._add([Block(self.marker + " ".join(joined), kind, depth=self._depth)])
            self.marker = ""

    @property
    def _depth(self) -> int:
        return self.lists[-1].depth if self.lists else 0

    def _cell_text(self, cell: LexborNode) -> str:
        """Returns the cell's text or, if it has only pictures such as a tick, their alt text."""
        blocks = Walk(self.shows_addresses, inspected=self.inspected).blocks_of(cell)
        if text := one_line(blocks):
            return text
        images = [image for image in cell.css("img") if not is_struck(image.parent or image)]
        described = (repaired(image.attributes.get("alt") or "") for image in images)
        return tidy(" ".join(picture_text(each, "") for each in described)) or text


def _last_first(node: LexborNode) -> list[LexborNode]:
    return list(node.iter(include_text=True))[::-1]


def _is_power(node: LexborNode) -> bool:
    return node.text().strip().isdigit() and node.css_first("a[href^='#']") is None


def _is_definition(node: LexborNode) -> bool:
    """Whether it is read as an item under its term. MediaWiki also indents with a <dd> alone."""
    first = next(node.parent.iter(), None) if node.tag == "dd" and node.parent else None
    return first is not None and first.tag == "dt"


def _indent(node: LexborNode) -> int:
    level = _LIST_LEVEL.search(node.attributes.get("class") or "")
    return int(level[1] or level[2]) if level else 0


def _typed_text(pre: LexborNode) -> str:
    parts, pending = [], _last_first(pre)
    while pending:
        node = pending.pop()
        if node.is_text_node or node.tag == "br":
            parts.append(node.text_content or "\n")
        elif node.is_element_node and not is_hidden(node):
            pending += _last_first(node)
    return repaired("".join(parts)).strip()
