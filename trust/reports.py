"""Figures for staff. Each counts only the chunks that the viewer may read."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.db.models import Avg, Count, Exists, F, OuterRef, Q, QuerySet, Subquery, Sum
from django.utils import timezone

from retrieval.models import Channel, Chunk
from tenancy.viewer import Viewer
from trust.formulas import EMAIL_TYPES
from trust.models import Correction, ScoreChange, Signal, Usage
from trust.policy import WEIGHTS

DRIFT_DAYS, GAIN_DAYS = 30, 90
MUCH_USED = 5
LOW_TRUST = 0.5
_FALLING = -0.05
_ROWS = 20
_MOVE = F("new_score") - F("old_score")


def falling_chunks(viewer: Viewer) -> list[tuple[Chunk, float]]:
    moves = _changes(viewer, DRIFT_DAYS).values_list("chunk").annotate(move=Sum(_MOVE))
    fallen = dict(moves.filter(move__lte=_FALLING).order_by("move")[:_ROWS])
    chunks = Chunk.objects.for_viewer(viewer).filter(pk__in=fallen).select_related("document")
    return sorted(((chunk, fallen[chunk.pk]) for chunk in chunks), key=lambda pair: pair[1])


def falling_sources(viewer: Viewer) -> list[Any]:
    """Documents, by the mean move of all their chunks."""
    siblings = Chunk.objects.for_viewer(viewer).filter(document=OuterRef("chunk__document"), born_of=None)
    size = Subquery(siblings.order_by().values("document").annotate(size=Count("pk")).values("size"))
    by_document = _changes(viewer, DRIFT_DAYS).values(
        document=F("chunk__document"), title=F("chunk__document__title")
    )
    return list(
        by_document.annotate(move=Sum(_MOVE / size)).filter(move__lte=_FALLING).order_by("move")[:_ROWS]
    )


def much_used_and_weak(viewer: Viewer) -> list[Usage]:
    weak = Usage.objects.for_viewer(viewer).filter(
        retrievals__gte=MUCH_USED, chunk__trust_score__lt=LOW_TRUST
    )
    return list(weak.select_related("chunk__document").order_by("-retrievals")[:_ROWS])


def emails_worth_making_official(viewer: Viewer) -> list[Any]:
    is_email = Q(chunk__document__source_type__in=EMAIL_TYPES) | Q(
        chunk__document__source_type="", chunk__document__channel=Channel.EMAIL
    )
    sound = Usage.objects.for_viewer(viewer).filter(is_email, ~Exists(_corrections_of_chunk()))
    emails = sound.values(document=F("chunk__document"), title=F("chunk__document__title"))
    used = emails.annotate(uses=Sum("retrievals"), trust=Avg("chunk__trust_score"))
    return list(used.filter(uses__gte=MUCH_USED).order_by("-uses")[:_ROWS])


def validators(viewer: Viewer) -> list[Any]:
    """A validation proved right if someone else repeated it later, and wrong if a correction followed."""
    validations = Signal.objects.for_viewer(viewer).filter(kind=Signal.Kind.VALIDATION).exclude(user=None)
    seconded = Exists(validations.filter(chunk=OuterRef("chunk"), pk__gt=OuterRef("pk")))
    overturned = Exists(_corrections_of_chunk().filter(decided_at__gt=OuterRef("created_at")))
    people = validations.values(name=F("user__username")).annotate(
        given=Count("pk"),
        right=Count("pk", filter=seconded & ~overturned),
        wrong=Count("pk", filter=overturned),
    )
    return list(people.order_by(F("wrong") - F("right"), "name")[:_ROWS])


def trust_in_decisions(viewer: Viewer) -> dict[str, Any]:
    """The mean score that chunks had when they were used."""
    used = Signal.objects.for_viewer(viewer).filter(kind=Signal.Kind.USED_IN_DECISION)
    return used.aggregate(mean=Avg("score_before"), count=Count("pk"))


def gain(viewer: Viewer) -> float | None:
    """The mean move of today's chunks, since three months ago or since they were first scored."""
    chunks = Chunk.objects.for_viewer(viewer).count()
    moved = _changes(viewer, GAIN_DAYS).aggregate(total=Sum(_MOVE, default=0.0))["total"]
    return moved / chunks if chunks else None


def audit_rows(viewer: Viewer) -> Iterator[list[Any]]:
    """A header, then every change of every score."""
    columns = {
        "chunk_id": "chunk_id",
        "external_id": "chunk__document__external_id",
        "title": "chunk__document__title",
        "current_score": "chunk__trust_score",
        "calibrated": "chunk__calibrated",
        "changed_at": "created_at",
        **{name: name for name in ("reason", "old_score", "new_score", "raw_score")},
        **{name: f"breakdown__{name}" for name in WEIGHTS},
    }
    yield list(columns)
    changes = ScoreChange.objects.for_viewer(viewer).filter(chunk__published=True).order_by("chunk_id", "pk")
    yield from map(list, changes.values_list(*columns.values()).iterator())


def _changes(viewer: Viewer, days: int) -> QuerySet[ScoreChange]:
    recent = ScoreChange.objects.for_viewer(viewer).filter(created_at__gte=timezone.now() - timedelta(days))
    return recent.filter(chunk__published=True).exclude(old_score=None).order_by()


def _corrections_of_chunk() -> QuerySet[Correction]:
    return Correction.unscoped.filter(original=OuterRef("chunk")).exclude(corrected=None)
