"""Turning a file into blocks of text. A reader is a function from bytes to a `Reading`."""

from collections.abc import Callable

from retrieval.readers.base import Reading, Unreadable, split_name
from retrieval.readers.text import read_markdown, read_text

READERS: dict[str, Callable[[bytes], Reading]] = {
    "": read_text,
    ".txt": read_text,
    ".text": read_text,
    ".md": read_markdown,
    ".markdown": read_markdown,
}


def read(file_name: str, data: bytes) -> Reading:
    suffix = split_name(file_name)[1]
    if suffix not in READERS:
        raise Unreadable(f"{suffix} files can't be read. These can: {', '.join(filter(None, READERS))}.")
    if not data:
        raise Unreadable("The file is empty.")
    reading = READERS[suffix](data)
    if not reading.blocks:
        raise Unreadable("The file has no text.")
    return reading
