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
    """Raises OSError if any subfolder can't be listed. Links that lead out of the folder are left out."""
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
    """A file's name need not be valid Unicode."""
    return os.fsencode(path).decode(errors="backslashreplace")


def _raise(error: OSError) -> None:
    raise error
