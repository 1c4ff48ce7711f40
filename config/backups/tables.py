"""Copying rows out and in. Migrations make the tables, so any PostgreSQL can take any other's rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, TypedDict

from django.apps import apps
from django.db import connection

_quoted = connection.ops.quote_name


class Table(TypedDict):
    columns: list[str]
    last_ids: dict[str, int]  # so that the id of a deleted row is never given out again
    vector_indexes: list[str]  # created at run time for each embedding model, not by migrations


def names() -> list[str]:
    """Returns the names of Lastro's tables, including those that another version of it created."""
    prefixes = ("django_", *(f"{app.label}_" for app in apps.get_app_configs()))
    return [name for name in connection.introspection.table_names() if name.startswith(prefixes)]


def has_rows(name: str) -> bool:
    return name in names() and bool(_rows(f"SELECT 1 FROM {_quoted(name)} LIMIT 1"))


def describe(name: str) -> Table:
    columns = _rows(
        "SELECT attname, pg_sequence_last_value(pg_get_serial_sequence(%s, attname)) FROM pg_attribute"
        " WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = ''",
        name,
        name,
    )
    indexes = _rows(
        "SELECT replace(pg_get_indexdef(indexrelid, 0, true), 'CREATE INDEX', 'CREATE INDEX IF NOT EXISTS')"
        " FROM pg_index WHERE indrelid = %s::regclass AND pg_get_indexdef(indexrelid) ~ 'USING hnsw'",
        name,
    )
    return Table(
        columns=[column for column, _ in columns],
        last_ids={column: last for column, last in columns if last},
        vector_indexes=[definition for (definition,) in indexes],
    )


def copy_out(name: str, table: Table, file: IO[bytes]) -> None:
    with connection.cursor() as cursor, cursor.copy(f"COPY {_with_columns(name, table)} TO STDOUT") as rows:
        block = bytearray()
        for row in rows:
            block += row
            if len(block) > 2**16:  # compressing a row at a time is several times slower
                file.write(block)
                block.clear()
        file.write(block)


def copy_in(name: str, table: Table, file: IO[bytes]) -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"TRUNCATE {_quoted(name)}")  # a migration may have inserted rows
        with cursor.copy(f"COPY {_with_columns(name, table)} FROM STDIN") as rows:
            while block := file.read(2**20):
                rows.write(block)
        for column, last in table["last_ids"].items():
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [name, column, last])
        for definition in table["vector_indexes"]:
            cursor.execute(definition)
        cursor.execute(f"ANALYZE {_quoted(name)}")


def drop_all() -> None:
    with connection.cursor() as cursor:
        for name in names():
            cursor.execute(f"DROP TABLE {_quoted(name)} CASCADE")


@contextmanager
def foreign_keys_checked_afterwards() -> Iterator[None]:
    """Drops the foreign keys for the block, then adds them back. Call it in a transaction.

    Deferring the constraints instead would keep a pending check for every row in memory.
    """
    keys = _rows(
        "SELECT conrelid::regclass::text, conname, pg_get_constraintdef(oid) FROM pg_constraint"
        " WHERE contype = 'f' AND conrelid::regclass::text = ANY(%s)",
        names(),
    )
    with connection.cursor() as cursor:
        cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")
        for table, key, _ in keys:
            cursor.execute(f"ALTER TABLE {table} DROP CONSTRAINT {_quoted(key)}")
        yield
        for table, key, definition in keys:
            cursor.execute(f"ALTER TABLE {table} ADD CONSTRAINT {_quoted(key)} {definition}")


def _with_columns(name: str, table: Table) -> str:
    return f"{_quoted(name)} ({', '.join(map(_quoted, table['columns']))})"


def _rows(query: str, *parameters: str | list[str]) -> list[tuple]:
    with connection.cursor() as cursor:
        cursor.execute(query, parameters)
        return cursor.fetchall()
