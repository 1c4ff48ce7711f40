"""Keeping and deleting official answers: what the API and the admin call."""

from collections.abc import Sequence
from dataclasses import replace

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from assistant.conversation.past_answers import PastAnswers
from assistant.documents.corrections import MARKS
from assistant.documents.deletion import erase
from assistant.models import OfficialAnswer
from assistant.official.announcements import close_same_words
from assistant.official.keeping import Content, content_of, keep
from assistant.tasks import process_revision
from retrieval.models import Document
from tenancy.audit import audit
from tenancy.viewer import Viewer
from verification.models import Answer, Citation, Review
from verification.removed_sources import REMOVED


@transaction.atomic
def keep_answer(viewer: Viewer, content: Content, official: OfficialAnswer | None = None) -> OfficialAnswer:
    """Saves an answer, or new content for `official`, as verified by the viewer. Raises ValidationError."""
    official, revision = keep(viewer, content, official)
    close_same_words(official)
    if revision:
        transaction.on_commit(lambda: process_revision.delay(revision.pk), robust=True)
    return official


def keep_reviewed(viewer: Viewer, review: Review, question: str, groups: Sequence[str]) -> OfficialAnswer:
    """Keeps what a reviewer approved or wrote, with the documents that it cites. Raises ValidationError."""
    released, answer = review.released, review.answer
    text, is_edited = MARKS.sub("", released.text or ""), review.status == Review.Status.EDITED
    states = is_edited or review.claims or review.text != answer.text
    if not (text and states) or any(each in text for each in REMOVED.values()):
        raise ValidationError(_("There is no answer to keep. Write one."))
    if answer.citations.filter(Citation.closed_to(viewer)).exists():
        raise ValidationError(_("You may not read a source of this answer, so you can't keep it."))
    if any(each.document_id is None for each in released.citations):
        raise ValidationError(
            _("It cites a source that is not among the documents. Write the answer without it.")
        )
    cited = Document.objects.of_tenant(viewer.site_id).filter(
        pk__in=[c.document_id for c in released.citations]
    )
    served = OfficialAnswer.objects.for_viewer(viewer).filter(pk=answer.official.get("id")).first()
    written_at = review.decided_at if is_edited and review.decided_at else answer.created_at
    is_overtaken = cited.filter(uploaded_at__gt=written_at).exists() or (
        served and served.verified_at > written_at
    )
    if is_overtaken or (not is_edited and _is_outdated(viewer, answer)):
        raise ValidationError(_("Its sources have changed since it was written, so write it anew."))
    sources = list(cited.filter(is_official_answer=False).values_list("pk", flat=True))
    if served is None:
        return keep_answer(viewer, Content(question, text, groups, sources))
    before = content_of(served)
    return keep_answer(viewer, replace(before, text=text, sources=list({*before.sources, *sources})), served)


def _is_outdated(viewer: Viewer, answer: Answer) -> bool:
    past = PastAnswers(viewer)
    past.prepare(list(Answer.objects.of_tenant(viewer.site_id).filter(pk=answer.pk)))
    return bool(past.outdated)


@transaction.atomic
def delete_answer(viewer: Viewer, official: OfficialAnswer) -> None:
    """Deletes it, and its text from the answers that served it."""
    audit(viewer, "officialanswer_deleted", official)
    erase(viewer, official.document)
