"""Making a backup while others go on writing."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZipFile

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from config.backups import archive, tables
from retrieval.models import Revision


def save_backup(path: Path, passphrase: str | None = None) -> set[str]:
    """Writes a backup. Returns the names of the uploaded files left out because they were missing."""
    copied: set[str] = set()
    missing: set[str] = set()
    with archive.writing(path, passphrase) as backup:
        if passphrase and (key := settings.LASTRO_HOME / archive.CREDENTIALS_KEY).exists():
            backup.writestr(archive.CREDENTIALS_KEY, key.read_text())
        while True:
            with _snapshot():
                needed = stored_files()
                copied |= {name for name in needed - copied if _copy_file(name, backup)}
                # A file deleted since the snapshot began has no row in the next snapshot, so try again.
                if needed - copied <= missing:
                    _copy_database(backup, sorted(needed & copied))
                    return needed - copied
                missing = needed - copied


def stored_files() -> set[str]:
    """Returns the names of all uploaded files. It reads one column, so it works on older schemas too."""
    if not tables.has_rows(Revision._meta.db_table):
        return set()
    return set(Revision.unscoped.exclude(file="").values_list("file", flat=True))


@contextmanager
def _snapshot() -> Iterator[None]:
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        cursor.execute("SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0")
        cursor.execute("SET LOCAL DateStyle = ISO; SET LOCAL extra_float_digits = 3")
        yield


def _copy_file(name: str, backup: ZipFile) -> bool:
    try:
        source = default_storage.open(name)
    except FileNotFoundError:
        return False
    with source, backup.open(f"files/{name}", "w", force_zip64=True) as copy:
        shutil.copyfileobj(source, copy)
    return True


def _copy_database(backup: ZipFile, files: list[str]) -> None:
    described = {name: tables.describe(name) for name in tables.names()}
    for name, table in described.items():
        with backup.open(f"tables/{name}", "w", force_zip64=True) as copy:
            tables.copy_out(name, table, copy)
    manifest = {
        "made_at": timezone.now().isoformat(timespec="seconds"),
        "migrations": list(MigrationRecorder(connection).applied_migrations()),
        "tables": described,
        "files": files,
        "secret_key": settings.SECRET_KEY,  # sessions and the digests of personal data depend on it
    }
    backup.writestr(archive.MANIFEST, json.dumps(manifest))
