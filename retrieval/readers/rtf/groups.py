"""What an RTF group knows, and the groups whose text is not the document's own."""

import codecs
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

from lxml.etree import _Element
from striprtf.striprtf import charset_map

from retrieval.readers.base import repaired
from retrieval.readers.rtf.story import Story
from retrieval.readers.word.fields import chosen, computed
from retrieval.readers.word.symbols import box, is_symbol_font

_UNSET = 25  # as a form field's result: its default holds


@dataclass
class Field:
    code: list[str] = field(default_factory=list)
    entries: list[str] = field(default_factory=list)
    settings: dict[str, int] = field(default_factory=dict)

    def shown(self) -> str | None:
        """What stands in place of the saved result, if anything does."""
        code, result = "".join(self.code).strip(), self.settings.get("ffres", _UNSET)
        state = self.settings.get("ffdefres", 0) if result == _UNSET else result
        if code.startswith("FORMCHECKBOX"):
            return box(state == 1)
        if code.startswith("FORMDROPDOWN") and self.entries:
            return chosen(self.entries, state)
        return computed(code) or None


@dataclass
class Group:
    story: Story
    formats: dict[str, int]
    sink: list[str] | None = None  # takes the text in place of the story
    table: str = ""  # "fonttbl" or "stylesheet", inside one
    in_field: Field | None = None
    in_math: _Element | None = None
    on_close: Callable[[], object] | None = None

    def inner(self) -> "Group":
        return Group(self.story, dict(self.formats), self.sink, self.table, self.in_field, self.in_math)


@dataclass
class Fonts:
    code_page: str = "cp1252"
    default: int = 0
    names: dict[int, str] = field(default_factory=dict)
    code_pages: dict[int, str] = field(default_factory=dict)

    def declare(self, word: str, number: int, font: int) -> None:
        if word == "deff":
            self.default = number
        elif word == "fcharset":
            self.code_pages[font] = _codec(charset_map.get(number, ""))
        elif word == "cpg":
            self.code_pages[font] = _codec(f"cp{number}")
        else:
            named = {"mac": "mac_roman", "pc": "cp437", "pca": "cp850"}.get(word, f"cp{number}")
            self.code_page = _codec(named) or self.code_page

    def decoded(self, raw: str, font: int) -> str:
        if is_symbol_font(self.names.get(font, "")):
            return raw
        code_page = "utf-8" if self.code_page == "utf-8" else self.code_pages.get(font) or self.code_page
        text = raw.encode("latin-1").decode(code_page, "replace")
        return text if raw.isascii() else repaired(text)


def moment(parts: dict[str, int]) -> datetime | None:
    year, month, day, hour, minute = (parts.get(name, 0) for name in ("yr", "mo", "dy", "hr", "min"))
    with suppress(ValueError, OverflowError):
        return datetime(year, month, day, hour, minute, tzinfo=UTC) if year > 1980 else None
    return None


def _codec(name: str) -> str:
    with suppress(LookupError):
        return codecs.lookup("mac_roman" if name == "cp10000" else name).name
    return ""
