"""Rate limits. They are counted in the database, so they hold across processes and machines."""

import math
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.models import F
from django.utils.crypto import salted_hmac
from rest_framework.authentication import get_authorization_header
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from config.models import RateWindow

_COUNT = """
INSERT INTO config_ratewindow AS w VALUES (%s, statement_timestamp() + make_interval(secs => %s), 1)
ON CONFLICT (subject) DO UPDATE SET
    count = CASE WHEN w.ends_at > statement_timestamp() THEN w.count + 1 ELSE 1 END,
    ends_at = CASE WHEN w.ends_at > statement_timestamp() THEN w.ends_at ELSE excluded.ends_at END
RETURNING count, ends_at - statement_timestamp()
"""


def seconds_to_wait(subject: str, limit: int, window: timedelta) -> int:
    """Counts one more try. Returns 0 within the limit, or else the seconds until the window ends."""
    with connection.cursor() as cursor:
        cursor.execute(_COUNT, [_digest(subject), window.total_seconds()])
        count, left = cursor.fetchone()
    return math.ceil(left.total_seconds()) if count > limit else 0


def give_back(subjects: Iterable[str]) -> None:
    """Takes one try off each subject's count, as after a successful sign-in."""
    RateWindow.objects.filter(pk__in=list(map(_digest, subjects)), count__gt=0).update(count=F("count") - 1)


class KeyThrottle(BaseThrottle):
    def allow_request(self, request: Request, view: Any) -> bool:
        if request.auth is None:
            return True
        key = get_authorization_header(request).decode("latin-1").split()[-1]
        limit = settings.LASTRO_KEY_REQUESTS_PER_MINUTE
        self._wait = seconds_to_wait(f"key {key}", limit, timedelta(minutes=1))
        return not self._wait

    def wait(self) -> int:
        return self._wait


def _digest(subject: str) -> str:
    return salted_hmac("rate limit", subject, algorithm="sha256").hexdigest()
