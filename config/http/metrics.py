"""Prometheus metrics. Requests are counted across one web server's processes; the rest is read when asked."""

import hmac
import os
import shutil
from collections.abc import Iterator

from django.conf import settings
from django.db import DatabaseError, InterfaceError
from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

import inference
from config.runtime import broker
from retrieval.models import PENDING, Document, Revision, Status
from trust.models import PendingLink

_THIS_PROCESS = CollectorRegistry()

REQUESTS = Counter("lastro_requests", "Requests.", ["route", "method", "status"], registry=_THIS_PROCESS)
SECONDS = Histogram(
    "lastro_request_seconds",
    "Time until the response, or a stream's headers, was ready.",
    ["route"],
    buckets=(0.01, 0.05, 0.1, 0.25, 0.5, 1, 2, 3.5, 5, 10, 30, 60),
    registry=_THIS_PROCESS,
)


@require_safe
def view(request: HttpRequest) -> HttpResponse:
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    secrets = [secret.encode() for secret in (settings.LASTRO_METRICS_TOKEN, settings.ADMIN_SECRET) if secret]
    if scheme.lower() != "bearer" or not any(hmac.compare_digest(given.strip().encode(), s) for s in secrets):
        detail = {"detail": "Send LASTRO_METRICS_TOKEN as a bearer token."}
        return JsonResponse(detail, status=401, headers={"WWW-Authenticate": "Bearer"})
    requests = MultiProcessCollector(None) if "PROMETHEUS_MULTIPROC_DIR" in os.environ else _THIS_PROCESS
    page = generate_latest(requests) + generate_latest(_Installation())
    return HttpResponse(page, content_type=CONTENT_TYPE_LATEST)


class _Installation(Collector):
    def collect(self) -> Iterator[Gauge]:
        try:
            work = list(_work())
        except (DatabaseError, InterfaceError):
            work = []
        yield from work
        up = Gauge("lastro_up", "1 if it answers.", labels=["service"])
        up.add_metric(["database"], bool(work))
        up.add_metric(["broker"], bool(work) if settings.LASTRO_QUEUE_IN_DATABASE else broker.answers())
        up.add_metric(["models"], inference.is_ready())
        yield up
        free = shutil.disk_usage(settings.MEDIA_ROOT).free
        yield Gauge("lastro_free_bytes", "Room on the disk of the uploaded files.", free)


def _work() -> Iterator[Gauge]:
    counts = dict(Document.unscoped.order_by().values_list("status").annotate(Count("pk")))
    documents = Gauge("lastro_documents", "Documents of all sites.", labels=["status"])
    for status in Status.values:
        documents.add_metric([status], counts.get(status, 0))
    yield documents
    now = timezone.now()
    oldest = Revision.unscoped.filter(status__in=PENDING).aggregate(at=Min("created_at"))["at"] or now
    yield Gauge(
        "lastro_oldest_job_seconds", "Age of the oldest pending upload.", (now - oldest).total_seconds()
    )
    yield Gauge("lastro_pending_links", "Chunks that wait to be linked.", PendingLink.unscoped.count())
