"""The health check, and the API for a site's pending work."""

from typing import Any

from django.db import connection
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

import inference
from assistant.ingest import pending_jobs
from trust.links.upkeep import waiting
from trust.upkeep import is_rescoring
from web.api.base import ApiView, Unavailable


class HealthSerializer(serializers.Serializer[Any]):
    status = serializers.CharField()


class PendingSerializer(serializers.Serializer[Any]):
    pending_jobs = serializers.IntegerField(help_text="0 when every document is searchable or has failed.")
    pending_links = serializers.IntegerField(help_text="0 when linking and its rescoring are done too.")


class Health(ApiView):
    authentication_classes = ()
    permission_classes = ()

    @extend_schema(responses=HealthSerializer)
    def get(self, request: Request) -> Response:
        """200 once the database and the models are ready, else 503."""
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
        if not inference.is_ready():
            raise Unavailable("The models are not loaded yet.")
        return Response({"status": "ok"})


class SiteStatus(ApiView):
    @extend_schema(responses=PendingSerializer)
    def get(self, request: Request) -> Response:
        """Work that is still to be done for your site."""
        jobs = pending_jobs(self.viewer.site_id)
        links = jobs + waiting(self.viewer.site_id).count() + is_rescoring(self.viewer.site_id)
        return Response({"pending_jobs": jobs, "pending_links": links})
