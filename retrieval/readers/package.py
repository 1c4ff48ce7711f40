"""What Word, PowerPoint and Excel files share: a zip of XML parts."""

import logging
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import replace
from datetime import UTC, datetime
from io import BytesIO
from zipfile import BadZipFile, ZipFile, ZipInfo

from lxml import etree

from retrieval.readers import limits
from retrieval.readers.base import DAMAGED, ENCRYPTED, Reading, Unreadable
from retrieval.readers.properties import real_author, real_title

logger = logging.getLogger(__name__)

# When the blank files of python-docx and python-pptx were saved.
_TEMPLATE_DATES = ("2013-12-23T23:15:00Z", "2013-01-27T09:15:58Z")
DAMAGE = (BadZipFile, zlib.error, EOFError, SyntaxError, LookupError, ValueError, TypeError, OSError)


@contextmanager
def opened(data: bytes, streamed: tuple[str, ...] = ()) -> Iterator[ZipFile]:
    """Opens the zip within the size limits, and turns errors from damage into Unreadable.

    Parts under `streamed` are not parsed into a tree, so the markup limits skip them.
    """
    try:
        with ZipFile(BytesIO(data)) as package:
            parts = package.infolist()
            if any(part.flag_bits & 1 for part in parts):
                raise Unreadable(ENCRYPTED)
            limits.check_unpacked(sum(part.file_size for part in parts))
            trees = {
                part
                for part in parts
                if part.filename.endswith((".xml", ".rels")) and not part.filename.startswith(streamed)
            }
            limits.check_markup(sum(part.file_size for part in trees))
            tags = {part: _count_tags(package, part) for part in parts}
            limits.check_tags(sum(tags[part] for part in trees))
            yield package
    except DAMAGE as error:
        logger.info("An Office file could not be read", exc_info=True)
        raise Unreadable(DAMAGED) from error


def _count_tags(package: ZipFile, part: ZipInfo) -> int:
    """Counts a part's tags. Refuses one that understates its size, which libraries would unpack whole."""
    longer, size, tags = copy(part), 0, 0
    longer.file_size += 1
    with package.open(longer) as file:
        while piece := file.read(2**20):
            size, tags = size + len(piece), tags + piece.count(b"<")
    if size != part.file_size:
        raise Unreadable(DAMAGED)
    return tags


def parse(xml: bytes) -> etree._Element:
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False))


def with_properties(reading: Reading, package: ZipFile) -> Reading:
    if "docProps/core.xml" not in package.namelist():
        return reading
    stated = parse(package.read("docProps/core.xml"))
    return replace(
        reading,
        title=reading.title or real_title(stated.findtext("{*}title", ""), reading.blocks),
        author=real_author(stated.findtext("{*}creator", "")),
        published_at=saved_date(stated.findtext("{*}modified") or stated.findtext("{*}created", "")),
    )


def saved_date(text: str) -> datetime | None:
    with suppress(ValueError):
        date = datetime.fromisoformat(text)
        if text not in _TEMPLATE_DATES and date.year > 1980:
            return date if date.tzinfo else date.replace(tzinfo=UTC)
    return None
