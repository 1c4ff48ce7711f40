"""The first account's generated password, kept so that each start can show it until it is first used."""

from django.conf import settings

from config.home import write_private
from tenancy.accounts import ensure_operator
from tenancy.models import User


def operator(demo: bool = False) -> tuple[str, str]:
    """Returns the operator's username and how to sign in. With `demo`, no new password is required."""
    path = settings.LASTRO_HOME / "first_password"
    username, generated = ensure_operator()
    if generated:
        write_private(path, generated)
    user = User.objects.get(username=username)
    if path.exists() and user.check_password(password := path.read_text()):
        User.objects.filter(pk=user.pk).update(must_change_password=not demo)
        if demo or not user.last_login:
            return username, f"Sign in as {username} with the password {password}"
    path.unlink(missing_ok=True)
    return username, f"Sign in as {username}. To set a new password: lastro changepassword {username}"
