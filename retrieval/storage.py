"""The uploaded files, and the disk that they share with the embedded database."""

import errno
import os
import shutil
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage


def has_room(size: int = 0) -> bool:
    """Whether `size` more bytes would leave the disk's reserve free. PostgreSQL stops when it can't write."""
    return shutil.disk_usage(settings.MEDIA_ROOT).free - size >= settings.LASTRO_RESERVED_BYTES


class DurableStorage(FileSystemStorage):
    """A file is on the disk before its row can be committed, or nothing of it is left."""

    def _save(self, name: str, content: "File[Any]") -> str:
        if not has_room(content.size):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        try:
            name = super()._save(name, content)  # type: ignore[misc]
            path = Path(self.path(name))
            for written in (path, path.parent):
                _flush(written)
        except OSError:
            self.delete(name)
            raise
        return name


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
