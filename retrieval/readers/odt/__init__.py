"""OpenDocument texts as they stand with every tracked change accepted."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from zipfile import ZipFile

from lxml.etree import _Element

from retrieval.readers import limits
from retrieval.readers.base import DAMAGED, Block, Reading, Unreadable
from retrieval.readers.odt.forms import controls, fieldmark
from retrieval.readers.odt.styles import (
    DEEPEST_LIST,
    Formats,
    Styles,
    attributes,
    count,
    is_bold,
    is_raised,
    is_withdrawn,
    local,
)
from retrieval.readers.odt.tables import Tables
from retrieval.readers.open_document import opened_document, with_meta
from retrieval.readers.package import parse
from retrieval.readers.struck import Outline, standing
from retrieval.readers.word.equations import inline, mathml
from retrieval.readers.word.paragraphs import (
    comment_blocks,
    is_contents,
    is_prompt,
    is_under_struck,
    margin_blocks,
    note_blocks,
    paragraph_blocks,
    styled_level,
    title_of,
)
from retrieval.readers.word.symbols import box, shown, with_symbol_warning

_DRAWING = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"
_UNREAD = {
    "tracked-changes",
    "forms",
    "table-of-content",
    "note-citation",
    "number",
    "placeholder",
    "ruby-text",
    "script",
    "binary-data",
    "desc",
    "page-number",
    "page-count",
}
_CHARACTERS = {"s": " ", "tab": " ", "line-break": "\n"}


def read_odt(data: bytes) -> Reading:
    try:
        return _read(data)
    except RecursionError as error:  # notes within notes, a hundred deep
        raise Unreadable(DAMAGED) from error


def _read(data: bytes) -> Reading:
    with opened_document(data) as package:
        content = parse(package.read("content.xml"))
        shared = [parse(package.read("styles.xml"))] if "styles.xml" in package.namelist() else []
        if (body := content.find("{*}body/{*}text")) is None:
            raise Unreadable(DAMAGED)
        blocks = standing(_Walk(package, body, Styles([*shared, content])).blocks(body))
        for part in shared:
            walk = _Walk(package, part, Styles([part]))
            margins = [each for each in part.iterfind(".//{*}master-page/*") if not _is_unread(each)]
            blocks += margin_blocks(block for margin in margins for block in walk.blocks(margin))
        return with_meta(with_symbol_warning(Reading(blocks, title=title_of(blocks))), package)


@dataclass
class _Line:
    pieces: list[str] = field(default_factory=list)
    attached: list[_Element] = field(default_factory=list)
    struck: list[str] = field(default_factory=list)
    is_bold: bool = True
    is_struck_bold: bool = True


@dataclass
class _List:
    style: str | None
    counts: dict[int, int] = field(default_factory=dict)


class _Walk:
    def __init__(self, package: ZipFile, root: _Element, styles: Styles) -> None:
        self._package, self._styles, self._controls = package, styles, controls(root)
        self._parts = set(package.namelist())
        self._equations: dict[str, str] = {}
        self._headings = _List("")
        self._lists: dict[tuple[str, str | None], _List] = {}  # by id, and the latest of each style
        regions = (node.getparent() for node in root.iter("{*}deletion"))
        self._deletions = {attributes(region).get("id") for region in regions}
        self._deleting: set[str] = set()  # some programs leave deleted text in place, between two marks
        self._tables = Tables(self.blocks, self._spend)
        self._outline = Outline()
        self._size = 0

    def blocks(self, container: _Element) -> Iterator[Block]:
        outer, self._outline = self._outline, Outline()  # a note or a cell does not end the list around it
        for node in container.iterfind("*"):
            yield from self._block(node)
        self._outline = outer

    def _block(self, node: _Element) -> Iterator[Block]:
        match "" if _is_unread(node) else local(node.tag):
            case "p" | "h":
                yield from self._paragraph(node)
            case "list":
                yield from self._list(node, self._continued(attributes(node)), 0)
            case "table":
                yield from self._tables.blocks(node)
            case "note":
                yield from note_blocks(self.blocks(node))
            case "annotation":
                yield from comment_blocks(self.blocks(node), node.findtext("{*}creator"))
            case "change-start" | "change-end":
                self._track(node)
            case "control":
                yield from paragraph_blocks(self._object(node), "", 0, 0, False)
            case name if name:
                yield from self.blocks(node)

    def _paragraph(self, node: _Element, marker: str | None = None, depth: int = 0) -> Iterator[Block]:
        stated, line = attributes(node), _Line()
        formats = self._styles.formats("paragraph", stated.get("style-name", ""))
        self._inline(node, formats, line)
        text, name = "".join(line.pieces).strip(), formats.get("known-as", "")
        if any(map(_is_unread, node.iterfind(".//{*}hidden-paragraph"))):
            return
        outline = (
            min(count(stated.get("outline-level")), DEEPEST_LIST) - 1 if local(node.tag) == "h" else None
        )
        struck, level = "".join(line.struck).strip(), styled_level(name, outline)
        if is_under_struck(self._outline, text, struck, None if marker is None or level else depth):
            return
        if (text or struck) and not is_contents(name):
            if marker is None and outline is not None and stated.get("is-list-header") != "true":
                is_numbered = formats.get("list-style-name") != ""
                restart = stated.get("start-value")
                marker = (
                    self._styles.marker("", self._headings.counts, outline, restart) if is_numbered else ""
                )
            self._tables.plain_paragraphs += not (line.is_bold if text else line.is_struck_bold)
            self._spend(len(text) + len(marker or ""))
            yield from paragraph_blocks(text, marker or "", depth, level, line.is_bold, struck)
        for each in line.attached:
            yield from self._block(each)

    def _inline(self, parent: _Element, formats: Formats, line: _Line) -> None:
        self._add(parent.text, formats, line)
        for node in parent:
            name, stated = local(node.tag), attributes(node)
            if name in ("change-start", "change-end"):
                self._track(node)
            elif not isinstance(node.tag, str) or _is_unread(node):
                pass
            elif name in _CHARACTERS:
                self._add(_CHARACTERS[name], formats, line)
            elif name in ("fieldmark", "fieldmark-start"):
                self._add(fieldmark(node), formats, line)
            elif name == "content-control" and stated.get("checkbox") == "true":
                self._add(box(stated.get("checked") == "true"), formats, line)
            elif name in ("content-control", "drop-down", "text-input") and is_prompt(
                "".join(node.itertext())
            ):
                pass
            elif name in ("note", "annotation") or node.tag.startswith(_DRAWING):
                if text := self._object(node):
                    self._add(text, formats | {"font-family": ""}, line)
                elif not self._deleting and not is_withdrawn(formats):
                    line.attached.append(node)
            else:
                self._inline(node, formats | self._styles.formats("text", stated.get("style-name", "")), line)
            self._add(node.tail, formats, line)

    def _add(self, text: str | None, formats: Formats, line: _Line) -> None:
        if not text or self._deleting or formats.get("display") == "none":
            return
        if is_withdrawn(formats):
            line.struck.append(text)
            line.is_struck_bold &= text.isspace() or is_bold(formats)
            return
        text = shown(text if text == "\n" else text.replace("\n", " "), formats.get("font-family", ""))
        line.pieces.append(f"^{text}" if text.isdigit() and is_raised(formats) else text)
        line.is_bold &= text.isspace() or is_bold(formats)

    def _track(self, mark: _Element) -> None:
        change = attributes(mark).get("change-id", "")
        if local(mark.tag) == "change-end":
            self._deleting.discard(change)
        elif change in self._deletions:
            self._deleting.add(change)

    def _object(self, node: _Element) -> str:
        """The text of a drawing that is part of its sentence: a form's control or an equation."""
        text = self._controls.get(attributes(node).get("control", ""), "")
        if (embedded := node.find("{*}object")) is not None:
            part = attributes(embedded).get("href", "").removeprefix("./").rstrip("/") + "/content.xml"
            if part in self._parts and part not in self._equations:
                root = parse(self._package.read(part))
                self._equations[part] = mathml(root) if local(root.tag) == "math" else ""
            text = inline(self._equations.get(part) or "".join(map(mathml, embedded.iterfind("{*}math"))))
        self._spend(len(text))
        return text

    def _continued(self, stated: dict[str, str]) -> _List:
        style = stated.get("style-name")
        earlier = self._lists.get(("id", stated.get("continue-list", "")))
        if earlier is None and stated.get("continue-numbering") == "true":
            earlier = self._lists.get(("style", style))
        current = _List(style or earlier.style, earlier.counts) if earlier else _List(style)
        self._lists["id", stated.get("id")] = self._lists["style", style] = current
        return current

    def _list(self, node: _Element, current: _List, depth: int) -> Iterator[Block]:
        for item in node.iterfind("*"):
            is_first = local(item.tag) == "list-item"
            for child in item.iterfind("*"):
                name, stated = local(child.tag), attributes(child)
                if name == "list":
                    inner = _List(stated.get("style-name", current.style), current.counts)
                    yield from self._list(child, inner, min(depth + 1, DEEPEST_LIST - 1))
                elif name in ("p", "h"):
                    marker = ""
                    if is_first:
                        formats = self._styles.formats("paragraph", stated.get("style-name", ""))
                        style = current.style or formats.get("list-style-name")
                        marker = self._styles.marker(
                            style, current.counts, depth, attributes(item).get("start-value")
                        )
                    is_first = False
                    yield from self._paragraph(child, marker, depth)
                else:
                    yield from self._block(child)

    def _spend(self, characters: int) -> None:
        """Repeats and references let a small file stand for a great deal of text."""
        self._size += characters
        limits.check_markup(self._size)


def _is_unread(node: _Element) -> bool:
    stated = attributes(node)
    is_hidden = stated.get("display") in ("none", "false") or stated.get("is-hidden") == "true"
    return is_hidden or local(node.tag) in _UNREAD or stated.get("showing-place-holder") == "true"
