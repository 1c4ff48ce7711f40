"""What every reader gives."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from charset_normalizer import from_bytes

BlockKind = Literal["heading", "paragraph", "item", "row"]
Location = dict[str, str | int]


class Unreadable(Exception):
    """The file can't be read. The message says why, to the person who sent it."""


@dataclass(frozen=True)
class Extraction:
    """How faithfully the text was read, from 0 to 1, and the kind of reading that it was."""

    quality: float = 0.95
    method: str = "written"


@dataclass(frozen=True)
class Block:
    text: str
    kind: BlockKind = "paragraph"
    location: Location = field(default_factory=dict)
    level: int = 0  # of a heading
    starts_chunk: bool = False  # a new slide, sheet or message
    extraction: Extraction = Extraction()


@dataclass(frozen=True)
class Reading:
    blocks: list[Block]
    title: str = ""
    author: str = ""
    published_at: datetime | None = None
    sender_verified: bool = True  # False where a message's authentication results say that it failed


def split_name(file_name: str) -> tuple[str, str]:
    """The stem and the lower-case suffix. Pasted text is named by a suffix alone."""
    stem, dot, suffix = file_name.rpartition(".")
    return (stem, f".{suffix.lower()}") if dot else (file_name, "")


def decode(data: bytes) -> str:
    # Left to choose among all encodings, the library reads short Portuguese as Central European.
    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if match is None or "\0" in str(match):
        raise Unreadable("This is not a text file in UTF-8, UTF-16 or Windows-1252.")
    return str(match)


def row_text(headers: list[str], cells: list[str]) -> str:
    """A table's row with its column headers, so that it stands alone."""
    padded = headers + [""] * (len(cells) - len(headers))
    pairs = zip(padded, cells, strict=False)
    return "; ".join(f"{header}: {cell}" if header else cell for header, cell in pairs if cell)
