"""What every reader gives."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from typing import Literal

import ftfy
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

BlockKind = Literal["heading", "paragraph", "item", "row", "header", "signature", "quoted"]
Location = dict[str, str | int]

# Raise it when the readers give more than before: stored files are then read again in the background.
READING_VERSION = 2

# Portuguese words end in accents, which ftfy would take for damage: "MAÇÃ VERDE" is not "MAÇà VERDE".
_FINAL_ACCENT = re.compile(
    r"((?<=[A-ZÇ])Ã(?=[ \xa0]|[”’…—–»](?![^\W\d]))|[ÉÊÍÓÔÚéêíóôúáã](?=[”’…—–»\xa0²®™])|(?<=Ãƒ)(?![^\W\d]))"
)

DAMAGED = gettext_lazy("The file is cut off or damaged. Get a new copy, or open it and save it again.")
ENCRYPTED = gettext_lazy("The file is encrypted with a password. Save a copy without it.")


class Unreadable(Exception):
    """The file can't be read. The message says why, to the person who sent it."""


@dataclass(frozen=True)
class Extraction:
    """How faithfully the text was read, from 0 to 1, and the kind of reading that it was."""

    quality: float = 0.95
    method: str = "written"


# What a message quotes or forwards: whoever passed it on may have cut or changed it.
QUOTED = Extraction(0.8, "quoted")


class Exact(str):
    """A cell as it is shown, with the value that the file has for it, which a format may round."""

    value: Decimal | date


@dataclass(frozen=True, eq=False)
class Header:
    """The names of a table's columns. The rows of one table share one header."""

    names: Sequence[str]


@dataclass(frozen=True)
class Cells:
    header: Header
    values: Sequence[str]
    group: str = ""  # the name that stands alone above this row and its neighbours


@dataclass(frozen=True)
class Block:
    text: str
    kind: BlockKind = "paragraph"
    location: Location = field(default_factory=dict)
    level: int = 0  # for a heading: its level, from 1
    starts_chunk: bool = False  # a new slide, sheet or message
    extraction: Extraction = Extraction()
    states: bool = False  # for a heading: it states a fact, so it may be quoted as an answer
    depth: int = 0  # for an item: how many lists enclose its own
    cells: Cells | None = None  # for a row under a header


END_OF_SECTION = Block("", "heading")  # what follows it is under no heading


@dataclass(frozen=True)
class Part:
    """A file inside a file, which becomes a document of its own."""

    name: str
    data: bytes


@dataclass(frozen=True)
class Envelope:
    """The details that only an email has."""

    thread: str
    sender_verified: bool  # False with no single address, or where its authentication results failed
    forwards: bool
    authenticated: bool  # a server found that it came from its sender's domain


@dataclass(frozen=True)
class Reading:
    blocks: list[Block]
    title: str = ""
    author: str = ""
    published_at: datetime | None = None
    warning: str = ""  # what was left out, for the person who sent the file
    parts: list[Part] = field(default_factory=list)
    envelope: Envelope | None = None
    is_chat: bool = False
    front_matter: list[str] = field(default_factory=list)  # "date: …" lines: read, and never quoted


def split_name(file_name: str) -> tuple[str, str]:
    """The stem and the lower-case suffix. Pasted text is named by a suffix alone."""
    stem, dot, suffix = file_name.rpartition(".")
    return (stem, f".{suffix.lower()}") if dot else (file_name, "")


def decode(data: bytes) -> str:
    try:
        text = ftfy.guess_bytes(data)[0]
    except UnicodeDecodeError as error:  # UTF-16 that ends inside a character
        raise Unreadable(DAMAGED) from error
    if text.count("\0") > 1 + len(text) / 1000:  # a stray one does not make a file binary
        raise Unreadable(_("This is not a text file in UTF-8, UTF-16 or Windows-1252."))
    return repaired(text.replace("\0", " ")).removeprefix("\ufeff")


def repaired(text: str) -> str:
    """Undoes a reading in the wrong encoding: "fÃ©rias" is "férias"."""
    return text if text.isascii() else "".join(map(ftfy.fix_encoding, _FINAL_ACCENT.split(text)))


def typed_lines(text: str) -> list[str]:
    """The lines of one paragraph, except that a break inside a sentence is only a space."""
    lines: list[list[str]] = []
    for words in filter(None, map(str.split, text.split("\n"))):
        if lines and words[0][0].islower() and words[0][-1] != ")" and lines[-1][-1][-1] not in ".:;":
            lines[-1] += words
        else:
            lines.append(words)
    return [" ".join(words) for words in lines]


def left_out(numbers_by_cause: Mapping[str, Sequence[int | str]]) -> str:
    """A warning that names pages, slides or files."""
    more = " " + _("and more")
    return " ".join(
        f"{cause}: {', '.join(map(str, numbers[:20]))}{more * (len(numbers) > 20)}."
        for cause, numbers in numbers_by_cause.items()
        if numbers
    )


def row_text(headers: list[str], cells: list[str]) -> str:
    """A table's row with its column headers, so that it stands alone."""
    padded = headers + [""] * (len(cells) - len(headers))
    pairs = zip(padded, cells, strict=False)
    return "; ".join(f"{header}: {cell}" if header else cell for header, cell in pairs if cell)
