"""Reading settings from the environment."""

import os
from pathlib import Path
from typing import Any

import dj_database_url
import platformdirs
from django.core.exceptions import ImproperlyConfigured
from psycopg.conninfo import make_conninfo


def positive_number(name: str, default: int) -> int:
    value = os.environ.get(name, "").strip() or str(default)
    if not value.isdecimal() or int(value) == 0:
        raise ImproperlyConfigured(f"{name} is {value!r}. Set it to a whole number, such as {default}.")
    return int(value)


def comma_separated(name: str) -> list[str]:
    return [part.strip() for part in os.environ.get(name, "").split(",") if part.strip()]


def cache_folder() -> Path:
    """Root's own cache is closed to the account that runs PostgreSQL for it."""
    default = platformdirs.site_cache_dir if os.getuid() == 0 else platformdirs.user_cache_dir
    return Path(os.environ.get("LASTRO_CACHE") or default("lastro")).expanduser().resolve()


def outside_database() -> dict[str, Any] | None:
    url = os.environ.get("DATABASE_URL")
    if not url:
        return None
    try:
        database = dict(dj_database_url.parse(url))
    except ValueError:
        database = {}
    if database.get("ENGINE") != "django.db.backends.postgresql" or not database["NAME"]:
        raise ImproperlyConfigured(
            "DATABASE_URL must look like postgres://user:password@host:5432/database, "
            "with special characters percent-encoded. Unset it to use the embedded PostgreSQL."
        )
    return database


def connection_string(database: dict[str, Any]) -> str:
    """An entry of DATABASES in libpq's form: the queue's own URL parser loses socket folders."""
    names = {"HOST": "host", "PORT": "port", "USER": "user", "PASSWORD": "password", "NAME": "dbname"}
    given = {name: database[key] for key, name in names.items() if database.get(key)}
    return make_conninfo(**given | database.get("OPTIONS", {}))
