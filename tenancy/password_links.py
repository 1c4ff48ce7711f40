"""Links that let someone set their password, once: for an invitation, or for one that was forgotten."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.urls import reverse
from django.utils.http import base36_to_int, urlsafe_base64_encode

from tenancy.models import User

_RESET_LASTS = timedelta(days=1)


class _Tokens(PasswordResetTokenGenerator):
    def check_token(self, user: Any, token: str | None) -> bool:
        if not (token and super().check_token(user, token) and may_have_password(user)):
            return False
        age = self._num_seconds(self._now()) - base36_to_int(token.partition("-")[0])
        return age <= lifetime(user).total_seconds()

    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        """A link also ends when an administrator makes another, or when the account's reach changes.

        Otherwise one that a site's administrator kept would open a site that the person joined later.
        """
        sites = sorted(user.memberships.values_list("site", flat=True))
        return f"{super()._make_hash_value(user, timestamp)} {user.link_number} {user.is_superuser} {sites}"


tokens = _Tokens()


def lifetime(user: User) -> timedelta:
    return _RESET_LASTS if user.has_usable_password() else timedelta(seconds=settings.PASSWORD_RESET_TIMEOUT)


def may_have_password(user: User) -> bool:
    """A password on a single sign-on account would outlast what the provider decides."""
    return user.is_active and not hasattr(user, "identity")


def path_for(user: User) -> str:
    return reverse(
        "set-password", args=[urlsafe_base64_encode(str(user.pk).encode()), tokens.make_token(user)]
    )
