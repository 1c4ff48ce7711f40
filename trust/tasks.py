"""Background tasks that rescore chunks."""

from celery import shared_task

from tenancy.models import Site
from trust.upkeep import continue_rescoring, rescore_daily


@shared_task
def finish_site_rescoring(site_id: int) -> None:
    """Rescores one batch and queues itself again, so that an upload never waits behind a whole site."""
    if continue_rescoring(site_id):
        finish_site_rescoring.delay(site_id)


@shared_task
def rescore_all_daily() -> None:
    for site_id in Site.objects.values_list("pk", flat=True):
        rescore_daily(site_id)
