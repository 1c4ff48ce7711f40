"""A folder on the server as a source."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from django.core.files import File

from assistant.connectors.folder.files import files_in, is_readable_kind, storable
from assistant.connectors.items import Item, Refused, Unreachable


@contextmanager
def folder_items(path: str) -> Iterator[list[Item]]:
    try:
        items = [_item(Path(path), file) for file in files_in(Path(path)) if is_readable_kind(file)]
    except OSError as error:
        raise Unreachable(f"{storable(error.filename or path)}: {error.strerror}.") from error
    yield items


def _item(folder: Path, file: Path) -> Item:
    key, stat = storable(file.relative_to(folder)), file.stat()
    # Copying tools restore the time of modification, but not that of the last change.
    return Item(key, f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}", partial(_fetch, key, file))


def _fetch(key: str, file: Path) -> tuple[str, "File[bytes]"]:
    try:
        return key, File(file.open("rb"), storable(file.name))
    except OSError as error:
        raise Refused(f"{error.strerror}.") from error
