"""Secrets for other systems, stored encrypted. Their key is in neither the database nor a plain backup."""

import base64
import hashlib
import secrets

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from filelock import FileLock

KEY_FILE = "credentials_key"


def seal(secret: str) -> str:
    return _cipher().encrypt(secret.encode()).decode()


def unseal(sealed: str) -> str | None:
    """Returns None if it was sealed under another key, as after restoring a backup that has none."""
    try:
        return _cipher().decrypt(sealed).decode()
    except InvalidToken:
        return None


def _cipher() -> Fernet:
    key = settings.LASTRO_CREDENTIALS_KEY or _stored_key()
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(key.encode()).digest()))


def _stored_key() -> str:
    path = settings.LASTRO_HOME / KEY_FILE
    with FileLock(settings.LASTRO_HOME / "run" / f"{KEY_FILE}.lock"):
        path.touch(mode=0o600)
        if not path.stat().st_size:
            path.write_text(secrets.token_urlsafe(50))
        return str(path.read_text().strip())
