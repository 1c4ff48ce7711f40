"""Reviews of flagged answers, and each site's policy on holding them."""

from dataclasses import dataclass, field
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tenancy.models import User
from tenancy.scoped_models import SiteModel
from tenancy.viewer import Viewer
from verification.flags import Flag
from verification.models.answers import Answer, Citation, sources_readable_by


class ReviewPolicy(SiteModel):
    """Whether a site holds flagged answers. A site with no row shows them, with a warning."""

    hold_flagged = models.BooleanField(default=False)

    class Meta:
        verbose_name = verbose_name_plural = _("review policy")
        constraints = [models.UniqueConstraint(fields=["site"], name="one_review_policy")]

    def __str__(self) -> str:
        return str(self.site)


@dataclass(frozen=True)
class Released:
    text: str | None = None
    claims: list[dict[str, Any]] = field(default_factory=list)
    citations: list[Citation] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Review(SiteModel):
    """A flagged answer. What is held back lives here and not in the answer, so no route can show it."""

    class Status(models.TextChoices):
        PENDING = "pending", _("waiting")
        APPROVED = "approved", _("approved")
        EDITED = "edited", _("edited")
        REJECTED = "rejected", _("rejected")

    answer = models.ForeignKey(Answer, models.CASCADE, related_name="reviews")
    status = models.CharField(_("status"), max_length=20, choices=Status, default=Status.PENDING)
    flags = ArrayField(models.CharField(max_length=30, choices=Flag), default=list)
    details = models.JSONField(default=list, help_text=_("What the flags' sources told the reviewer."))
    risk = models.PositiveSmallIntegerField(_("risk"), default=0)
    version = models.PositiveIntegerField(default=0, help_text=_("Rises when what is to be judged changes."))
    created_at = models.DateTimeField(auto_now_add=True)

    # What is judged: the text that the asker saw or, if it is held, would have seen.
    held = models.BooleanField(_("held"), default=False)
    text = models.TextField(blank=True)
    claims = models.JSONField(default=list)
    notes = models.JSONField(default=list)
    cited = ArrayField(models.PositiveSmallIntegerField(), default=list)

    # A language model's first draft, failed claims and all. Never shown to the asker.
    draft = models.TextField(blank=True)
    draft_claims = models.JSONField(default=list)
    draft_sources = ArrayField(
        models.PositiveSmallIntegerField(), default=list, help_text="The citation behind each of its numbers."
    )

    reviewer = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    claimed_until = models.DateTimeField(null=True)
    decided_at = models.DateTimeField(null=True)
    edited_text = models.TextField(blank=True)
    edited_cited = ArrayField(models.PositiveSmallIntegerField(), default=list)
    comment = models.TextField(blank=True, help_text=_("For the asker."))

    class Meta:
        verbose_name = _("review")
        verbose_name_plural = _("reviews")
        ordering = ["-risk", "id"]
        indexes = [
            models.Index(fields=["site", "-risk", "id"], condition=Q(status="pending"), name="review_queue")
        ]
        constraints = [
            models.UniqueConstraint(fields=["answer"], condition=Q(status="pending"), name="one_open_review"),
            models.CheckConstraint(
                condition=Q(status="pending", decided_at=None) | ~Q(status="pending") & ~Q(decided_at=None),
                name="review_decided_at",
            ),
            models.CheckConstraint(
                condition=Q(status="edited") & ~Q(edited_text="") | ~Q(status="edited") & Q(edited_text=""),
                name="review_edited_text",
            ),
        ]

    def __str__(self) -> str:
        return str(self.answer)

    @classmethod
    def visible_to(cls, viewer: Viewer) -> Q:
        """Only staff see reviews; being the asker gives no access. Show one through `PastAnswers`."""
        unanswered = Q(answer__status__in=[Answer.Status.ABSTAINED, Answer.Status.PARTIAL])
        sent = unanswered & Q(flags__contains=[Flag.SENT_TO_STAFF.value])
        return sources_readable_by(viewer, "answer_id") | sent if viewer.is_staff else Q(pk__in=[])

    @property
    def is_open(self) -> bool:
        return self.status == self.Status.PENDING

    @property
    def claimant(self) -> User | None:
        live = self.is_open and self.claimed_until and self.claimed_until > timezone.now()
        return self.reviewer if live else None

    @property
    def reasons(self) -> list[str]:
        return [str(Flag(flag).label) for flag in self.flags]

    @property
    def released(self) -> Released:
        """All of a review's texts that the asker may read, besides the comment."""
        if self.status == self.Status.APPROVED:
            return Released(self.text, self.claims, self._citations(self.cited), self.notes)
        if self.status == self.Status.EDITED:
            return Released(self.edited_text, citations=self._citations(self.edited_cited))
        return Released()

    def _citations(self, numbers: list[int]) -> list[Citation]:
        return [citation for citation in self.answer.citations.all() if citation.n in numbers]
