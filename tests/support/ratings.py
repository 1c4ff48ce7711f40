"""Rated answers, made without asking anything."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from django.db import connection
from django.utils import timezone

from feedback.models import Rating
from feedback.rating import facts_of
from verification.models import Answer


def add_ratings(site, up=0, down=0, reason="", at=None, **traits):
    """One answer for each rating. `traits` are the answers' fields."""
    fields = {"question": "When?", "status": "answered", "created_at": at or timezone.now()} | traits
    answers = Answer.objects.bulk_create(Answer(site=site, **fields) for _ in range(up + down))
    return Rating.objects.bulk_create(
        Rating(
            organization_id=site.organization_id,
            value=1 if number < up else -1,
            reason=reason,
            created_at=answer.created_at,
            **facts_of(answer),
        )
        for number, answer in enumerate(answers)
    )


def send_rating(person, answer_id, rating, api=None, **fields):
    slugs = {"organizationId": person.site.organization.slug, "siteId": person.site.slug}
    body = slugs | {"aiInteractionId": str(answer_id), "rating": rating} | fields
    return (api or person.api).post("/api/ai/feedback", body, format="json")


def at_once(job, times):
    start = Barrier(times)

    def run(_):
        try:
            connection.ensure_connection()
            start.wait()
            return job()
        finally:
            connection.close()

    with ThreadPoolExecutor(times) as pool:
        return list(pool.map(run, range(times)))
