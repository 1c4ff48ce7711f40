"""What people are told, and what has yet to be mailed or posted."""

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tenancy.models.tenants import User
from tenancy.scoped_models import SiteModel
from tenancy.viewer import Viewer


class Topic(models.TextChoices):
    """What a person can turn off."""

    ANSWERS = "answers", _("When staff answer or review one of my questions")
    WORK = "work", _("A daily digest of what waits for me, and official answers that come back")
    FAILURES = "failures", _("When a source or a budget fails")


class Notification(SiteModel):
    """It has a kind, counts and a link, and never the text of a question or a document."""

    class Kind(models.TextChoices):
        ANSWERED = "answered"
        APPROVED = "approved"
        REJECTED = "rejected"
        DOCUMENTED = "documented"
        DIGEST = "digest"
        RETURNED = "returned"
        SOURCE_FAILED = "source_failed"
        BUDGET_LOW = "budget_low"
        BUDGET_SPENT = "budget_spent"

        @property
        def topic(self) -> Topic:
            if self in (self.DIGEST, self.RETURNED):
                return Topic.WORK
            is_failure = self in (self.SOURCE_FAILED, self.BUDGET_LOW, self.BUDGET_SPENT)
            return Topic.FAILURES if is_failure else Topic.ANSWERS

    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=20, choices=Kind)
    path = models.CharField(max_length=300)
    details = models.JSONField(default=dict)
    occasion = models.CharField(max_length=100, blank=True, help_text="A person is told of each one once.")
    created_at = models.DateTimeField(auto_now_add=True)
    is_read = models.BooleanField(default=False)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["site", "user", "kind", "occasion"], condition=~Q(occasion=""), name="told_once"
            )
        ]

    def __str__(self) -> str:
        return self.kind

    @classmethod
    def visible_to(cls, viewer: Viewer) -> Q:
        return Q(user=viewer.user_id)


class Outgoing(models.Model):
    """A mail or a post to send. It is written as it is sent, so no password link is ever stored."""

    class Channel(models.TextChoices):
        MAIL = "mail"
        WEBHOOK = "webhook"

    channel = models.CharField(max_length=10, choices=Channel)
    user = models.ForeignKey(User, models.CASCADE, related_name="outgoing")
    # With none, it is a link to set a password.
    notification = models.ForeignKey(Notification, models.CASCADE, null=True, related_name="+")
    due_at = models.DateTimeField(default=timezone.now, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.CharField(max_length=200, blank=True)

    def __str__(self) -> str:
        return f"{self.channel} to {self.user_id}"
