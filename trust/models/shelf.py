"""Feedback and decisions that are kept while their text is out of the document."""

from django.db import models

from retrieval.models import Document
from tenancy.models import User
from tenancy.scoped_models import SiteModel


class Shelved(SiteModel):
    """Feedback or a settled conflict whose text a new version dropped, until that text is there again.

    It knows the text by digests alone.
    """

    document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    other = models.ForeignKey(Document, models.CASCADE, null=True, related_name="+")  # conflicts only
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    said = models.JSONField()

    def __str__(self) -> str:
        return str(self.pk)
