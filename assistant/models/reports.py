"""Reports of Check a text, kept for a while so that a person can come back to one."""

import uuid
from datetime import timedelta

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q

from tenancy.models import User
from tenancy.scoped_models import SiteModel
from tenancy.viewer import Viewer


class CheckReport(SiteModel):
    KEPT_FOR = timedelta(days=1)

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    text = models.TextField()
    question = models.TextField(blank=True)
    # These quote the documents, so they are emptied when one of those is deleted.
    findings = models.JSONField(default=dict)
    documents = ArrayField(models.UUIDField(), default=list)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return str(self.pk)

    @classmethod
    def visible_to(cls, viewer: Viewer) -> Q:
        return Q(user=viewer.user_id)
