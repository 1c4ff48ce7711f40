"""People's signals on a chunk. Each rescores it at once."""

from django.db import transaction
from django.http import Http404

from retrieval.models import Chunk
from tenancy.audit import audit
from tenancy.viewer import Role, Viewer
from trust.scores import lock_chunks, score_chunks


@transaction.atomic
def give_signal(viewer: Viewer, chunk: Chunk, kind: str) -> None:
    """Saves a signal and rescores the chunk. Corrections go through `trust.corrections` instead."""
    locked = lock_chunk(chunk)
    save_signal(viewer, locked, kind)
    score_chunks([locked], kind)


@transaction.atomic
def withdraw_signal(viewer: Viewer, chunk: Chunk, kind: str) -> None:
    locked = lock_chunk(chunk)
    if locked.signals.filter(user=viewer.user_id, kind=kind).delete()[0]:
        audit(viewer, "feedback_withdrawn", locked, kind=kind)
        score_chunks([locked], "feedback_withdrawn")


def lock_chunk(chunk: Chunk) -> Chunk:
    """Locks and reloads the chunk. Raises Http404 if it is gone, as after a new version of its document."""
    for locked in lock_chunks(chunk.site_id, [chunk.pk]):
        return locked
    raise Http404


def save_signal(viewer: Viewer, locked: Chunk, kind: str) -> None:
    role = {"by_expert": viewer.role == Role.EXPERT}
    before = {"score_before": locked.trust_score, "breakdown_before": locked.trust_breakdown}
    locked.signals.update_or_create(  # type: ignore[misc]  # the operator has no user
        site_id=locked.site_id,
        user_id=viewer.user_id,
        kind=kind,
        defaults=role,
        create_defaults=role | before,
    )
    audit(viewer, "feedback_given", locked, kind=kind)
