"""The Celery app, with a correlation id and a log line for each task."""

import logging
import os
import time
from typing import Any

from celery import Celery, Task, signals

from tenancy import correlation

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")

logger = logging.getLogger("lastro.task")

app = Celery("lastro")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


@signals.setup_logging.connect
def _keep_djangos_logging(**_: Any) -> None:
    """Does nothing: connecting any receiver stops Celery from installing its own log handlers."""


@signals.before_task_publish.connect
def _pass_on_correlation_id(headers: dict[str, Any], **_: Any) -> None:
    headers["caused_by"] = correlation.current()


@signals.task_prerun.connect
def _begin_task(task: Task, **_: Any) -> None:
    if not task.request.is_eager:
        correlation.begin(task.request.get("caused_by") or "")
        task.request.began = time.perf_counter()


@signals.task_postrun.connect
def _log_task(task: Task, args: list[int], state: str, **_: Any) -> None:
    if not task.request.is_eager:
        milliseconds = round((time.perf_counter() - task.request.began) * 1000)
        fields = {"task": task.name, "ids": args, "state": state, "durationMs": milliseconds}
        # Tasks with no arguments are the periodic ones, which would flood the log at INFO.
        logger.log(logging.INFO if args else logging.DEBUG, "Task ended", extra={"fields": fields})
        correlation.end()
