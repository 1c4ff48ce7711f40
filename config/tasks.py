"""The periodic removal of expired rate-limit windows and sessions."""

from celery import shared_task
from django.contrib.sessions.backends.db import SessionStore
from django.db.models.functions import Now

from config.models import RateWindow


@shared_task
def forget_expired() -> None:
    RateWindow.objects.filter(ends_at__lt=Now()).delete()
    SessionStore.clear_expired()
