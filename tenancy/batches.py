"""Working on many rows with few queries and little memory."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, TypeVar

from django.db import connection
from django.db.models import Model, QuerySet

BATCH_SIZE = 500

Item = TypeVar("Item")
Row = TypeVar("Row", bound=Model)


def batched(items: Iterable[Item]) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, BATCH_SIZE)):
        yield batch


def in_batches(rows: QuerySet[Row]) -> Iterator[QuerySet[Row]]:
    """Splits the rows that match now, so the caller may change or delete them on the way."""
    for ids in batched(rows.values_list("pk", flat=True).iterator()):
        yield rows.model._base_manager.filter(pk__in=ids)


def delete_in_batches(rows: QuerySet[Any]) -> int:
    """Returns how many rows went, with their dependents. A plain `delete` would load them all at once."""
    return sum(batch.only("pk").delete()[0] for batch in in_batches(rows.order_by()))


def save_fields(rows: Sequence[Model], fields: Sequence[str]) -> None:
    """Like `bulk_update`, which takes far longer to build its CASE for each value than the query takes."""
    if rows:
        values = ({name: getattr(row, name) for name in ("pk", *fields)} for row in rows)
        update_rows(type(rows[0]), values)


def update_rows(model: type[Model], rows: Iterable[Mapping[str, Any]]) -> None:
    """Stores each row's values. All name `pk` and the same columns."""
    quote, key = connection.ops.quote_name, str(model._meta.pk.column)
    table = quote(model._meta.db_table)
    for batch in batched(rows):
        changes = ", ".join(f"{quote(name)} = given.{quote(name)}" for name in batch[0] if name != "pk")
        with connection.cursor() as cursor:
            cursor.execute(
                f"UPDATE {table} SET {changes} FROM jsonb_populate_recordset(NULL::{table}, %s) AS given"
                f" WHERE {table}.{quote(key)} = given.{quote(key)}",
                [json.dumps([{**row, key: row["pk"]} for row in batch], default=str)],
            )
