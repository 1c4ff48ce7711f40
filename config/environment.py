"""Reading settings from the environment."""

import os
import re
from decimal import Decimal
from pathlib import Path
from typing import Any

import dj_database_url
import platformdirs
from django.core.exceptions import ImproperlyConfigured
from psycopg.conninfo import make_conninfo

_AMOUNT = r"\s*([0-9]{1,9}(?:\.[0-9]+)?)\s*"


def positive_number(name: str, default: int) -> int:
    value = os.environ.get(name, "").strip() or str(default)
    if not value.isdecimal() or int(value) == 0:
        raise ImproperlyConfigured(f"{name} is {value!r}. Set it to a whole number, such as {default}.")
    return int(value)


def count(name: str, default: int) -> int:
    return 0 if (os.environ.get(name, "").strip() or str(default)) == "0" else positive_number(name, default)


def switch(name: str, default: bool) -> bool:
    value = os.environ.get(name, "").strip().lower() or str(int(default))
    if value not in ("1", "true", "0", "false"):
        raise ImproperlyConfigured(f"{name} is {value!r}. Set it to 1 or 0.")
    return value in ("1", "true")


def log_level() -> str:
    """Defaults to WARNING at a terminal, where request lines would scroll the first password away."""
    level = os.environ.get("LASTRO_LOG_LEVEL", "").strip().upper() or ("WARNING" if os.isatty(2) else "INFO")
    if level not in ("DEBUG", "INFO", "WARNING", "ERROR"):
        raise ImproperlyConfigured(f"LASTRO_LOG_LEVEL is {level!r}. Use debug, info, warning or error.")
    return level


def comma_separated(name: str) -> list[str]:
    return [part.strip() for part in os.environ.get(name, "").split(",") if part.strip()]


def pairs(name: str) -> dict[str, str]:
    """Parses a variable of the form `a=x,b=y` into a dict, with keys and values case-folded."""
    parts = (entry.casefold().rpartition("=") for entry in comma_separated(name))
    return {key.strip(): value.strip() for key, _, value in parts}


def amount(name: str) -> Decimal | None:
    value = os.environ.get(name, "").strip()
    if value and not re.fullmatch(_AMOUNT, value):
        raise ImproperlyConfigured(f"{name} is {value!r}. Set it to an amount, such as 250 or 99.50.")
    return Decimal(value) if value else None


def prices(name: str) -> dict[str, tuple[Decimal, Decimal]]:
    found = {}
    for entry in comma_separated(name):
        if not (parts := re.fullmatch(f"(.+)={_AMOUNT}/{_AMOUNT}", entry)):
            raise ImproperlyConfigured(
                f"{name} holds {entry!r}. Give each model's prices for a million tokens in and out, "
                "with a decimal point: large=2.50/10,small=0.15/0.60"
            )
        found[parts[1].strip()] = Decimal(parts[2]), Decimal(parts[3])
    return found


def cache_folder() -> Path:
    """Root defaults to the system-wide cache, because PostgreSQL's account cannot enter root's own."""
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
    """Converts an entry of DATABASES to libpq's form, since the queue's URL parser loses socket folders."""
    names = {"HOST": "host", "PORT": "port", "USER": "user", "PASSWORD": "password", "NAME": "dbname"}
    given = {name: database[key] for key, name in names.items() if database.get(key)}
    return make_conninfo(**given | database.get("OPTIONS", {}))
