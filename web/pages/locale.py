"""Middleware that shows times in the browser's zone, and remembers a person's language for their mail."""

from collections.abc import Callable
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from django.http import HttpRequest
from django.utils import timezone, translation

from tenancy.models import User

_zones = cache(available_timezones)


def personal_locale(get_response: Callable[[HttpRequest], Any]) -> Callable[[HttpRequest], Any]:
    def respond(request: HttpRequest) -> Any:
        user, language = request.user, translation.get_language() or ""
        if not isinstance(user, User) or request.path_info.startswith(("/api/", "/v1/")):
            return get_response(request)
        if user.language != language:
            User.objects.filter(pk=user.pk).update(language=language)
            user.language = language
        zone = request.COOKIES.get("zone")  # set by place.js
        with timezone.override(zone if zone and zone in _zones() else None):
            return get_response(request)

    return respond
