"""The counters behind the rate limits."""

from django.db import models


class RateWindow(models.Model):
    """How often something was tried since its window opened. The table is unlogged: a crash empties it."""

    subject = models.CharField(max_length=64, primary_key=True, help_text="A keyed hash.")
    ends_at = models.DateTimeField()
    count = models.PositiveIntegerField()

    def __str__(self) -> str:
        return self.subject
