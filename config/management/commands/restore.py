import os
import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import psycopg
from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.db import DatabaseError

from config.backups.encryption import read_passphrase
from config.backups.restore import Backup, holds_data, open_backup
from config.runtime import database
from config.runtime.processes import report
from config.runtime.supervisor import pausing

_STOP_SECONDS = 20


class Command(BaseCommand):
    help = "Load a file that `backup` made. If it fails, nothing has changed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--passphrase-file", type=Path, help="has the passphrase of an encrypted backup")
        parser.add_argument(
            "--overwrite", "--force", action="store_true", help="replace all the data that is here now"
        )

    def handle(self, *args: Any, file: Path, overwrite: bool, **options: Any) -> None:
        try:
            with (
                open_backup(file, read_passphrase(options["passphrase_file"])) as backup,
                database.available(),
            ):
                _restore(backup, overwrite)
        except OSError as error:
            raise CommandError(f"{file} was not restored: {error.strerror}.") from error
        except (DatabaseError, psycopg.Error) as error:
            raise CommandError(f"{file} was not restored: {error}") from error
        self.stdout.write(f"Restored the backup of {backup.manifest['made_at']}.")
        if os.environ.get("LASTRO_SECRET_KEY", "") not in ("", backup.manifest["secret_key"]):
            report(f"Set LASTRO_SECRET_KEY to the backup's key, now in {settings.LASTRO_HOME}/secret_key.")
        if settings.NEO4J_URI:
            report("Run `lastro sync_graph` to bring the graph in line.")


def _restore(backup: Backup, overwrite: bool) -> None:
    database.prepare(migrate=False)
    if holds_data() and not overwrite:
        raise CommandError("There is data here already. Add --overwrite to replace all of it.")
    with pausing():
        deadline = time.monotonic() + _STOP_SECONDS
        while database.is_used_by_others():
            if time.monotonic() > deadline:
                raise CommandError("Other Lastro processes are using this database. Stop them first.")
            time.sleep(0.2)
        backup.restore()
        database.prepare()
