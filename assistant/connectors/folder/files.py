"""Finding the documents in a folder, for `ingest` and for syncs."""

import os
from collections.abc import Iterator
from pathlib import Path

from retrieval.readers import READERS

_HIDDEN = (".", "~$")  # Office keeps a lock file beside an open one
# Where file servers keep what was deleted, snapshots and thumbnails.
_SYSTEM = {"#recycle", "$recycle.bin", "@recycle", "recycler", "lost+found", "system volume information"}
_SYSTEM |= {"#snapshot", "~snapshot", "@recently-snapshot", "@eadir"}


def files_in(folder: Path) -> Iterator[Path]:
    """Yields the files, except hidden ones and links that lead out. Raises OSError if a listing fails."""
    root = folder.resolve()
    for parent, folders, names in os.walk(folder, onerror=_raise):
        folders[:] = sorted(
            name for name in folders if not name.startswith(_HIDDEN) and name.casefold() not in _SYSTEM
        )
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith(_HIDDEN)):
            if path.is_file() and path.resolve().is_relative_to(root):
                yield path


def is_readable_kind(path: Path) -> bool:
    return bool(path.suffix) and path.suffix.lower() in READERS


def storable(path: Path | str) -> str:
    """Returns the path as valid Unicode, escaping any bytes that are not."""
    return os.fsencode(path).decode(errors="backslashreplace")


def _raise(error: OSError) -> None:
    raise error
