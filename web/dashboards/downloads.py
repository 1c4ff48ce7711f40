"""Rows as a file to download."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any

from django.http import StreamingHttpResponse

_STARTS_A_FORMULA = ("=", "+", "-", "@")


def cases_download(cases: Iterable[dict[str, Any]]) -> StreamingHttpResponse:
    """Returns the cases as a download of JSON Lines, in the format that `evaluate` reads."""
    lines = (json.dumps(case, ensure_ascii=False) + "\n" for case in cases)
    return _download("cases.jsonl", "application/jsonl", lines)


def csv_download(file_name: str, rows: Iterable[Sequence[Any]]) -> StreamingHttpResponse:
    """Returns the rows as a CSV download in which a spreadsheet takes no text for a formula."""
    return _download(file_name, "text/csv", _lines(rows))


def _download(file_name: str, content_type: str, lines: Iterator[str]) -> StreamingHttpResponse:
    return StreamingHttpResponse(
        lines,
        content_type=f"{content_type}; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="{file_name}"'},
    )


def _lines(rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    yield "\ufeff"  # without a byte order mark, Excel misreads accents
    for row in rows:
        line = io.StringIO()
        # Text is always quoted: a Brazilian spreadsheet would start a new cell at a semicolon.
        csv.writer(line, quoting=csv.QUOTE_NONNUMERIC).writerow(map(_cell, row))
        yield line.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    if isinstance(value, float):
        return round(value, 4)
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(_STARTS_A_FORMULA) else value
