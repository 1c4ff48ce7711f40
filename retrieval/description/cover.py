"""The places where a document may describe itself."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from retrieval.readers.base import split_name
from retrieval.text.language import detect_language

_OPENING_LINES, _LONGEST_LINE = 20, 400
_PAGE_ID = re.compile(r" [0-9a-f]{32}(?:_all)?$")  # which Notion adds to every name


def title_of(file_name: str) -> str:
    return _PAGE_ID.sub("", split_name(file_name)[0])


@dataclass(frozen=True)
class Cover:
    title: str
    lines: list[str]  # the opening ones
    file_name: str  # without its suffix
    folders: list[str]  # outermost first

    @classmethod
    def of(cls, title: str, text: Iterable[str], file_name: str, external_id: str) -> "Cover":
        """Builds a cover. An external id that is a path gives the folders, and the name of pasted text."""
        lines = (line.strip()[:_LONGEST_LINE] for block in text for line in block.splitlines())
        path, _, inside = external_id.replace("\\", "/").partition("#")
        *folders, last = path.split("/")
        folders += inside.split("/")[:-1]  # those of an archive
        name = title_of(file_name) or (split_name(last)[0] if last[-1:].isalpha() else last)
        return cls(title, list(islice(filter(None, lines), _OPENING_LINES)), name, folders)

    @cached_property
    def language(self) -> str:
        return detect_language(" ".join([self.title, *self.lines]))
