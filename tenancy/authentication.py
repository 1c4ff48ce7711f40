"""Authenticating API requests by key."""

from typing import Any

from django.http import HttpRequest
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from tenancy.keys import membership_for
from tenancy.models import User
from tenancy.viewer import Viewer


def bearer_secret(request: HttpRequest) -> str | None:
    scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


class KeyAuthentication(BaseAuthentication):
    """Authenticates by `Authorization: Bearer KEY`, and sets `request.auth` to the viewer."""

    def authenticate(self, request: Request) -> tuple[User, Viewer] | None:
        if (secret := bearer_secret(request)) is None:
            return None
        membership = membership_for(secret)
        if membership is None:
            raise AuthenticationFailed(
                "This key is unknown or was revoked, or its person must sign in again."
            )
        return membership.user, membership.viewer()

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class KeyScheme(OpenApiAuthenticationExtension):
    target_class = KeyAuthentication
    name = "key"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
