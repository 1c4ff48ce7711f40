"""What people said of answers: reviews and ratings, in one table."""

from itertools import groupby

from django.db import transaction
from django.db.models import QuerySet

from verification.confidence.formulas import Observation
from verification.models import Answer, Label
from verification.review.flagging import lock_answer


@transaction.atomic
def record_label(answer: Answer, user_id: int | None, correct: bool, source: Label.Source) -> None:
    """Replaces the user's earlier label, except that a rating never replaces a review.

    Only statements from the documents have a confidence to calibrate, and a rating counts only where the
    asker was shown one.
    """
    if answer.route != Answer.Route.DOCUMENTS:
        return
    lock_answer(answer)
    labels = Label.objects.of_tenant(answer.site_id).filter(answer=answer)
    label = labels.filter(user=user_id).first() or Label(
        site_id=answer.site_id, answer=answer, user_id=user_id
    )
    if source == Label.Source.RATING and (label.source == Label.Source.REVIEW or not answer.claims.exists()):
        return
    label.source, label.correct = source, correct
    label.save()


def withdraw_rating_label(answer: Answer, user_id: int | None) -> None:
    Label.objects.of_tenant(answer.site_id).filter(answer=answer, user=user_id, source="rating").delete()


def observations(organization_id: int) -> list[Observation]:
    return observed(Label.unscoped.filter(site__organization=organization_id))


def observed(labels: QuerySet[Label]) -> list[Observation]:
    """Returns one observation an answer: its latest review, else its ratings' majority. A tie is wrong."""
    labels = labels.order_by("answer_id", "updated_at")
    rows = labels.values_list("answer_id", "answer__raw_confidence", "answer__threshold", "source", "correct")
    found = []
    for (_, score, floor), group in groupby(rows, key=lambda row: row[:3]):
        said = [(source, correct) for *_, source, correct in group]
        reviews = [correct for source, correct in said if source == Label.Source.REVIEW]
        right = reviews[-1] if reviews else 2 * sum(correct for _, correct in said) > len(said)
        found.append(Observation(score, right, floor))
    return found
