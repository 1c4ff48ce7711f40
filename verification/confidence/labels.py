"""What people said of answers: reviews and ratings, in one table."""

from typing import Any

from django.db import transaction
from django.db.models import BooleanField, Count, F, Max, Q, QuerySet
from django.db.models.functions import Coalesce
from django.db.models.lookups import Exact, GreaterThan, IsNull

from verification.confidence.formulas import Observation
from verification.models import Answer, Label
from verification.review.flagging import lock_answer


@transaction.atomic
def record_label(answer: Answer, user_id: int | None, correct: bool, source: Label.Source) -> None:
    """Replaces the user's earlier label, except that a rating never replaces a review.

    Only statements from the documents have a confidence to calibrate, and a rating counts only where the
    asker was shown one.
    """
    if answer.route != Answer.Route.DOCUMENTS or answer.official:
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
    rows = verdicts(Label.unscoped.filter(site__organization=organization_id)).order_by("answer_id")
    return [Observation(*row) for row in rows.values_list("score", "is_right", "answer__threshold")]


def verdicts(labels: QuerySet[Label]) -> QuerySet[Any]:
    """Each answer's `score` and `is_right`: its latest review, else its ratings' majority. A tie is wrong."""
    review, right = Q(source=Label.Source.REVIEW), Q(correct=True)
    last_review = Max("updated_at", filter=review)
    by_review = Exact(Max("updated_at", filter=review & right), last_review)  # null if none said right
    by_ratings = Q(IsNull(last_review, True)) & Q(GreaterThan(2 * Count("pk", filter=right), Count("pk")))
    is_right = Coalesce(by_review, by_ratings, output_field=BooleanField())
    return labels.values("answer_id", score=F("answer__raw_confidence")).annotate(is_right=is_right)
