"""Word documents as they stand with every tracked change accepted."""

import re
from collections.abc import Iterator
from io import BytesIO

import docx
from docx.document import Document
from lxml.etree import _Element

from retrieval.readers.base import END_OF_SECTION, Block, BlockKind, Reading, typed_lines
from retrieval.readers.numbering import Numbering, W, value
from retrieval.readers.package import opened, parse, with_properties
from retrieval.readers.tables import Row, emphasized_row, table_blocks
from retrieval.text.language import detect_language

_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_MATH_TEXT = "{http://schemas.openxmlformats.org/officeDocument/2006/math}t"
_UNREAD = {_FALLBACK, *(W + name for name in ("del", "moveFrom", "pPr", "rPr", "sdtPr"))}
_CHARACTERS = {f"{W}tab": " ", f"{W}ptab": " ", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
_ASIDES = {f"{W}{kind}Reference": kind for kind in ("footnote", "endnote", "comment")}
_PAGE_NUMBER = re.compile(r"\W*(?:(?:page|p[aá]g(?:ina)?)\W*)?(?:\d+\W*)?(?:(?:of|de)\W*\d*\W*)?", re.I)
_LONGEST_HEADING = 150
_LONGEST_BOLD_HEADING = 80
_BOLD_HEADING_LEVEL = 8
_WIDEST_SPAN = 64


def read_docx(data: bytes) -> Reading:
    with opened(data) as package:
        document = docx.Document(BytesIO(data))
        walk = _Walk(document)
        blocks = list(walk.blocks(document.element.body))
        margins = [root for kind in ("header", "footer") for root in _parts(document, kind)]
        repeated = dict.fromkeys(block.text for root in margins for block in walk.blocks(root))
        if kept := [Block(text) for text in repeated if not _PAGE_NUMBER.fullmatch(text)]:
            blocks += [END_OF_SECTION, *kept]
        return with_properties(Reading(blocks, title=walk.title), package)


class _Walk:
    def __init__(self, document: Document) -> None:
        self.title = ""
        self._styles = {style.get(f"{W}styleId"): style for style in document.styles.element}
        self._numbering = Numbering(next(_parts(document, "numbering"), None))
        self._asides = {
            (kind, node.get(f"{W}id")): node
            for kind in _ASIDES.values()
            for root in _parts(document, f"{kind}s")
            for node in root
        }

    def blocks(self, container: _Element) -> Iterator[Block]:
        for node in _inside(container, "p", "tbl"):
            yield from self._paragraph(node) if node.tag == f"{W}p" else self._table(node)

    def _paragraph(self, node: _Element) -> Iterator[Block]:
        attached: list[_Element] = []
        text = "".join(_text(node, attached)).strip()
        styles = self._inherited(node)
        name = value(styles[1], "name").lower() if len(styles) > 1 else ""
        if text and not re.fullmatch(r"toc \d", name):
            depth = int(_first(styles, "pPr/numPr/ilvl") or 0)
            marker = self._numbering.next_marker(_first(styles, "pPr/numPr/numId"), depth)
            text = f"{marker} {text}".strip()
            if level := _heading_level(node, styles, name, text):
                text = " ".join(text.split())
                self.title = self.title or (text if name == "title" else "")
                yield Block(text, "heading", level=level)
            else:
                kind: BlockKind = "item" if marker else "paragraph"
                yield from (Block(line, kind, depth=depth if marker else 0) for line in typed_lines(text))
        for reference in attached:
            yield from self._attached(reference)

    def _attached(self, reference: _Element) -> Iterator[Block]:
        """A text box, note or comment, which follows the paragraph that holds it."""
        if reference.tag not in _ASIDES:
            yield from self.blocks(reference)
        elif (aside := self._asides.pop((_ASIDES[reference.tag], reference.get(f"{W}id")), None)) is not None:
            text = " ".join(block.text for block in self.blocks(aside))
            if text and aside.tag == f"{W}comment":
                label = "Comentário" if detect_language(text) == "pt" else "Comment"
                author = aside.get(f"{W}author")
                # As a row it is quoted whole, so no sentence of it passes for the document's own.
                yield Block(f"{label} ({author}): {text}" if author else f"{label}: {text}", "row")
            elif text:
                yield Block(text)

    def _table(self, table: _Element) -> Iterator[Block]:
        nodes = [row for row in _inside(table, "tr") if not value(row, "trPr/del")]
        cells = [list(_inside(row, "tc")) for row in nodes]
        if len(nodes) == 1 and len(cells[0]) != 2 or all(len(row) < 2 for row in cells):  # a frame
            yield from (block for row in cells for cell in row for block in self.blocks(cell))
            return
        rows: list[Row] = []
        for node, row in zip(nodes, cells, strict=True):
            texts: list[str | None] = [""] * min(int(value(node, "trPr/gridBefore") or 0), _WIDEST_SPAN)
            for cell in row:
                text = " ".join(block.text for block in self.blocks(cell))
                if value(cell, "tcPr/vMerge") in ("true", "continue") and rows:
                    text = next(iter(rows[-1].cells[len(texts) :]), "") or ""
                texts += [text] + [None] * (min(int(value(cell, "tcPr/gridSpan") or 1), _WIDEST_SPAN) - 1)
            bold = [_is_bold(cell) for cell in row if "".join(cell.itertext(f"{W}t")).strip()]
            in_head = _is_on(node, "trPr/tblHeader") or not rows and self._styles_first_row(table)
            rows.append(emphasized_row(texts, bold, in_head))
        yield from table_blocks(rows)

    def _styles_first_row(self, table: _Element) -> bool:
        style, look = self._styles.get(value(table, "tblPr/tblStyle")), table.find(f"{W}tblPr/{W}tblLook")
        if style is None or look is None or look.get(f"{W}firstRow") not in ("1", "true"):
            return False
        return style.find(f"{W}tblStylePr[@{W}type='firstRow']") is not None

    def _inherited(self, paragraph: _Element) -> list[_Element]:
        """The paragraph, its style, and the styles that this one is based on."""
        chain, name = [paragraph], value(paragraph, "pPr/pStyle")
        while (style := self._styles.get(name)) is not None and style not in chain:
            chain.append(style)
            name = value(style, "basedOn")
        return chain


def _parts(document: Document, kind: str) -> Iterator[_Element]:
    for relation in document.part.rels.values():
        if relation.reltype.endswith(f"/{kind}") and not relation.is_external:
            yield parse(relation.target_part.blob)


def _inside(container: _Element, *names: str) -> Iterator[_Element]:
    """Children with these names, through wrappers such as content controls."""
    for node in container:
        if node.tag in [W + name for name in names]:
            yield node
        elif node.tag not in _UNREAD:
            yield from _inside(node, *names)


def _text(parent: _Element, attached: list[_Element]) -> Iterator[str]:
    for node in parent:
        if node.tag in (f"{W}t", _MATH_TEXT):
            raised = value(parent, "rPr/vertAlign") == "superscript" and (node.text or "").isdigit()
            yield ("^" if raised else "") + (node.text or "").replace("\n", " ")
        elif node.tag in _CHARACTERS:
            yield _CHARACTERS[node.tag]
        elif node.tag in _ASIDES or node.tag == f"{W}txbxContent":
            attached.append(node)
        elif node.tag not in _UNREAD and not _is_withdrawn(node):
            yield from _text(node, attached)


def _is_withdrawn(node: _Element) -> bool:
    formats = node.find(f"{W}rPr")
    return formats is not None and any(_is_on(formats, name) for name in ("vanish", "strike", "dstrike"))


def _heading_level(node: _Element, styles: list[_Element], style_name: str, text: str) -> int:
    # Contracts give whole clauses a heading's style, for its numbering, and headings are never quoted.
    if len(text) > _LONGEST_HEADING or text.endswith((".", ";")) and len(text.split()) > 7:
        return 0
    if style_name == "title":
        return 1
    if named := re.fullmatch(r"heading (\d)", style_name):
        return int(named[1]) + 1
    if (outline := _first(styles, "pPr/outlineLvl")) not in ("", "9"):
        return int(outline) + 2
    is_label = len(text) <= _LONGEST_BOLD_HEADING and not re.search(r"[.:;,]$|: |\n|[$%€]", text)
    return _BOLD_HEADING_LEVEL if is_label and _is_bold(node) else 0


def _is_bold(node: _Element) -> bool:
    runs = [run for run in node.iter(f"{W}r") if run.findtext(f"{W}t", "").strip()]
    return bool(runs) and all(_is_on(run, "rPr/b") for run in runs)


def _is_on(node: _Element, path: str) -> bool:
    return value(node, path) in ("true", "1", "on")


def _first(nodes: list[_Element], path: str) -> str:
    return next(filter(None, (value(node, path) for node in nodes)), "")
