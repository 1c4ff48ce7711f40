import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.db import DatabaseError, connection
from django.db.migrations.loader import MigrationLoader

import inference
from assistant.documents import integrity
from config.fitted_files import load_fitted_files
from config.runtime import broker
from config.runtime.processes import report
from retrieval import spaces

_LEAST_FREE_BYTES = 500 * 2**20


class Command(BaseCommand):
    help = "Check the database, the models, the folders and the stored data. Fails if it finds a problem."

    def handle(self, *args: Any, **options: Any) -> None:
        checks: dict[str, Callable[[], Iterable[str]]] = {
            "database": _database,
            "migrations": _migrations,
            "queue": _queue,
            "models": _models,
            "vectors": spaces.notices,
            "folders": _folders,
            "data": integrity.problems,
        }
        count = 0
        for name, check in checks.items():
            try:
                problems = list(check())
            except (DatabaseError, OSError, inference.InferenceError) as error:
                problems = [str(error)]
            for line in problems or ["ok"]:
                self.stdout.write(f"{name}: {line}")
            count += len(problems)
        if count:
            raise CommandError(f"Problems found: {count}.")


def _database() -> Iterator[str]:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT FROM pg_extension"
            " WHERE extname = 'vector' AND string_to_array(extversion, '.')::int[] >= '{0,8}'"
        )
        if not cursor.rowcount:
            yield "pgvector 0.8 or later is needed. Install it and run ALTER EXTENSION vector UPDATE."
        cursor.execute("SHOW server_encoding")
        if cursor.fetchone() != ("UTF8",):
            yield "The database's encoding must be UTF8."


def _migrations() -> Iterator[str]:
    """Reports migrations that this version lacks. Pending ones were applied before the command began."""
    loader = MigrationLoader(connection)
    for app, name in sorted(loader.applied_migrations.keys() - loader.disk_migrations.keys()):
        yield f"{app}.{name} was applied by another version of Lastro. Upgrade this one."


def _queue() -> Iterator[str]:
    if not (settings.LASTRO_QUEUE_IN_DATABASE or broker.answers()):
        yield "The broker does not answer. Check CELERY_BROKER_URL. Uploads are kept, and wait for it."


def _models() -> Iterator[str]:
    inference.warm_up(report, spaces.active_model())
    load_fitted_files()
    [same] = inference.entail([("The shop opens at nine.", "The shop opens at nine.")])
    if not same.entailment > 0.5:
        yield f"{settings.LASTRO_ENTAILMENT_MODEL} does not find that a sentence follows from itself."


def _folders() -> Iterator[str]:
    for folder in (settings.LASTRO_HOME, settings.MEDIA_ROOT):
        try:
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            yield f"Cannot write to {folder}: {error.strerror}."
    free = shutil.disk_usage(settings.LASTRO_HOME).free
    if free < _LEAST_FREE_BYTES:
        yield f"Only {free // 2**20} MB are free in {settings.LASTRO_HOME}."
