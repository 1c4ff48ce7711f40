"""Settings that would otherwise fail late, or in another process."""

import os
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.checks import Error

_MODELS = [f"LASTRO_{job}_MODEL" for job in ("EMBEDDING", "SIMILARITY", "RERANKER", "ENTAILMENT")]


def check_settings(**kwargs: Any) -> list[Error]:
    return [*_models(), *_hosts(), *_broker()]


def _models() -> Iterator[Error]:
    for setting in _MODELS:
        name = getattr(settings, setting)
        if not name or (name.startswith(("/", ".", "~")) and not Path(name).is_dir()):
            hint = "Give a model's name on the hub, or a folder that exists."
            yield Error(f"{setting} is {name!r}.", hint=hint, id="lastro.E001")
    if (precision := os.environ.get("LASTRO_PRECISION")) not in (None, "", "float32", "bfloat16"):
        hint = "Use float32 or bfloat16, or unset it to let the CPU decide."
        yield Error(f"LASTRO_PRECISION is {precision!r}.", hint=hint, id="lastro.E002")


def _hosts() -> Iterator[Error]:
    for host in settings.ALLOWED_HOSTS:
        if "/" in host or (":" in host and not host.endswith("]")):
            hint = "Give names alone, without scheme or port: lastro.example.com"
            yield Error(f"LASTRO_ALLOWED_HOSTS holds {host!r}.", hint=hint, id="lastro.E003")
    for origin in settings.CSRF_TRUSTED_ORIGINS:
        if not origin.startswith(("http://", "https://")) or origin.count("/") != 2:
            hint = "Give scheme and host, without a path: https://lastro.example.com"
            yield Error(f"LASTRO_TRUSTED_ORIGINS holds {origin!r}.", hint=hint, id="lastro.E004")


def _broker() -> Iterator[Error]:
    scheme = os.environ.get("CELERY_BROKER_URL", "").partition("://")[0]
    if scheme not in ("", "redis", "rediss", "sentinel", "amqp", "amqps", "pyamqp", "pgmq", "sqs"):
        hint = "Give a redis:// or amqp:// address, or unset it to queue tasks in the database."
        yield Error("CELERY_BROKER_URL names no broker that Lastro can use.", hint=hint, id="lastro.E005")
    elif scheme.startswith("redis") and not find_spec("redis"):
        hint = "Install it: pip install 'celery[redis]'"
        yield Error("CELERY_BROKER_URL needs the Redis client.", hint=hint, id="lastro.E006")
