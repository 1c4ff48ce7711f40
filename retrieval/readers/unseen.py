"""All the text in a file, with what a reader leaves out: tracked changes, comments, hidden text."""

import html
import re
import threading
from collections.abc import Iterator
from contextlib import closing
from email import message_from_bytes
from io import BytesIO
from zipfile import ZipFile, is_zipfile

import pdfplumber
import pypdfium2
from PIL import Image

from retrieval.readers import limits
from retrieval.readers.archives import content_of, is_furniture
from retrieval.readers.base import decode, split_name
from retrieval.readers.formats import PICTURES

_TAG = re.compile(r"<[^<>]*>")
# Word and PowerPoint may cut one number into several runs, but never across these.
_END_OF_BLOCK = re.compile(
    r"</(?:\w+:)?(?:p|c|si|tc|td|th|li|div|comment)>|<(?:\w+:)?(?:br|tab)\b[^<>]*>"
    r"|</w:del>(?!\s*<w:del\b)|(?<!</w:del>)<w:del\b[^<>]*>"
)
_RTF_BYTE, _RTF_BREAK = re.compile(r"\\'([0-9a-fA-F]{2})"), re.compile(r"\\(?:par|cell|line|tab)\b")
_RTF_MARK = re.compile(r"\\[a-zA-Z]+-?\d* ?|[{}\r\n]")
_MOST_NESTED = 3
_PDFIUM = threading.Lock()  # it is not safe across threads


def every_text(file_name: str, data: bytes, depth: int = 0) -> Iterator[str]:
    """Yields all the text in a file, some of it twice, read in two ways. Pictures are not read."""
    suffix = split_name(file_name)[1]
    if suffix == ".zip":
        yield from _of_archive(data, depth)
    elif suffix in PICTURES:
        with Image.open(BytesIO(data)) as picture:
            notes = [*picture.info.values(), *picture.getexif().values()]
        yield from (each.decode("latin-1") if isinstance(each, bytes) else str(each) for each in notes)
    elif b"%PDF" in data[:1024]:
        yield from _of_pdf(data)
    elif data.startswith(b"PK") and is_zipfile(BytesIO(data)):
        yield from _of_package(data, depth)
    elif data.lstrip().startswith(b"{\\rtf"):
        marked = _RTF_BYTE.sub(lambda found: chr(int(found[1], 16)), data.decode("latin-1"))
        yield from (_RTF_MARK.sub(between, _RTF_BREAK.sub("\t", marked)) for between in ("", " "))
    elif suffix == ".eml":
        for part in message_from_bytes(data).walk():
            yield "\n".join(map(str, part.values()))
            if part.get_content_maintype() == "text" and isinstance(
                body := part.get_payload(decode=True), bytes
            ):
                yield from every_text(".html", body)
    elif data.startswith(b"\xd0\xcf"):  # Outlook's, and objects inside Office files
        yield from (data.decode("latin-1"), data.decode("utf-16-le", "ignore"))
    elif data and suffix != ".mbox":  # a mailbox's messages are files of their own
        yield (text := decode(data))
        yield from _of_markup(text)


def _of_pdf(data: bytes) -> Iterator[str]:
    with pdfplumber.open(BytesIO(data)) as pdf:
        yield "\n".join(map(str, pdf.metadata.values()))
        for page in pdf.pages:
            yield from (f"{each['contents']}\n{each['data'].get('V')}" for each in page.annots)
            page.close()
    with _PDFIUM, closing(pypdfium2.PdfDocument(data)) as document:
        texts = [page.get_textpage().get_text_range() for page in document]
    yield from texts


def _of_package(data: bytes, depth: int) -> Iterator[str]:
    with ZipFile(BytesIO(data)) as package:
        limits.check_unpacked(sum(part.file_size for part in package.infolist()))
        for name in package.namelist():
            if name.endswith((".xml", ".vml")):
                yield from _of_markup(package.read(name).decode(errors="ignore"))
            elif "/embeddings/" in name and depth < _MOST_NESTED:
                yield from every_text(name, package.read(name), depth + 1)


def _of_archive(data: bytes, depth: int) -> Iterator[str]:
    """Reads every file, since those that became no document are in the original too."""
    limits.check_nesting(depth)
    with ZipFile(BytesIO(data)) as archive:
        limits.check_unpacked(sum(part.file_size for part in archive.infolist()))
        for part in archive.infolist():
            yield part.filename
            content = content_of(archive, part)
            if is_furniture(part.filename):
                yield content.decode("latin-1")
            else:
                yield from every_text(part.filename, content, depth + 1)


def _of_markup(text: str) -> Iterator[str]:
    yield html.unescape(_TAG.sub("", _END_OF_BLOCK.sub("\n", text)))
    yield html.unescape(_TAG.sub(" | ", text))
