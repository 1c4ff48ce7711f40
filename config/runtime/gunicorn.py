"""Gunicorn's settings. Requests mostly wait for the models or the database, so threads serve them."""

from django.conf import settings as _settings
from gunicorn.arbiter import Arbiter

from config.logs import JsonFormatter

_NEVER_FOR_QUESTIONS = 12  # spare threads, so that /healthz, uploads and pages work under any load

worker_class = "gthread"
workers = _settings.LASTRO_WEB_PROCESSES
threads = _settings.LASTRO_QUESTIONS_AT_ONCE + _settings.LASTRO_QUESTIONS_WAITING + _NEVER_FOR_QUESTIONS
timeout = 120
graceful_timeout = 1
loglevel = "warning"
control_socket_disable = True


def on_starting(server: Arbiter) -> None:
    for handler in server.log.error_log.handlers:
        handler.setFormatter(JsonFormatter())
