"""System checks for settings that would otherwise fail late, or in another process."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.checks import Error

from tenancy.viewer import Role

_MODELS = [f"LASTRO_{job}_MODEL" for job in ("EMBEDDING", "SIMILARITY", "RERANKER", "ENTAILMENT")]


def check_settings(**kwargs: Any) -> list[Error]:
    checks = (_models, _hosts, _broker, _web_search, _language_models, _single_sign_on, _notifications)
    return [error for check in checks for error in check()]


def _models() -> Iterator[Error]:
    for setting in _MODELS:
        name = getattr(settings, setting)
        if not name or (name.startswith(("/", ".", "~")) and not Path(name).is_dir()):
            hint = "Give a model's name on the hub, or a folder that exists."
            yield Error(f"{setting} is {name!r}.", hint=hint, id="lastro.E001")
    if settings.LASTRO_FITTED and not Path(settings.LASTRO_FITTED).is_dir():
        hint = "Give the folder that holds the files which you fitted, or unset it."
        yield Error(f"LASTRO_FITTED is {settings.LASTRO_FITTED!r}.", hint=hint, id="lastro.E006")
    precision = os.environ.get("LASTRO_PRECISION")
    if precision and precision not in ("float32", "bfloat16", "int8", "int8-weights"):
        hint = "Use float32, bfloat16, int8 or int8-weights, or unset it to let the CPU decide."
        yield Error(f"LASTRO_PRECISION is {precision!r}.", hint=hint, id="lastro.E002")


def _language_models() -> Iterator[Error]:
    if not (settings.LASTRO_LLM_MODELS or settings.LASTRO_JUDGE_MODELS):
        return
    if not (settings.OPENAI_BASE_URL or settings.OPENAI_API_KEY):
        hint = "Set OPENAI_BASE_URL to its server, or OPENAI_API_KEY for OpenAI's own."
        yield Error("A language model is named, but not where it runs.", hint=hint, id="lastro.E020")
    elif settings.OPENAI_BASE_URL and not settings.OPENAI_BASE_URL.startswith(("http://", "https://")):
        hint = "Give the whole address: http://localhost:11434/v1"
        yield Error("OPENAI_BASE_URL is not an HTTP address.", hint=hint, id="lastro.E021")


def _web_search() -> Iterator[Error]:
    if settings.LASTRO_SEARXNG_URL and not settings.LASTRO_SEARXNG_URL.startswith(("http://", "https://")):
        hint = "Give the whole address: http://localhost:8888"
        yield Error("LASTRO_SEARXNG_URL is not an HTTP address.", hint=hint, id="lastro.E030")


def _single_sign_on() -> Iterator[Error]:
    if not settings.LASTRO_OIDC_ISSUER:
        return
    issuer = urlsplit(settings.LASTRO_OIDC_ISSUER)
    is_local = issuer.scheme == "http" and issuer.hostname in ("localhost", "127.0.0.1", "::1")
    if not (issuer.scheme == "https" or is_local) or ".well-known" in issuer.path:
        hint = "Give it without /.well-known, and with https unless it is on this machine."
        yield Error("LASTRO_OIDC_ISSUER is not an issuer's address.", hint=hint, id="lastro.E040")
    if not (settings.LASTRO_OIDC_CLIENT_ID and settings.LASTRO_OIDC_SITES):
        hint = "Set LASTRO_OIDC_CLIENT_ID, and LASTRO_OIDC_SITES to the sites that people join: acme/main"
        yield Error("Single sign-on is only partly configured.", hint=hint, id="lastro.E041")
    roles = {*settings.LASTRO_OIDC_ROLES.values(), settings.LASTRO_OIDC_DEFAULT_ROLE or Role.MEMBER}
    if not roles <= set(Role.values) or "" in settings.LASTRO_OIDC_ROLES:
        hint = f"Give pairs such as it-staff=admin. The roles are {', '.join(Role.values)}."
        yield Error("LASTRO_OIDC_ROLES or LASTRO_OIDC_DEFAULT_ROLE is wrong.", hint=hint, id="lastro.E042")


def _notifications() -> Iterator[Error]:
    for name in ("LASTRO_URL", "LASTRO_WEBHOOK_URL"):
        if (url := getattr(settings, name)) and not url.startswith(("http://", "https://")):
            hint = "Give the whole address, starting with https://"
            yield Error(f"{name} is not an HTTP address.", hint=hint, id="lastro.E050")
    if settings.LASTRO_WEBHOOK_FORMAT not in ("slack", "teams"):
        hint = "Use slack or teams."
        yield Error(
            f"LASTRO_WEBHOOK_FORMAT is {settings.LASTRO_WEBHOOK_FORMAT!r}.", hint=hint, id="lastro.E051"
        )
    if settings.EMAIL_USE_TLS and settings.EMAIL_USE_SSL:
        hint = "Set EMAIL_USE_TLS for STARTTLS on port 587, or EMAIL_USE_SSL for port 465."
        yield Error("EMAIL_USE_TLS and EMAIL_USE_SSL are both on.", hint=hint, id="lastro.E052")
    sends_links = settings.EMAIL_HOST or settings.LASTRO_WEBHOOK_URL
    if sends_links and os.environ.get("LASTRO_ALLOWED_HOSTS") and not settings.LASTRO_PUBLIC_URL:
        hint = "Set LASTRO_URL to where people reach Lastro: https://lastro.example.com"
        yield Error("Links in mail would lead to this machine's own address.", hint=hint, id="lastro.E053")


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
