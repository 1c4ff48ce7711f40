"""Word documents as they stand with every tracked change accepted."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from io import BytesIO
from itertools import groupby

import docx
from docx.document import Document
from lxml.etree import _Element, strip_elements

from retrieval.readers.base import Block, Reading
from retrieval.readers.package import opened, parse, with_properties
from retrieval.readers.struck import Outline, one_line, standing, standing_rows
from retrieval.readers.tables import Row, emphasized_row, table_blocks
from retrieval.readers.word.equations import M, inline, office_math
from retrieval.readers.word.fields import character, settle_fields
from retrieval.readers.word.numbering import Numbering, W, is_on, value
from retrieval.readers.word.paragraphs import (
    UNREAD_OBJECTS,
    WIDEST_SPAN,
    comment_blocks,
    is_contents,
    is_frame,
    is_prompt,
    is_under_struck,
    is_unread_object,
    margin_blocks,
    note_blocks,
    paragraph_blocks,
    styled_level,
)
from retrieval.readers.word.symbols import shown, with_symbol_warning

_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_EMOJI = "{http://schemas.microsoft.com/office/word/2015/wordml/symex}"
_UNREAD = {W + name for name in ("pPr", "rPr", "sdtPr", "rt")}
_CHARACTERS = {f"{W}tab": " ", f"{W}ptab": " ", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
_ASIDES = {f"{W}{kind}Reference": kind for kind in ("footnote", "endnote", "comment")}
_ON = ("true", "1", "on")
_GONE, _JOINS_NEXT = "gone", "joins-next"

_Formats = dict[str, str]


def read_docx(data: bytes) -> Reading:
    with opened(data) as package:
        document = docx.Document(BytesIO(data))
        walk = _Walk(document)
        blocks = standing(walk.blocks(_accepted(document.element.body)))
        margins = [root for kind in ("header", "footer") for root in _parts(document, kind)]
        blocks += margin_blocks(block for root in margins for block in walk.blocks(root))
        warning = str(UNREAD_OBJECTS) if _has_unread_objects(document.element.body) else ""
        reading = Reading(blocks, title=walk.title, warning=warning)
        return with_properties(with_symbol_warning(reading), package)


@dataclass
class _Apart:
    """What a paragraph holds besides its text."""

    attached: list[_Element] = field(default_factory=list)
    struck: list[str] = field(default_factory=list)


class _Walk:
    def __init__(self, document: Document) -> None:
        self.title = ""
        self._styles = {style.get(f"{W}styleId"): style for style in document.styles.element}
        self._style_formats: dict[str, _Formats] = {}
        self._numbering = Numbering(next(_parts(document, "numbering"), None))
        self._asides = {
            (kind, node.get(f"{W}id")): node
            for kind in _ASIDES.values()
            for root in _parts(document, f"{kind}s")
            for node in root
        }

    def blocks(self, container: _Element) -> Iterator[Block]:
        joined: list[_Element] = []
        outline = Outline()
        for node in _inside(container, "p", "tbl"):
            if node.tag == f"{W}p":
                joined.append(node)
            if joined and not node.get(_JOINS_NEXT):
                yield from self._paragraph(joined, outline)
                joined = []
            if node.tag == f"{W}tbl":
                outline.keeps(None)
                yield from self._table(node)
        if joined:
            yield from self._paragraph(joined, outline)

    def _paragraph(self, nodes: list[_Element], outline: Outline) -> Iterator[Block]:
        """One paragraph, or several whose marks were deleted. The last mark holds the style and number."""
        apart = _Apart()
        text = "".join(
            piece
            for node in nodes
            for piece in self._text(node, self._formats_of(value(node, "pPr/pStyle")), apart)
        ).strip()
        styles = [nodes[-1], *self._inherited(value(nodes[-1], "pPr/pStyle"))]
        name = value(styles[1], "name").lower() if len(styles) > 1 else ""
        struck = "".join(apart.struck).strip()
        if (text or struck) and not is_contents(name):
            depth = int(_first(styles, "pPr/numPr/ilvl") or 0)
            marker = self._numbering.next_marker(_first(styles, "pPr/numPr/numId"), depth)
            stated = _first(styles, "pPr/outlineLvl")
            level = styled_level(name, int(stated) if stated else None)
            if is_under_struck(outline, text, struck, depth if marker and not level else None):
                return
            for block in paragraph_blocks(text, marker, depth, level, _is_bold(*nodes), struck):
                self.title = self.title or (block.text if block.level == 1 else "")
                yield block
        for reference in apart.attached:
            yield from self._attached(reference)

    def _text(self, nodes: Iterable[_Element], formats: _Formats, apart: _Apart) -> Iterator[str]:
        for node in nodes:
            if node.tag in (f"{W}t", f"{M}t"):
                text = _drawn((node.text or "").replace("\n", " "), formats)
                if not ("placeholder" in formats.get("rStyle", "").lower() and is_prompt(text)):
                    yield f"^{text}" if formats.get("vertAlign") == "superscript" and text.isdigit() else text
            elif node.tag == f"{W}sym":
                yield character(int(node.get(f"{W}char") or "0", 16), node.get(f"{W}font", ""))
            elif node.tag == f"{_EMOJI}symEx":
                yield character(int(node.get(f"{_EMOJI}char") or "0", 16), "")
            elif node.tag in _CHARACTERS:
                yield _CHARACTERS[node.tag]
            elif node.tag in _ASIDES or node.tag == f"{W}txbxContent":
                apart.attached.append(node)
            elif node.tag in (f"{M}oMath", f"{M}oMathPara"):
                text = office_math(node, lambda run: "".join(self._text([run], formats, apart)))
                yield f" {text} " if node.tag == f"{M}oMathPara" else inline(text)
            elif node.tag in (f"{W}r", f"{M}r"):
                own = _formats(node)
                merged = formats | self._formats_of(own.get("rStyle", "")) | own
                if merged.get("vanish") in _ON:
                    continue
                if merged.get("strike") in _ON or merged.get("dstrike") in _ON:
                    apart.struck += node.itertext(f"{W}t", f"{M}t")
                else:
                    yield from self._text(node, merged, apart)
            elif node.tag not in _UNREAD:
                yield from self._text(node, formats, apart)

    def _attached(self, reference: _Element) -> Iterator[Block]:
        """A text box, note or comment, which follows the paragraph that holds it."""
        if reference.tag not in _ASIDES:
            yield from self.blocks(reference)
        elif (aside := self._asides.pop((_ASIDES[reference.tag], reference.get(f"{W}id")), None)) is not None:
            if aside.tag == f"{W}comment":
                yield from comment_blocks(self.blocks(aside), aside.get(f"{W}author"))
            else:
                yield from note_blocks(self.blocks(aside))

    def _table(self, table: _Element) -> Iterator[Block]:
        nodes = list(_inside(table, "tr"))
        cells = [list(_inside(row, "tc")) for row in nodes]
        if is_frame(cells):
            yield from (block for row in cells for cell in row for block in self.blocks(cell))
            return
        rows: list[Row] = []
        for node, row in zip(nodes, cells, strict=True):
            texts: list[str | None] = [""] * min(int(value(node, "trPr/gridBefore") or 0), WIDEST_SPAN)
            for cell in row:
                text = one_line(self.blocks(cell))
                if value(cell, "tcPr/vMerge") in ("true", "continue") and rows:
                    text = next(
                        (above for above in rows[-1].cells[len(texts) :][:1] if above is not None), ""
                    )
                texts += [text] + [None] * (min(int(value(cell, "tcPr/gridSpan") or 1), WIDEST_SPAN) - 1)
            bold = [_is_bold(cell) for cell in row if "".join(cell.itertext(f"{W}t")).strip()]
            in_head = is_on(node, "trPr/tblHeader") or not rows and self._styles_first_row(table)
            rows.append(emphasized_row(texts, bold, in_head))
        yield from table_blocks(standing_rows(rows))

    def _styles_first_row(self, table: _Element) -> bool:
        style, look = self._styles.get(value(table, "tblPr/tblStyle")), table.find(f"{W}tblPr/{W}tblLook")
        if style is None or look is None or look.get(f"{W}firstRow") not in ("1", "true"):
            return False
        return style.find(f"{W}tblStylePr[@{W}type='firstRow']") is not None

    def _inherited(self, name: str) -> list[_Element]:
        """A style, and the styles that it is based on."""
        chain: list[_Element] = []
        while (style := self._styles.get(name)) is not None and style not in chain:
            chain.append(style)
            name = value(style, "basedOn")
        return chain

    def _formats_of(self, style: str) -> _Formats:
        if style not in self._style_formats:
            chain = reversed(self._inherited(style))
            self._style_formats[style] = {key: text for each in chain for key, text in _formats(each).items()}
        return self._style_formats[style]


def _parts(document: Document, kind: str) -> Iterator[_Element]:
    for relation in document.part.rels.values():
        if relation.reltype.endswith(f"/{kind}") and not relation.is_external:
            yield _accepted(parse(relation.target_part.blob))


def _accepted(part: _Element) -> _Element:
    """Removes what was deleted or moved away, and marks each paragraph that lost its end."""
    for change in list(part.iter(f"{W}del", f"{W}moveFrom", f"{W}cellDel")):
        holder = change.getparent()
        owner = holder.getparent()
        if holder.tag in (f"{W}trPr", f"{W}tcPr"):
            owner.tag = _GONE
        elif holder.tag == f"{W}rPr" and owner.tag == f"{W}pPr":
            owner.getparent().set(_JOINS_NEXT, "true")
    strip_elements(part, f"{W}del", f"{W}moveFrom", _GONE, _FALLBACK)
    settle_fields(part)
    return part


def _inside(container: _Element, *names: str) -> Iterator[_Element]:
    """Children with these names, through wrappers such as content controls."""
    for node in container:
        if node.tag in [W + name for name in names]:
            yield node
        elif node.tag not in _UNREAD:
            yield from _inside(node, *names)


def _formats(owner: _Element) -> _Formats:
    """The character formats that a run or a style sets itself."""
    formats: _Formats = {}
    for node in owner.iterfind(f"{W}rPr/{W}*"):
        if node.tag != f"{W}rFonts":
            formats[node.tag.removeprefix(W)] = node.get(f"{W}val", "true")
        else:
            fonts = {kind: node.get(f"{W}{kind}Theme") or node.get(W + kind) for kind in ("ascii", "hAnsi")}
            formats |= {kind: font for kind, font in fonts.items() if font}
    return formats


def _drawn(text: str, formats: _Formats) -> str:
    """A run has one font for ASCII, and another for the rest."""
    basic = formats.get("ascii", "")
    other = formats.get("hAnsi", basic)
    if basic == other:
        return shown(text, basic)
    return "".join(
        shown("".join(part), basic if is_ascii else other) for is_ascii, part in groupby(text, str.isascii)
    )


def _has_unread_objects(body: _Element) -> bool:
    programs = (node.get("ProgID", "") for node in body.iter("{*}OLEObject"))
    return body.find(f".//{W}control") is not None or any(map(is_unread_object, programs))


def _is_bold(*nodes: _Element) -> bool:
    runs = [run for node in nodes for run in node.iter(f"{W}r") if run.findtext(f"{W}t", "").strip()]
    return bool(runs) and all(is_on(run, "rPr/b") for run in runs)


def _first(nodes: list[_Element], path: str) -> str:
    return next(filter(None, (value(node, path) for node in nodes)), "")
