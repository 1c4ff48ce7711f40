"""The backup's file: a ZIP archive whose comment is the SHA-256 of all that comes before it."""

import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from django.conf import settings

from config.backups import encryption
from config.runtime.errors import LaunchError
from tenancy import credentials

MANIFEST = "manifest.json"
# A file in LASTRO_HOME. The key opens other systems, so only an encrypted backup includes it.
CREDENTIALS_KEY = credentials.KEY_FILE
_SEAL_BYTES = 64


@contextmanager
def writing(path: Path, passphrase: str | None = None) -> Iterator[ZipFile]:
    """Yields an archive to fill. The file is private, and appears at `path` only once it is complete."""
    if path.exists() and not path.is_file():
        raise LaunchError(f"{path} is not a regular file. Give the name of the file to write.")
    with tempfile.TemporaryDirectory(prefix=".lastro-backup-", dir=path.parent) as folder:
        draft = Path(folder, "draft")
        draft.touch(mode=0o600)
        with draft.open("r+b") as file, _in_clear() if passphrase else nullcontext(file) as plain:
            with ZipFile(plain, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                archive.comment = bytes(_SEAL_BYTES)
                yield archive
            plain.write(_seal(plain))
            if passphrase:
                plain.seek(0)
                encryption.encrypt(plain, file, passphrase)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


@contextmanager
def reading(path: Path, passphrase: str | None = None) -> Iterator[ZipFile]:
    """Yields the archive once its checksum is verified. Raises LaunchError if it is damaged or locked."""
    with path.open("rb") as file:
        is_encrypted = file.read(len(encryption.MAGIC)) == encryption.MAGIC
        if is_encrypted and not passphrase:
            raise LaunchError(f"{path} is encrypted. Give --passphrase-file.")
        with _in_clear() if is_encrypted else nullcontext(file) as plain:
            if is_encrypted and passphrase:
                encryption.decrypt(file, plain, passphrase)
            if _seal(plain) != plain.read():
                raise LaunchError(f"{path} is damaged, or is not a backup of Lastro. Nothing was changed.")
            with ZipFile(plain) as archive:
                yield archive


def _in_clear() -> IO[bytes]:
    """Opens a nameless file for plaintext in LASTRO_HOME, so none is left on the backup's disk."""
    return tempfile.TemporaryFile(dir=settings.LASTRO_HOME)


def _seal(file: IO[bytes]) -> bytes:
    """Returns the SHA-256 of all that precedes the seal, and leaves the file positioned at the seal."""
    digest, left = hashlib.sha256(), file.seek(0, os.SEEK_END) - _SEAL_BYTES
    file.seek(0)
    while left > 0 and (block := file.read(min(left, 2**20))):
        digest.update(block)
        left -= len(block)
    return digest.hexdigest().encode()
