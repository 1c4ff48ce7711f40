"""The backup's file: a ZIP archive whose comment is the SHA-256 of all that comes before it."""

import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from config.errors import LaunchError

MANIFEST = "manifest.json"
_SEAL_BYTES = 64


@contextmanager
def writing(path: Path) -> Iterator[ZipFile]:
    """Only this user can read the file, and it takes its name only once it is whole."""
    if path.exists() and not path.is_file():
        raise LaunchError(f"{path} is not a regular file. Give the name of the file to write.")
    with tempfile.TemporaryDirectory(prefix=".lastro-backup-", dir=path.parent) as folder:
        draft = Path(folder, "draft")
        draft.touch(mode=0o600)
        with draft.open("r+b") as file:
            with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                archive.comment = bytes(_SEAL_BYTES)
                yield archive
            file.write(_seal(file))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


@contextmanager
def reading(path: Path) -> Iterator[ZipFile]:
    """Every byte is checked before the block begins."""
    with path.open("rb") as file:
        if _seal(file) != file.read():
            raise LaunchError(f"{path} is damaged, or is not a backup of Lastro. Nothing was changed.")
        with ZipFile(file) as archive:
            yield archive


def _seal(file: IO[bytes]) -> bytes:
    """Leaves the file at the place of the seal."""
    digest, left = hashlib.sha256(), file.seek(0, os.SEEK_END) - _SEAL_BYTES
    file.seek(0)
    while left > 0 and (block := file.read(min(left, 2**20))):
        digest.update(block)
        left -= len(block)
    return digest.hexdigest().encode()
