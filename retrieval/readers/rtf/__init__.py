"""RTF documents as they stand with every tracked change accepted.

striprtf gives the syntax and the tables of words and code pages. Its own conversion is not used, since it
quotes struck, hidden and deleted text, and accepts a file that is cut off.
"""

from collections.abc import Callable
from datetime import datetime

from lxml.etree import Element, SubElement
from striprtf.striprtf import destinations, specialchars

from retrieval.readers.base import DAMAGED, Block, Reading, Unreadable
from retrieval.readers.properties import real_author, real_title
from retrieval.readers.rtf.groups import Field, Fonts, Group, moment
from retrieval.readers.rtf.story import ROW_WORDS, Story, joined
from retrieval.readers.rtf.tokens import Tokens
from retrieval.readers.word.equations import M, inline, office_math
from retrieval.readers.word.paragraphs import (
    UNREAD_OBJECTS,
    comment_blocks,
    is_prompt,
    is_unread_object,
    margin_blocks,
    note_blocks,
    title_of,
)
from retrieval.readers.word.symbols import shown, with_symbol_warning

_UNSEEN = ("v", "deleted", "mvf")
_WITHDRAWN = ("strike", "striked", *_UNSEEN)
_OF_CHARACTERS = (*_WITHDRAWN, "b", "f", "super")
_OF_PARAGRAPHS = ("s", "intbl", "itap", "ilvl", "outlinelevel")
_FORMATS = {*_OF_CHARACTERS, *_OF_PARAGRAPHS, "uc", "yr", "mo", "dy", "hr", "min"}
_CHARACTERS = specialchars | {"-": "", "_": "-", "page": "\n", "column": "\n"}
_MARGINS = {kind + side for kind in ("header", "footer") for side in ("", "l", "r", "f")}
_WRAPPERS = {
    "info",
    "shp",
    "shpgrp",
    "shpinst",
    "do",
    "object",
    "result",
    "formfield",
    "nesttableprops",
    "mmath",
}
_UNREAD = destinations | {"nonshppict", "listoverridetable"}


def read_rtf(data: bytes) -> Reading:
    try:
        return with_symbol_warning(_Reader(data).reading())
    except (ValueError, RecursionError) as error:  # in an equation
        raise Unreadable(DAMAGED) from error


