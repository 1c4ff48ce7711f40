"""The places where a document may describe itself."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from retrieval.readers.base import split_name
from retrieval.text.language import detect_language

_OPENING_LINES, _LONGEST_LINE = 20, 400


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
        *folders, last = external_id.partition("#")[0].replace("\\", "/").split("/")
        name = split_name(file_name)[0] or (split_name(last)[0] if last[-1:].isalpha() else last)
        return cls(title, list(islice(filter(None, lines), _OPENING_LINES)), name, folders)

    @cached_property
    def language(self) -> str:
        return detect_language(" ".join([self.title, *self.lines]))
