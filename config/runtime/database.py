"""Getting the database ready for a command, be it the embedded one or the operator's."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache

import pgmq.install
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor

from config.runtime.errors import LaunchError
from config.runtime.postgres import EmbeddedPostgres
from config.runtime.processes import report

_MIGRATION_LOCK = (0x4C415354, 1)  # two-part keys never collide with the one-part keys that tasks lock


@cache
def embedded() -> EmbeddedPostgres | None:
    if not settings.LASTRO_EMBEDDED_DATABASE:
        return None
    return EmbeddedPostgres(settings.LASTRO_HOME, settings.LASTRO_CACHE / "postgresql-18")


@contextmanager
def available() -> Iterator[None]:
    postgres = embedded()
    with postgres.running() if postgres else nullcontext():
        try:
            yield
        finally:
            connections.close_all()


def prepare(*, migrate: bool = True) -> None:
    """Installs the task queue and applies migrations. With nothing to do, it costs a few queries."""
    try:
        connection.ensure_connection()
    except DatabaseError as error:
        raise LaunchError(f"Cannot connect to the database. Check DATABASE_URL.\n{error}") from error
    try:
        with one_process_at_a_time():
            _install_pgvector()
            if settings.LASTRO_QUEUE_IN_DATABASE:
                _install_queue()
            if migrate and pending_migrations():
                report("Updating the database's tables")
                call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
    except DatabaseError as error:
        raise LaunchError(
            f"The database could not be set up. It needs a user who may create tables.\n{error}"
        ) from error


def pending_migrations() -> list[str]:
    executor = MigrationExecutor(connection)
    return [str(migration) for migration, _ in executor.migration_plan(executor.loader.graph.leaf_nodes())]


def is_used_by_others() -> bool:
    """Whether another of Lastro's processes, on any machine, is connected."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
            " AND application_name = current_setting('application_name')"
        )
        return bool(cursor.rowcount)


@contextmanager
def one_process_at_a_time() -> Iterator[None]:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s, %s)", _MIGRATION_LOCK)
    try:
        yield
    finally:
        connection.close()  # frees the lock, even on a connection that broke


def _install_pgvector() -> None:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT FROM pg_extension WHERE extname = 'vector'")
            if not cursor.rowcount:
                cursor.execute("CREATE EXTENSION vector")
    except DatabaseError as error:
        raise LaunchError(
            f"The database {connection.settings_dict['NAME']} lacks pgvector. Ask its administrator "
            f"to install pgvector 0.8 or later and to run this in it: CREATE EXTENSION vector;\n{error}"
        ) from error


def _install_queue() -> None:
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SELECT to_regclass('pgmq.meta')")
        if cursor.fetchone() == (None,):
            cursor.execute(pgmq.install.get_embedded_install_sql())
