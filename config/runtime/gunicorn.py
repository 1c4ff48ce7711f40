"""Gunicorn's settings. Requests mostly wait for the models or the database, so threads serve them."""

import gc
import sys

from django.conf import settings as _settings
from django.urls import get_resolver
from gunicorn.arbiter import Arbiter

from config.http.places import Places as _Places
from config.logs import JsonFormatter
from retrieval.text.language import by_spelling

worker_class = "gthread"
workers = _settings.LASTRO_WEB_PROCESSES
threads = _Places.configured().threads
preload_app = True
timeout = 120
graceful_timeout = 1
loglevel = "warning"
control_socket_disable = True


def on_starting(server: Arbiter) -> None:
    # After each query or model call, a thread waits this long for the GIL if another is computing.
    sys.setswitchinterval(0.0005)
    for handler in server.log.error_log.handlers:
        handler.setFormatter(JsonFormatter())
    # The forked processes share what is loaded before, if the collector leaves it alone.
    get_resolver().check()
    by_spelling("")
    gc.freeze()
