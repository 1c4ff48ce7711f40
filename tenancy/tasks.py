"""The task that sends mail and posts."""

from celery import shared_task
from django.db import transaction

from tenancy import delivery


@shared_task(expires=60)
def deliver() -> None:
    delivery.deliver_some()
    if delivery.due().exists():
        deliver.delay()


def deliver_soon() -> None:
    # The row is the record: if the broker is down, the sweep queues this later.
    transaction.on_commit(deliver.delay, robust=True)
