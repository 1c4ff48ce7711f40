"""People's signals on chunks, and their corrections."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from retrieval.audience import readable_by
from retrieval.models import Chunk
from retrieval.text.words import shortened
from tenancy.models import User
from tenancy.scoped_models import SiteModel
from tenancy.viewer import Viewer


class Signal(SiteModel):
    """What one person says of a chunk. Saying it again renews it, and counts once."""

    class Kind(models.TextChoices):
        VALIDATION = "validation", _("validated")
        CORRECTION = "correction", _("corrected")
        USED_IN_DECISION = "used_in_decision", _("used in a decision")
        IGNORED = "ignored", _("not useful")

    chunk = models.ForeignKey(Chunk, models.CASCADE, related_name="signals", db_index=False)
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    kind = models.CharField(max_length=20, choices=Kind)
    by_expert = models.BooleanField(default=False)
    # The chunk's score before this signal was first given, so that a verdict can't predict itself.
    score_before = models.FloatField()
    breakdown_before = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)
    renewed_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["chunk", "user", "kind"], name="one_standing_signal")]

    def __str__(self) -> str:
        return f"{self.kind} of {self.chunk_id}"

    @classmethod
    def visible_to(cls, viewer: Viewer) -> Q:
        return readable_by(viewer, "chunk__")


class Correction(SiteModel):
    """A text that takes the place of part of a chunk. Once it applies, it is a chunk of the same document."""

    class Status(models.TextChoices):
        PENDING = "pending", _("waiting")
        APPLIED = "applied", _("applied")
        REPLACED = "replaced", _("replaced by a later one")
        REJECTED = "rejected", _("rejected")
        UNDONE = "undone", _("undone")
        ADOPTED = "adopted", _("now in the document")

    original = models.ForeignKey(
        Chunk, models.CASCADE, related_name="corrections", verbose_name=_("original text")
    )
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+", verbose_name=_("by"))
    text = models.TextField(_("text"))
    sentences = models.JSONField(help_text=_("The numbers of the original's sentences that it replaces."))
    status = models.CharField(_("status"), max_length=20, choices=Status, default=Status.PENDING)
    corrected = models.OneToOneField(Chunk, models.CASCADE, null=True, related_name="born_of")
    # False for an addition or a table's row, which casts no doubt on the rest of the chunk.
    lowers_original = models.BooleanField(default=True, db_default=True)
    # Set when a new version changes the sentences that it replaced: their text, and who could read them.
    former_sentences = models.JSONField(default=list, db_default=[])
    former_headings = models.JSONField(null=True)  # only if the document had those sentences elsewhere too
    former_groups = ArrayField(models.CharField(max_length=100), default=list, db_default=[])
    owes_notice = models.BooleanField(
        default=False, db_default=False
    )  # its author has yet to hear the outcome
    offset = models.FloatField(null=True, help_text=_("What starts the corrected chunk at 0.9."))
    created_at = models.DateTimeField(_("date"), auto_now_add=True)
    decided_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["id"]
        verbose_name = _("correction")
        verbose_name_plural = _("corrections")
        constraints = [
            models.CheckConstraint(
                condition=Q(status="applied", corrected__isnull=False)
                | Q(status="replaced")
                | ~Q(status="applied") & Q(corrected=None),
                name="correction_has_chunk",
            ),
        ]

    def __str__(self) -> str:
        return shortened(self.text, 80)

    @classmethod
    def visible_to(cls, viewer: Viewer) -> Q:
        return readable_by(viewer, "original__") & readable_by(viewer, "former_")