class _Reader:
    def __init__(self, data: bytes) -> None:
        self._tokens = Tokens(data)
        self._groups = [Group(Story(), {})]
        self._fonts = Fonts()
        self._styles: dict[int, str] = {}
        self._stated: dict[str, str] = {}
        self._times: dict[str, datetime | None] = {}
        self._objects: list[str] = []
        self._margins: list[Block] = []
        self._raw: list[str] = []  # bytes that wait to be decoded together
        self._stand_ins = 0  # how many characters only repeat the last \u for old programs

    def reading(self) -> Reading:
        is_optional = is_first = False  # a group that opens with \* is skipped unless its word is known
        for kind, text, number in self._tokens:
            if kind == "bytes":
                self._raw.append(text[self._stand_ins :])
                self._stand_ins, is_first = max(self._stand_ins - len(text), 0), False
                continue
            group, self._stand_ins = self._groups[-1], 0
            if self._raw:
                self._write(group, self._fonts.decoded("".join(self._raw), self._font(group)))
                self._raw = []
            if kind == "{":
                self._groups.append(group.inner())
            elif kind == "}":
                self._groups.pop()
                if group.on_close:
                    group.on_close()
            elif not self._open(group, text):
                if is_optional or text in _UNREAD:
                    self._tokens.skip_group()
                else:
                    self._obey(group, text, number)
            is_optional, is_first = is_first and text == "*", kind == "{"
        blocks = self._finished(self._groups[0]) + margin_blocks(self._margins)
        return Reading(
            blocks,
            title=title_of(blocks) or real_title(self._stated.get("title", ""), blocks),
            author=real_author(self._stated.get("author", "")),
            warning=str(UNREAD_OBJECTS) if any(map(is_unread_object, self._objects)) else "",
            published_at=self._times.get("revtim") or self._times.get("creatim"),
        )

    def _obey(self, group: Group, word: str, number: int | None) -> None:
        formats, story = group.formats, group.story
        if word in _FORMATS:
            formats[word] = 1 if number is None else number
        elif word in ("plain", "pard", "nosupersub"):
            for name in {"plain": _OF_CHARACTERS, "pard": _OF_PARAGRAPHS}.get(word, ("super",)):
                formats.pop(name, None)
        elif word == "u" and number is not None:
            self._write(group, chr(number % 0x10000) if number % 0x10000 >= 0x20 else " ")
            self._stand_ins = max(formats.get("uc", 1), 0)
        elif word in ("deff", "fcharset", "cpg", "ansicpg", "mac", "pc", "pca"):
            self._fonts.declare(word, number or 0, self._font(group))
        elif word in ("ffres", "ffdefres") and group.in_field:
            group.in_field.settings[word] = number or 0
        elif word in ROW_WORDS:
            story.define_row(word, number or 0)
        elif word in ("par", "sect", "\n", "\r"):
            if group.sink is None and not formats.get("deleted") and not formats.get("mvf"):
                story.end_paragraph(formats, self._style(group))
        elif word in ("cell", "nestcell"):
            story.end_cell(formats, self._style(group), word == "nestcell")
        elif word in ("row", "nestrow"):
            story.end_row()
        elif word in _CHARACTERS:
            self._write(group, _CHARACTERS[word])

    def _open(self, group: Group, word: str) -> bool:
        """Gives the group its purpose, if this word names one that is read."""
        outer, field = group.story, group.in_field
        if word in ("fonttbl", "stylesheet"):
            group.table, group.sink = word, []
        elif word in ("title", "author", "atnauthor"):
            self._collect(group, lambda text: self._stated.update({word: text}))
        elif word == "objclass":
            self._collect(group, self._objects.append)
        elif word in ("revtim", "creatim"):
            group.on_close = lambda: self._times.update({word: moment(group.formats)})
        elif word in ("listtext", "pntext"):
            group.sink = outer.marker = []
        elif word == "upr":  # the same text twice, the second time under \ud and in Unicode
            group.sink = []
        elif word == "ud":
            group.sink = self._groups[max(len(self._groups) - 3, 0)].sink
        elif word == "field":
            group.in_field = opened = Field()
            group.on_close = lambda: self._write(group, opened.shown() or "", is_drawn=True)
        elif word == "fldinst" and field:
            group.sink = field.code
        elif word == "ffl" and field:
            self._collect(group, field.entries.append)
        elif word == "fldrslt" and field:
            group.in_field = None
            if field.shown() is not None:
                self._tokens.skip_group()
        elif word in _MARGINS:
            self._begin_story(group, self._margins.extend)
        elif word in ("footnote", "annotation", "shptxt", "dptxbxtext") and not _is_withdrawn(group):
            self._begin_story(group, lambda blocks: outer.attached.extend(self._aside(word, blocks)))
        elif word.startswith("moMath") or group.in_math is not None and word[0] == "m" and word in _UNREAD:
            self._begin_math(group, word[1:])
        else:
            return word in _WRAPPERS
        return True

    def _collect(self, group: Group, take: Callable[[str], object]) -> None:
        pieces: list[str] = []
        group.sink = pieces
        group.on_close = lambda: take(joined(pieces))

    def _begin_story(self, group: Group, take: Callable[[list[Block]], object]) -> None:
        group.story, group.sink = Story(), None
        group.formats = {"uc": group.formats.get("uc", 1)}
        group.on_close = lambda: take(self._finished(group))

    def _aside(self, word: str, blocks: list[Block]) -> list[Block]:
        if word == "annotation":
            return comment_blocks(blocks, self._stated.pop("atnauthor", None))
        return note_blocks(blocks) if word == "footnote" else blocks

    def _begin_math(self, group: Group, name: str) -> None:
        """An equation has the same parts as in a Word file, each with an "m" before its name."""
        parent, outer = group.in_math, group.inner()
        group.in_math = node = Element(M + name) if parent is None else SubElement(parent, M + name)

        def close(text: str) -> None:
            node.set(f"{M}val", text)
            if parent is None:
                equation = office_math(node, lambda run: run.get(f"{M}val", ""))
                self._write(outer, inline(equation), is_drawn=True)

        self._collect(group, close)

    def _write(self, group: Group, text: str, is_drawn: bool = False) -> None:
        if group.table:
            self._name(group, text)
        elif text and not _is_withdrawn(group):
            text = text if is_drawn else shown(text, self._fonts.names.get(self._font(group), ""))
            if group.sink is not None:
                group.sink.append(text)
            elif not (text.endswith(".") and " " in text and is_prompt(text)):  # an empty control
                group.story.pieces.append(
                    f"^{text}" if group.formats.get("super") and text.isdigit() else text
                )
                group.story.is_bold &= text.isspace() or bool(group.formats.get("b"))
        elif not any(map(group.formats.get, _UNSEEN)):
            if group.sink is None:
                group.story.struck.append(text)
                group.story.is_struck_bold &= not text.strip() or bool(group.formats.get("b"))
            elif group.sink is group.story.marker:  # a struck item is still an item
                group.sink.append(shown(text, self._fonts.names.get(self._font(group), "")))

    def _name(self, group: Group, text: str) -> None:
        if name := text.partition(";")[0].strip():
            if group.table == "fonttbl":
                self._fonts.names.setdefault(self._font(group), name)
            else:
                self._styles.setdefault(group.formats.get("s", 0), name.lower())

    def _font(self, group: Group) -> int:
        return group.formats.get("f", self._fonts.default)

    def _style(self, group: Group) -> str:
        return self._styles.get(group.formats["s"], "") if "s" in group.formats else ""

    def _finished(self, group: Group) -> list[Block]:
        return group.story.finished(group.formats, self._style(group))


def _is_withdrawn(group: Group) -> bool:
    return any(map(group.formats.get, _WITHDRAWN))
