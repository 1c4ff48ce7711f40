"""The first account's generated password, kept so that each start can show it until it is changed."""

from django.conf import settings
from django.contrib.auth import authenticate

from config.home import write_private
from tenancy.accounts import ensure_operator


def operator() -> tuple[str, str]:
    """The operator's username, and a line that says how to sign in."""
    path = settings.LASTRO_HOME / "first_password"
    username, generated = ensure_operator()
    if generated:
        write_private(path, generated)
    if path.exists() and authenticate(username=username, password=(password := path.read_text())):
        return username, f"Sign in as {username} with the password {password}"
    path.unlink(missing_ok=True)
    return username, f"Sign in as {username}. To set a new password: lastro changepassword {username}"
