"""Keeping and deleting official answers: what the API and the admin call."""

import re
from collections.abc import Sequence
from dataclasses import replace

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from assistant.documents.deletion import erase
from assistant.models import OfficialAnswer
from assistant.official.announcements import close_same_words
from assistant.official.keeping import Content, content_of, keep
from assistant.tasks import process_revision
from tenancy.audit import audit
from tenancy.viewer import Viewer
from verification.models import Answer, Review

_MARKS = re.compile(r" ?\[[0-9]{1,3}\]")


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
    released, text = review.released, _MARKS.sub("", review.released.text or "")
    says_nothing = review.status == Review.Status.APPROVED and not (
        review.claims or (review.answer.status in Answer.STATING and review.text != review.answer.text)
    )
    if not text or says_nothing:
        raise ValidationError(_("There is no answer to keep. Write one."))
    cited = {each.document_id for each in released.citations}
    if None in cited:
        raise ValidationError(
            _("It cites a source that is not among the documents. Write the answer without it.")
        )
    served = OfficialAnswer.objects.for_viewer(viewer).filter(pk=review.answer.official.get("id")).first()
    if served:
        return keep_answer(viewer, replace(content_of(served), text=text), served)
    return keep_answer(viewer, Content(question, text, groups, [each for each in cited if each]))


@transaction.atomic
def delete_answer(viewer: Viewer, official: OfficialAnswer) -> None:
    """Deletes it, and its text from the answers that served it."""
    audit(viewer, "officialanswer_deleted", official)
    erase(viewer, official.document)
