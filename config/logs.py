"""Log lines as JSON, with no text of documents or questions."""

import json
import logging
import traceback
from datetime import UTC, datetime
from typing import Any

import psycopg
from django import db

from defense.personal.logs import masked
from inference import InferenceError
from tenancy import correlation

# Any other error may quote the row or file that it failed on, so only its type and stack are logged.
_SAFE_TO_QUOTE = (OSError, InferenceError, db.OperationalError, psycopg.OperationalError)


class JsonFormatter(logging.Formatter):
    """Formats a record as one line of JSON. Pass `extra={"fields": {...}}` to add keys to it."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "timestamp": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": _message(record),
            "correlationId": correlation.current() or None,
            **getattr(record, "fields", {}),
        }
        if record.exc_info and record.exc_info[1]:
            line["error"] = _described(record.exc_info[1])
        return json.dumps(line, default=str)


def _message(record: logging.LogRecord) -> str:
    if record.name == "django.request":  # Django's message holds the URL
        return "Request failed"
    if not (record.exc_info and (error := record.exc_info[1])):
        return masked(record.getMessage())
    if record.name == "celery.app.trace" and isinstance(record.args, dict):  # its message quotes the error
        return f"Task {record.args.get('name')} failed"
    message = record.getMessage()
    if str(error) and not isinstance(error, _SAFE_TO_QUOTE):
        message = message.replace(repr(error), "…").replace(str(error), "…")
    return masked(message)


def _described(error: BaseException) -> dict[str, Any]:
    frames = traceback.walk_tb(error.__traceback__)
    described: dict[str, Any] = {
        "type": type(error).__name__,
        "stack": [f"{frame.f_code.co_filename}:{line} {frame.f_code.co_name}" for frame, line in frames],
    }
    if isinstance(error, _SAFE_TO_QUOTE):
        described["message"] = masked(str(error).partition("\n")[0])  # PostgreSQL's details come after
    if error.__cause__:
        described["cause"] = type(error.__cause__).__name__
    return described
