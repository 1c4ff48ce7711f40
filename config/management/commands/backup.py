from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import psycopg
from django.core.management.base import BaseCommand, CommandError
from django.db import DatabaseError

from config.backups.encryption import read_passphrase
from config.backups.save import save_backup
from config.runtime.processes import report


class Command(BaseCommand):
    help = "Write the database, the uploaded files and the secret key to one file. Serving may go on."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="replaced, if it exists, once the new one is whole")
        parser.add_argument(
            "--passphrase-file", type=Path, help="encrypt it with the passphrase in this file"
        )

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            missing = save_backup(file.resolve(), read_passphrase(options["passphrase_file"]))
        except OSError as error:
            raise CommandError(f"No backup was made in {file}: {error.strerror}.") from error
        except (DatabaseError, psycopg.Error) as error:
            raise CommandError(f"No backup was made in {file}: {error}") from error
        if missing:
            report(f"Uploaded files that were already missing, and are not in the backup: {len(missing)}.")
        advice = "Keep the passphrase apart from it." if options["passphrase_file"] else "Keep it private."
        self.stdout.write(f"Saved {file} ({file.stat().st_size / 2**20:.1f} MB). {advice}")
