"""Conversations and their messages."""

import uuid

from django.db import models
from django.db.models import Q

from tenancy.models import User
from tenancy.scoped_models import SiteModel
from tenancy.viewer import Viewer
from verification.models import Answer


class Conversation(SiteModel):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    title = models.CharField(max_length=200)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["-updated_at"]

    def __str__(self) -> str:
        return self.title

    @classmethod
    def visible_to(cls, viewer: Viewer) -> Q:
        return Q(user=viewer.user_id)


class Message(SiteModel):
    """A turn. One that Lastro wrote has no text of its own: it points to its answer."""

    class Role(models.TextChoices):
        USER = "user"
        ASSISTANT = "assistant"

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="messages")
    role = models.CharField(max_length=20, choices=Role)
    text = models.TextField(blank=True)
    answer = models.OneToOneField(Answer, models.CASCADE, null=True, related_name="message")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.content[:80]

    @classmethod
    def visible_to(cls, viewer: Viewer) -> Q:
        return Q(conversation__user=viewer.user_id)

    @property
    def content(self) -> str:
        """The text that a follow-up builds on: the reviewed answer if there is one, else the one shown."""
        if self.answer is None:
            return self.text
        outcome = self.answer.outcome
        return (outcome and outcome.released.text) or self.answer.text
