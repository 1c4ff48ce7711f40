"""Conversations and their messages, and synced sources and their items."""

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


class SyncSource(SiteModel):
    """A folder or a mailbox that a site follows. It has no admin page: only the operator names one."""

    class Kind(models.TextChoices):
        FOLDER = "folder"
        IMAP = "imap"

    name = models.SlugField(db_index=False)
    kind = models.CharField(max_length=10, choices=Kind)
    address = models.JSONField()
    declared = models.JSONField()
    # The operator states that the mail server rejects forged senders, so From lines are believed.
    rejects_forged_senders = models.BooleanField(default=False, db_default=False)
    minutes = models.PositiveIntegerField()
    tried_at = models.DateTimeField(null=True)
    reached_at = models.DateTimeField(null=True)
    problems = models.TextField(blank=True)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["site", "name"], name="sync_source_name")]

    def __str__(self) -> str:
        return self.name


class SyncedItem(SiteModel):
    """A synced file or message as last seen. If staff delete its document, the row keeps that content out."""

    source = models.ForeignKey(SyncSource, models.CASCADE, related_name="items")
    key = models.TextField()
    fingerprint = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, default="", db_default="")  # SHA-256 of the content
    missing_since = models.DateTimeField(null=True)
    document = models.ForeignKey(
        "retrieval.Document", models.SET_NULL, null=True, related_name="synced_items"
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "key"], name="synced_item_key")]

    def __str__(self) -> str:
        return self.key
