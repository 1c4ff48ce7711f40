"""Links between sentences of different chunks, and the queue of chunks to link."""

from collections.abc import Iterable

from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from retrieval.audience import readable_by
from retrieval.models import Chunk
from tenancy.models import User
from tenancy.scoped_models import SiteModel
from tenancy.viewer import Viewer


class Relation(models.TextChoices):
    CORROBORATES = "corroborates", _("corroborates")
    CONTRADICTS = "contradicts", _("contradicts")
    COPY = "copy", _("is a copy")


class Resolution(models.TextChoices):
    OPEN = "open", _("open")
    RIGHT = "right", _("one is right")
    REPLACES = "replaces", _("one replaces the other")
    NO_CONFLICT = "no_conflict", _("no conflict")


WITH_A_WINNER = (Resolution.RIGHT, Resolution.REPLACES)
OPEN_CONFLICT = Q(relation=Relation.CONTRADICTS, resolution=Resolution.OPEN)


def touching(chunks: Iterable[int | Chunk]) -> Q:
    """The links that have one of these chunks at either end."""
    return Q(first__in=chunks) | Q(second__in=chunks)


class Link(SiteModel):
    """How a sentence of one chunk bears on a sentence of another. It holds both ways."""

    first = models.ForeignKey(Chunk, models.CASCADE, related_name="+", db_index=False)
    second = models.ForeignKey(Chunk, models.CASCADE, related_name="+")
    first_sentence = models.PositiveSmallIntegerField()
    second_sentence = models.PositiveSmallIntegerField()
    relation = models.CharField(max_length=20, choices=Relation)
    created_at = models.DateTimeField(_("found"), auto_now_add=True)

    # The fields below apply only to a conflict.
    resolution = models.CharField(_("status"), max_length=20, choices=Resolution, default=Resolution.OPEN)
    winner = models.ForeignKey(Chunk, models.CASCADE, null=True, related_name="+")
    resolved_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    resolved_at = models.DateTimeField(null=True)

    successor: int | None = None  # set by `trust.links.succession.with_successor`

    class Meta:
        verbose_name = _("conflict")
        verbose_name_plural = _("conflicts")
        ordering = ["id"]
        indexes = [models.Index(fields=["site"], condition=OPEN_CONFLICT, name="open_conflicts")]
        constraints = [
            models.UniqueConstraint(
                fields=["first", "second", "first_sentence", "second_sentence"], name="one_link"
            ),
            models.CheckConstraint(condition=Q(first__lt=F("second")), name="link_order"),
            models.CheckConstraint(
                condition=Q(relation=Relation.CONTRADICTS) | Q(resolution=Resolution.OPEN),
                name="only_conflicts_are_settled",
            ),
            models.CheckConstraint(
                condition=Q(resolution__in=WITH_A_WINNER, winner__isnull=False)
                & (Q(winner=F("first")) | Q(winner=F("second")))
                | ~Q(resolution__in=WITH_A_WINNER) & Q(winner=None),
                name="link_winner",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.first.document} / {self.second.document}"

    @classmethod
    def between(cls, one: Chunk, ours: int, other: Chunk, theirs: int, relation: Relation) -> "Link":
        """Returns an unsaved link. `ours` and `theirs` are the numbers of the two sentences."""
        if one.pk > other.pk:
            return cls.between(other, theirs, one, ours, relation)
        sentences = {"first_sentence": ours, "second_sentence": theirs}
        return cls(site_id=one.site_id, first=one, second=other, relation=relation, **sentences)

    @classmethod
    def visible_to(cls, viewer: Viewer) -> Q:
        published = Q(first__published=True, second__published=True)
        return published & readable_by(viewer, "first__") & readable_by(viewer, "second__")


class PendingLink(SiteModel):
    """A chunk that has yet to be compared with its neighbours."""

    chunk = models.OneToOneField(Chunk, models.CASCADE, primary_key=True, related_name="+")
    retrieved = models.BooleanField(default=False, help_text="People are reading it, so it goes first.")
    attempts = models.PositiveSmallIntegerField(default=0)

    class Meta:
        indexes = [models.Index(fields=["attempts", "-retrieved", "chunk"], name="link_queue")]

    def __str__(self) -> str:
        return str(self.chunk_id)
