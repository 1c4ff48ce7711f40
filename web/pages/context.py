"""What every template is given."""

from functools import cache
from typing import Any

from django.http import HttpRequest

from tenancy.models import Notification
from tenancy.signed_in import viewers_of


def unread(request: HttpRequest) -> dict[str, Any]:
    """The count of unread notifications, read only by a page that shows it."""
    return {
        "unread": cache(
            lambda: Notification.objects.for_viewer(*viewers_of(request)).filter(is_read=False).count()
        )
    }
