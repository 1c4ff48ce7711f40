"""Putting each unmet question in the gap of its subject, by its mean similarity to those already there."""

from collections import defaultdict
from uuid import UUID

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

import inference
from feedback.gaps.queue import failed, wording_of
from feedback.models import Gap, UnmetQuestion
from tenancy.models import Site
from verification.models import Answer

_SAME_SUBJECT = 0.77  # cosine
_LONGEST_COMPARED = 300  # characters
_ANSWERS_AT_ONCE, _WORDINGS_AT_ONCE = 5000, 300


def ungrouped(site_id: int, sample: bool = False) -> QuerySet[Answer]:
    return failed(Answer.objects.of_tenant(site_id).filter(sample=sample, unmet=None))


def collect(site_id: int, sample: bool = False) -> None:
    """Groups the site's new unmet questions, the latest first. Raises InferenceError, losing no work."""
    while rows := list(ungrouped(site_id, sample).values_list("pk", "question")[:_ANSWERS_AT_ONCE]):
        texts, asked = dict[str, str](), defaultdict(list)
        for pk, question in rows:
            asked[texts.setdefault(wording_of(question), question[:_LONGEST_COMPARED])].append(pk)
        some = sorted(asked, key=lambda text: -len(asked[text]))[:_WORDINGS_AT_ONCE]
        _place(site_id, sample, [asked[text] for text in some], inference.embed(some))


def nearest_gaps(site_id: int, question: str, count: int) -> list[int]:
    gaps, centres = _gaps(site_id, sample=False)
    if not gaps:
        return []
    cosines = np.array(centres) @ inference.embed([question[:_LONGEST_COMPARED]])[0]
    return [gaps[number].pk for number in np.argsort(-cosines)[:count]]


def forget_empty() -> None:
    Gap.unscoped.filter(questions=None).delete()


@transaction.atomic
def _place(site_id: int, sample: bool, askings: list[list[UUID]], vectors: np.ndarray) -> None:
    Site.objects.filter(pk=site_id).select_for_update(no_key=True).exists()
    gaps, known = _gaps(site_id, sample)
    centres = np.vstack([*known, np.zeros_like(vectors)])
    places = []
    for vector in vectors:
        cosines = centres @ vector
        if cosines[number := int(cosines.argmax())] < _SAME_SUBJECT:
            number = len(gaps)
            gaps.append(Gap(site_id=site_id, sample=sample, vector_model=settings.LASTRO_SIMILARITY_MODEL))
        gap = gaps[number]
        gap.weight += 1
        centres[number] += (vector - centres[number]) / gap.weight
        gap.centre = centres[number].astype(np.float32).tobytes()
        places.append(gap)
    Gap.unscoped.bulk_update({each for each in places if each.pk}, ["centre", "weight"])
    Gap.objects.bulk_create(gaps[len(known) :])
    # Another process may have grouped or deleted some meanwhile.
    answers = Answer.objects.of_tenant(site_id).filter(pk__in=[pk for ids in askings for pk in ids])
    left = set(answers.filter(unmet=None).values_list("pk", flat=True))
    UnmetQuestion.objects.bulk_create(
        UnmetQuestion(site_id=site_id, answer_id=pk, gap=gap)
        for ids, gap in zip(askings, places, strict=True)
        for pk in ids
        if pk in left
    )


def _gaps(site_id: int, sample: bool) -> tuple[list[Gap], list[np.ndarray]]:
    model = settings.LASTRO_SIMILARITY_MODEL
    gaps = list(Gap.objects.of_tenant(site_id).filter(sample=sample, vector_model=model))
    return gaps, [np.frombuffer(each.centre, np.float32) for each in gaps]
