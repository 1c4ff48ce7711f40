"""LASTRO_HOME, the folder that holds all state."""

import hashlib
import os
import secrets
import stat
import tempfile
from pathlib import Path

import platformdirs
from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock

# A socket's whole path may have about 100 bytes.
_LONGEST_SOCKET_FOLDER = 70


def open_home() -> Path:
    home = Path(os.environ.get("LASTRO_HOME") or platformdirs.user_data_dir("lastro")).expanduser().resolve()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        for private in ("files", "postgres", "run"):
            (home / private).mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot use {home}: {error.strerror}. Set LASTRO_HOME to a folder that you can write to."
        ) from error
    owner = (home / "run").stat().st_uid
    if owner != os.getuid():
        raise ImproperlyConfigured(
            f"{home} belongs to the user with id {owner}. Run Lastro as that user, or set LASTRO_HOME."
        )
    return home


def secret_key(home: Path) -> str:
    path = home / "secret_key"
    with FileLock(home / "run" / "secret_key.lock"):
        if not path.exists():
            write_private(path, secrets.token_urlsafe(50))
    return path.read_text().strip()


def write_private(path: Path, text: str) -> None:
    """Writes a file atomically, readable only by this user."""
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
        draft.write(text)
        draft.flush()
        os.fsync(draft.fileno())
    Path(draft.name).replace(path)


def short_path(home: Path) -> Path:
    """Returns the home, or a symlink to it if its own path is unfit for a socket's address."""
    name = os.fsencode(home)
    if len(name) <= _LONGEST_SOCKET_FOLDER and name.isascii() and b"," not in name:
        return home
    links = Path(f"/tmp/lastro-{os.getuid()}")  # not TMPDIR, which may be long too
    links.mkdir(mode=0o700, exist_ok=True)
    found = links.lstat()
    if found.st_uid != os.getuid() or found.st_mode != stat.S_IFDIR | 0o700:
        raise ImproperlyConfigured(f"{links} is not private. Remove it, or choose a shorter LASTRO_HOME.")
    link = links / hashlib.sha256(name).hexdigest()[:16]
    with FileLock(links / "lock"):
        if not link.is_symlink():
            link.symlink_to(home)
    return link
