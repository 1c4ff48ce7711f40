"""What OpenDocument texts and spreadsheets share: a zip of XML parts, with a manifest."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from zipfile import ZipFile

from retrieval.readers.base import ENCRYPTED, Reading, Unreadable
from retrieval.readers.package import opened, parse, saved_date
from retrieval.readers.properties import real_author, real_title

_MANIFEST = "META-INF/manifest.xml"


@contextmanager
def opened_document(data: bytes, streamed: tuple[str, ...] = ()) -> Iterator[ZipFile]:
    """As `opened`. A password doesn't show in the zip's own flags, only in the manifest."""
    with opened(data, streamed) as package:
        has_manifest = _MANIFEST in package.namelist()
        if has_manifest and parse(package.read(_MANIFEST)).find(".//{*}encryption-data") is not None:
            raise Unreadable(ENCRYPTED)
        yield package


def with_meta(reading: Reading, package: ZipFile) -> Reading:
    if "meta.xml" not in package.namelist():
        return reading
    meta = parse(package.read("meta.xml"))

    def stated(*names: str) -> str:
        return next(filter(None, (meta.findtext(f"{{*}}meta/{{*}}{name}") for name in names)), "")

    return replace(
        reading,
        title=reading.title or real_title(stated("title"), reading.blocks),
        author=real_author(stated("initial-creator", "creator")),  # "creator" is who saved it last
        published_at=saved_date(stated("date", "creation-date")),
    )
