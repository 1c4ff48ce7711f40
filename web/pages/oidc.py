"""Signing in through an OpenID Connect provider. Authlib checks state, nonce, PKCE and the ID token."""

import logging
from datetime import timedelta
from functools import cache
from typing import Any

import requests
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.django_client import OAuth, OAuthError
from django.conf import settings
from django.contrib.auth import login
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.decorators import method_decorator
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views import View
from django.views.decorators.cache import never_cache

from tenancy.accounts import UnknownSite
from tenancy.outside import ClaimLeftOut, admit, claim_at

logger = logging.getLogger(__name__)

_SESSION_LASTS = timedelta(hours=12)  # claims are read only at sign-in, so a session must be short
_PROVIDER_SECONDS = 10


def provider_name() -> str:
    """Returns the provider's display name, or an empty string if single sign-on is off."""
    return settings.LASTRO_OIDC_NAME if settings.LASTRO_OIDC_ISSUER else ""


@method_decorator(never_cache, name="dispatch")
class _Step(View):
    @property
    def provider(self) -> Any:
        return _client(
            settings.LASTRO_OIDC_ISSUER, settings.LASTRO_OIDC_CLIENT_ID, settings.LASTRO_OIDC_CLIENT_SECRET
        )

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not settings.LASTRO_OIDC_ISSUER:
            raise Http404
        try:
            return super().dispatch(request, *args, **kwargs)
        except AuthlibBaseError as error:
            logger.warning("A sign-in was not completed: %r", str(error))
            return self.failed(400, _("The sign-in was cancelled, has expired or could not be confirmed."))
        except ClaimLeftOut as error:
            logger.error("A sign-in was refused, and nothing was changed: %s", error)
            return self.failed(403, _("The provider did not send your groups. Ask an administrator."))
        except (requests.RequestException, UnknownSite) as error:
            logger.error("Single sign-on is not working: %s", error)
            return self.failed(503, _("Single sign-on is not available now. The server's log says why."))

    def failed(self, status: int, cause: str) -> HttpResponse:
        return render(self.request, "pages/sign_in_failed.html", {"cause": cause}, status=status)


class Start(_Step):
    def get(self, request: HttpRequest) -> HttpResponse:
        wanted = request.GET.get("next", "")
        request.session["after_sign_in"] = wanted if url_has_allowed_host_and_scheme(wanted, None) else ""
        # Behind a proxy that ends TLS, the request's own scheme is not the public one.
        host = f"://{request.get_host()}"
        public = (origin for origin in settings.CSRF_TRUSTED_ORIGINS if origin.endswith(host))
        callback = next(public, f"{request.scheme}{host}") + reverse("oidc-callback")
        return self.provider.authorize_redirect(request, callback, scope=settings.LASTRO_OIDC_SCOPES)


class Callback(_Step):
    def get(self, request: HttpRequest) -> HttpResponse:
        user = admit(self._claims())
        if user is None:
            return self.failed(403, _("Your account has no access to Lastro. Ask an administrator."))
        wanted = request.session.pop("after_sign_in", "")
        login(request, user)
        request.session.set_expiry(timezone.now() + _SESSION_LASTS)  # a number would count only idle time
        return redirect(wanted if wanted.startswith("/") else settings.LOGIN_REDIRECT_URL)

    def _claims(self) -> dict[str, Any]:
        audience = {"aud": {"essential": True, "values": [settings.LASTRO_OIDC_CLIENT_ID]}}
        token = self.provider.authorize_access_token(self.request, claims_options=audience)
        if "id_token" not in token:
            raise OAuthError(description="The provider sent no ID token.")
        claims = dict(token["userinfo"])
        needed = (settings.LASTRO_OIDC_GROUPS_CLAIM, settings.LASTRO_OIDC_ROLES_CLAIM)
        # Some providers keep the ID token small, and give the rest only when asked.
        lacking = any(claim_at(claims, path) is None for path in needed)
        if lacking and "userinfo_endpoint" in self.provider.server_metadata:
            return self.provider.userinfo(token=token) | claims
        return claims


@cache
def _client(issuer: str, client_id: str, secret: str) -> Any:
    """Returns the OAuth client, which is cached since it remembers the provider's endpoints and keys."""
    return OAuth().register(
        "oidc",
        client_id=client_id,
        client_secret=secret or None,
        server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={"code_challenge_method": "S256", "default_timeout": _PROVIDER_SECONDS},
    )
