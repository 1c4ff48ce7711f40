"""Limits on guessing passwords, and on asking for mail to reset one."""

import ipaddress
import math
import unicodedata
from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext, ngettext

from config.http.rate_limits import give_back, seconds_to_wait
from config.http.refusals import refusal

_WINDOW = timedelta(minutes=5)
# The limits per address and per account are this many times the limit per pair of the two:
# an office shares one address, and a stranger must not easily lock an account.
_WIDER = 10
_LINKS, _LINKS_A_CALLER = 3, 100  # an hour


def limited_sign_in(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[..., HttpResponse]:
    """A try is counted before its password is checked, so that guesses sent at once gain nothing."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.method == "POST" and request.path_info == reverse("forgot-password"):
            return _limiting_mail(request, respond)
        if request.method != "POST" or request.path_info != settings.LOGIN_URL:
            return respond(request)
        limits = _limits(request)
        for subject, limit in limits.items():
            if wait := seconds_to_wait(subject, limit, _WINDOW):
                return refusal(request, 429, _try_again_in(math.ceil(wait / 60)), wait)
        response = respond(request)
        if response.status_code == 302:
            give_back(limits)
        return response

    return middleware


def _limiting_mail(request: HttpRequest, respond: Callable[[HttpRequest], HttpResponse]) -> HttpResponse:
    """Counts addresses whether or not they have an account, so a refusal reveals nothing."""
    limits = {
        f"mail from {_address(request)}": _LINKS_A_CALLER,
        f"mail to {_typed(request, 'email')}": _LINKS,
    }
    for subject, limit in limits.items():
        if wait := seconds_to_wait(subject, limit, timedelta(hours=1)):
            cause = gettext("Too many links were asked for. Use the last one, or try again in an hour.")
            return refusal(request, 429, cause, wait)
    response = respond(request)
    if response.status_code != 200:  # nothing was mailed
        give_back(limits)
    return response


def _typed(request: HttpRequest, field: str) -> str:
    return unicodedata.normalize("NFKC", request.POST.get(field, "").strip()[:200]).casefold()


def _limits(request: HttpRequest) -> dict[str, int]:
    """Returns each subject's limit, ordered so that no single address can use up an account's tries."""
    name, address, few = _typed(request, "username"), _address(request), settings.LASTRO_SIGN_IN_TRIES
    return {f"from {address}": few * _WIDER, f"pair {address} {name}": few, f"as {name}": few * _WIDER}


def _address(request: HttpRequest) -> str:
    forwarded = request.headers.get("X-Forwarded-For", "").split(",")
    address = request.META.get("REMOTE_ADDR", "")
    if 0 < settings.LASTRO_PROXIES <= len(forwarded):
        address = forwarded[-settings.LASTRO_PROXIES].strip() or address
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or parsed.packed[:8].hex())  # one subscriber has a whole /64


def _try_again_in(minutes: int) -> str:
    return (
        ngettext(
            "Too many wrong passwords. Try again in %d minute.",
            "Too many wrong passwords. Try again in %d minutes.",
            minutes,
        )
        % minutes
    )
