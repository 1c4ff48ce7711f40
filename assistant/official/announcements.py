"""Telling those who asked in vain that their question now has an official answer."""

from collections import defaultdict

import inference
from assistant.documents.official import embed_wordings
from assistant.models import OfficialAnswer
from assistant.official.matching import SAME_QUESTION, spelling_of
from feedback.gaps import closing, grouping
from feedback.gaps.queue import open_questions
from feedback.models import UnmetQuestion
from retrieval.models import Status

_GAPS_SEARCHED, _WORDINGS_COMPARED = 3, 100
_AT_ONCE = 5


def close_same_words(official: OfficialAnswer) -> int:
    """Closes the questions that were asked in one of its wordings, which takes no model."""
    wordings = {spelling_of(each.text) for each in official.wordings.all()}
    asked = open_questions(official.site_id).values_list("pk", "answer__question").iterator()
    return _close(official, [pk for pk, question in asked if spelling_of(question) in wordings])


def unannounced() -> list[OfficialAnswer]:
    ready = OfficialAnswer.unscoped.filter(is_announced=False, returned_for="", document__status=Status.READY)
    return list(ready.select_related("document", "site")[:_AT_ONCE])


def announce(official: OfficialAnswer) -> None:
    """Closes the questions that would now be served this answer. Raises InferenceError."""
    with inference.on_behalf_of(official.site.organization_id), inference.in_background():
        embed_wordings(official.wordings.all())
        grouping.collect(official.site_id)
        close_same_words(official)
        near = grouping.nearest_gaps(official.site_id, official.question, _GAPS_SEARCHED)
        asked = defaultdict(list)
        questions = open_questions(official.site_id).filter(gap__in=near).order_by("-pk")
        for pk, question in questions.values_list("pk", "answer__question"):
            asked[question].append(pk)
        compared = list(asked)[:_WORDINGS_COMPARED]
        probabilities = inference.same_question([(official.question, each) for each in compared])
    same = (question for question, p in zip(compared, probabilities, strict=True) if p >= SAME_QUESTION)
    _close(official, [pk for question in same for pk in asked[question]])
    OfficialAnswer.unscoped.filter(pk=official.pk, verified_at=official.verified_at).update(is_announced=True)


def _close(official: OfficialAnswer, ids: list[int]) -> int:
    questions = UnmetQuestion.objects.of_tenant(official.site_id).filter(pk__in=ids)
    # A complaint about this very answer is met only by a version that came after it.
    earlier = questions.filter(answer__created_at__lt=official.verified_at)
    return closing.close_with(official.site.operator(), earlier, official.document, official.verified_by_id)
