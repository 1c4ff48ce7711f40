"""Synced sources and their items."""

from django.db import models

from tenancy.scoped_models import SiteModel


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
