"""The periodic removal of what is kept only for a while."""

from datetime import timedelta

from celery import shared_task
from django.contrib.sessions.backends.db import SessionStore
from django.db.models.functions import Now

from assistant.models import CheckReport
from config.models import RateWindow
from tenancy.models import Notification

_NOTIFICATIONS_KEPT_FOR = timedelta(days=90)


@shared_task
def forget_expired() -> None:
    RateWindow.objects.filter(ends_at__lt=Now()).delete()
    SessionStore.clear_expired()
    CheckReport.unscoped.filter(created_at__lt=Now() - CheckReport.KEPT_FOR).delete()
    Notification.unscoped.filter(created_at__lt=Now() - _NOTIFICATIONS_KEPT_FOR).delete()
