"""A backup under a passphrase: a header with the salt, then frames of AES-256-GCM under a key from scrypt."""

import hashlib
import secrets
from itertools import count
from pathlib import Path
from typing import IO

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from config.runtime.errors import LaunchError

MAGIC = b"Lastro encrypted backup 1\n"
_SALT_BYTES, _FRAME_BYTES, _TAG_BYTES = 16, 2**20, 16


def read_passphrase(path: Path | None) -> str | None:
    if path is None:
        return None
    try:
        passphrase = path.read_text().rstrip("\r\n")
    except OSError as error:
        raise LaunchError(f"Cannot read the passphrase from {path}: {error.strerror}.") from error
    if not passphrase:
        raise LaunchError(f"{path} is empty. Put the passphrase in it.")
    return passphrase


def encrypt(plain: IO[bytes], sealed: IO[bytes], passphrase: str) -> None:
    """Writes numbered frames of which only the last is short, so dropping or moving one is detected."""
    sealed.write(MAGIC + (salt := secrets.token_bytes(_SALT_BYTES)))
    cipher = _cipher(passphrase, salt)
    for number in count():
        frame = plain.read(_FRAME_BYTES)
        sealed.write(cipher.encrypt(number.to_bytes(12), frame, None))
        if len(frame) < _FRAME_BYTES:
            return


def decrypt(sealed: IO[bytes], plain: IO[bytes], passphrase: str) -> None:
    sealed.seek(len(MAGIC))
    cipher = _cipher(passphrase, sealed.read(_SALT_BYTES))
    for number in count():
        try:
            frame = cipher.decrypt(number.to_bytes(12), sealed.read(_FRAME_BYTES + _TAG_BYTES), None)
        except InvalidTag:
            raise LaunchError(
                "The passphrase is wrong, or the backup is damaged. Nothing was changed."
            ) from None
        plain.write(frame)
        if len(frame) < _FRAME_BYTES:
            return


def _cipher(passphrase: str, salt: bytes) -> AESGCM:
    return AESGCM(hashlib.scrypt(passphrase.encode(), salt=salt, n=2**17, r=8, p=1, maxmem=2**28, dklen=32))
