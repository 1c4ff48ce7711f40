"""Replacing everything with a backup's content, in one transaction."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from django.conf import settings
from django.contrib.postgres.functions import RandomUUID
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from config.backups import archive, tables
from config.backups.save import stored_files
from config.home import write_private
from config.runtime.errors import LaunchError
from retrieval.models import IndexStamp
from tenancy.models import Organization, User


class Backup:
    def __init__(self, members: ZipFile) -> None:
        self._members = members
        self.manifest: dict[str, Any] = json.loads(members.read(archive.MANIFEST))
        self._migrations = [(app, name) for app, name in self.manifest["migrations"]]
        if set(self._migrations) - MigrationLoader(None).disk_migrations.keys():
            raise LaunchError("A newer version of Lastro made this backup. Upgrade, then restore it.")

    def restore(self) -> None:
        """Replaces the files, tables and keys. The schema is the backup's, so run the migrations next."""
        with _new_files() as added, transaction.atomic():
            former = stored_files()
            for name in self.manifest["files"]:
                self._restore_file(name, added)
            self._restore_tables()
        write_private(settings.LASTRO_HOME / "secret_key", self.manifest["secret_key"])
        if archive.CREDENTIALS_KEY in self._members.namelist():
            key = self._members.read(archive.CREDENTIALS_KEY).decode()
            write_private(settings.LASTRO_HOME / archive.CREDENTIALS_KEY, key)
        for name in former - set(self.manifest["files"]):
            default_storage.delete(name)

    def _restore_file(self, name: str, added: list[str]) -> None:
        member = self._members.getinfo(f"files/{name}")
        if default_storage.exists(name):
            with default_storage.open(name) as stored, self._members.open(member) as saved:
                if _digest(stored) == _digest(saved):
                    return
            default_storage.delete(name)  # names are never reused, so the stored file is damaged
        else:
            added.append(name)
        with self._members.open(member) as saved:
            content = File(saved)
            content.size = member.file_size
            default_storage.save(name, content)

    def _restore_tables(self) -> None:
        tables.drop_all()
        executor = MigrationExecutor(connection)
        executor.migrate(self._latest(executor.loader))
        with tables.foreign_keys_checked_afterwards():
            for name, table in self.manifest["tables"].items():
                with self._members.open(f"tables/{name}") as rows:
                    tables.copy_in(name, table, rows)
            # A process that outlives the restore may keep a newer catalogue under the backup's stamps.
            if tables.has_rows(IndexStamp._meta.db_table):
                IndexStamp.unscoped.update(id=RandomUUID())

    def _latest(self, loader: MigrationLoader) -> list[tuple[str, str]]:
        """The backup's migrations that none of its others depends on."""
        earlier = {parent.key for key in self._migrations for parent in loader.graph.node_map[key].parents}
        return [key for key in self._migrations if key not in earlier]


@contextmanager
def open_backup(path: Path, passphrase: str | None = None) -> Iterator[Backup]:
    with archive.reading(path, passphrase) as members:
        yield Backup(members)


def holds_data() -> bool:
    return any(tables.has_rows(model._meta.db_table) for model in (Organization, User))


@contextmanager
def _new_files() -> Iterator[list[str]]:
    """Yields a list for the names of added files, and deletes those files if the block fails."""
    added: list[str] = []
    try:
        yield added
    except BaseException:
        for name in added:
            default_storage.delete(name)
        raise


def _digest(file: Any) -> bytes:
    return hashlib.file_digest(file, "sha256").digest()
